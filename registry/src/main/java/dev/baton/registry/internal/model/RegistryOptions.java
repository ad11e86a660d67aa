package dev.baton.registry.internal.model;

import dev.baton.session.internal.recipe.Names;
import dev.baton.session.internal.wire.Paths;
import java.time.Duration;
import org.apache.zookeeper.CreateMode;

/** What a registry was built with. The mode and TTL are those of its instance nodes. */
public record RegistryOptions(
        String base,
        String owners,
        String subscribers,
        String settings,
        CreateMode mode,
        long ttlMillis,
        boolean springCloudPayload,
        Duration keepVanished,
        Duration retention,
        int logCapacity) {

    public String servicePath(String service) {
        return below(base, service);
    }

    public String instancePath(Instance.Key key) {
        return Paths.child(servicePath(key.service()), Names.encode(key.id()));
    }

    /** The folder that holds the companion of an instance's provider. */
    public String ownerPath(Instance.Key key) {
        return Paths.child(below(owners, key.service()), Names.encode(key.id()));
    }

    public String subscribersPath(String service) {
        return below(subscribers, service);
    }

    public String settingsPath(String service) {
        return below(settings, service);
    }

    private static String below(String root, String service) {
        return Paths.child(root, Names.encode(Names.checked("service id", service)));
    }
}
