package dev.baton.registry;

import dev.baton.session.internal.wire.Paths;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The part of a registry that a table follows.
 *
 * @param chosen the folders of its services, or null for all
 */
record Watched(String base, @Nullable List<String> chosen) {
    List<String> roots() {
        return chosen == null ? List.of(base) : chosen;
    }

    boolean isFolder(String path) {
        return Paths.parent(path).equals(base);
    }
}
