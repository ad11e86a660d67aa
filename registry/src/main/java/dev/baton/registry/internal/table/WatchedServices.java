package dev.baton.registry.internal.table;

import dev.baton.registry.internal.model.RegistryOptions;
import dev.baton.session.internal.wire.Paths;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The part of a registry that a table follows.
 *
 * @param chosen the folders of its services, or null for all
 */
public record WatchedServices(String base, @Nullable List<String> chosen) {
    /** The services with these ids, or all for null. */
    public static WatchedServices of(RegistryOptions options, @Nullable Collection<String> serviceIds) {
        if (serviceIds == null) {
            return new WatchedServices(options.base(), null);
        }
        Stream<String> folders = serviceIds.stream().map(options::servicePath);
        return new WatchedServices(options.base(), folders.distinct().sorted().toList());
    }

    List<String> roots() {
        return chosen == null ? List.of(base) : chosen;
    }

    boolean isFolder(String path) {
        return Paths.parent(path).equals(base);
    }
}
