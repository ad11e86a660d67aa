package dev.baton.registry;

import dev.baton.session.internal.recipe.Names;
import dev.baton.session.internal.wire.Paths;
import java.time.Duration;

/** What a registry was built with. A guard of zero is off. */
record Options(
        String base,
        String owners,
        String subscribers,
        String settings,
        Lifetime lifetime,
        boolean springCloudPayload,
        Duration guard,
        Duration retention,
        int logCapacity) {

    String servicePath(String service) {
        return below(base, service);
    }

    String instancePath(Instance.Key key) {
        return Paths.child(servicePath(key.service()), Names.encode(key.id()));
    }

    /** The folder that holds the companion of an instance's provider. */
    String ownerPath(Instance.Key key) {
        return Paths.child(below(owners, key.service()), Names.encode(key.id()));
    }

    String subscribersPath(String service) {
        return below(subscribers, service);
    }

    String settingsPath(String service) {
        return below(settings, service);
    }

    private static String below(String root, String service) {
        return Paths.child(root, Names.encode(Names.checked("service id", service)));
    }
}
