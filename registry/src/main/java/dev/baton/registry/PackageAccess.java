package dev.baton.registry;

import dev.baton.registry.internal.model.ApiAccess;
import dev.baton.registry.internal.model.Instance;
import dev.baton.registry.internal.model.InstanceTree;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Lends this package's hidden constructors and accessors to the internal packages. */
final class PackageAccess implements ApiAccess {
    static final ApiAccess API = new PackageAccess();

    @Override
    public ServiceRoute route(InstanceTree instances) {
        return new ServiceRoute(instances.descriptor(), instances);
    }

    @Override
    public @Nullable InstanceTree instancesOf(ServiceRoute route) {
        return route.instances;
    }

    @Override
    public RouteEvent event(String service, @Nullable ServiceRoute before, @Nullable ServiceRoute after) {
        return new RouteEvent(service, before, after);
    }

    @Override
    public InstanceChange change(InstanceChange.Type type, Instance instance) {
        return new InstanceChange(type, instance);
    }

    @Override
    public Instance instanceOf(InstanceChange change) {
        return change.instance;
    }

    @Override
    public RouteDelta delta(@Nullable String since, String cursor, String digest, List<InstanceChange> changes) {
        return new RouteDelta(since, cursor, digest, changes);
    }

    @Override
    public ServiceSettings settings(String service, Map<String, String> values, long revision) {
        return new ServiceSettings(service, values, revision);
    }
}
