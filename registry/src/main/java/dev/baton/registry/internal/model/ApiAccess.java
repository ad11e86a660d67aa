package dev.baton.registry.internal.model;

import dev.baton.registry.InstanceChange;
import dev.baton.registry.RouteDelta;
import dev.baton.registry.RouteEvent;
import dev.baton.registry.ServiceRoute;
import dev.baton.registry.ServiceSettings;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Makes and opens the API's value types, whose constructors users must not see. The API package hands its one
 * implementation to the parts that need it.
 */
public interface ApiAccess {
    ServiceRoute route(InstanceTree instances);

    @Nullable
    InstanceTree instancesOf(ServiceRoute route);

    RouteEvent event(String service, @Nullable ServiceRoute before, @Nullable ServiceRoute after);

    InstanceChange change(InstanceChange.Type type, Instance instance);

    Instance instanceOf(InstanceChange change);

    RouteDelta delta(@Nullable String since, String cursor, String digest, List<InstanceChange> changes);

    ServiceSettings settings(String service, Map<String, String> values, long revision);
}
