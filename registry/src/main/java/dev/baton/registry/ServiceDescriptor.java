package dev.baton.registry;

import dev.baton.registry.internal.model.Metadata;
import dev.baton.session.internal.recipe.Names;
import dev.baton.session.internal.runtime.Text;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What all instances of a service share: its id, route path, access token and metadata.
 *
 * <p>Baton never logs or lists the token, but stores it in clear: whoever may read the registry's nodes can read it.
 * Immutable.
 */
public final class ServiceDescriptor {
    private final String id;
    private final @Nullable String routePath;
    private final @Nullable String accessToken;
    private final Map<String, String> metadata;

    private ServiceDescriptor(
            String id, @Nullable String routePath, @Nullable String accessToken, Map<String, String> metadata) {
        this.id = id;
        this.routePath = routePath;
        this.accessToken = accessToken;
        this.metadata = metadata;
    }

    /** A service whose id is any text of up to 255 bytes with no white space at either end. */
    public static ServiceDescriptor of(String id) {
        return new ServiceDescriptor(Names.checked("service id", id), null, null, Metadata.NONE);
    }

    /** A copy that {@link Routes#routeByPath} finds under this path, such as {@code /api/orders}. */
    public ServiceDescriptor withRoutePath(String routePath) {
        return new ServiceDescriptor(id, Names.checked("route path", routePath.strip()), accessToken, metadata);
    }

    public ServiceDescriptor withAccessToken(String accessToken) {
        return new ServiceDescriptor(id, routePath, Names.wellFormed("access token", accessToken), metadata);
    }

    /** A copy with this entry in place of any whose key differs only in letter case. */
    public ServiceDescriptor withMetadata(String key, String value) {
        return new ServiceDescriptor(id, routePath, accessToken, Metadata.with(metadata, key, value));
    }

    /** A copy with exactly these entries. Keys that differ only in letter case are refused. */
    public ServiceDescriptor withMetadata(Map<String, String> entries) {
        return new ServiceDescriptor(id, routePath, accessToken, Metadata.of(entries));
    }

    public String id() {
        return id;
    }

    public Optional<String> routePath() {
        return Optional.ofNullable(routePath);
    }

    public Optional<String> accessToken() {
        return Optional.ofNullable(accessToken);
    }

    /** Immutable. Look-ups ignore the letter case of keys. */
    public Map<String, String> metadata() {
        return metadata;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof ServiceDescriptor that
                && id.equals(that.id)
                && Objects.equals(routePath, that.routePath)
                && Objects.equals(accessToken, that.accessToken)
                && Metadata.same(metadata, that.metadata);
    }

    @Override
    public int hashCode() {
        return Objects.hash(id, routePath, metadata);
    }

    @Override
    public String toString() {
        return Text.printable(
                id + (routePath == null ? "" : " at " + routePath) + (metadata.isEmpty() ? "" : " " + metadata));
    }
}
