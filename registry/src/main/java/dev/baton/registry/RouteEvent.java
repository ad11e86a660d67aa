package dev.baton.registry;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One service's route appeared, changed or went. Changes that come close together may share an event. Immutable. */
public final class RouteEvent {
    /** What happened to the route. */
    public enum Type {
        /** The service has its first instance. */
        CREATED,
        /** Its descriptor or its endpoints differ. */
        CHANGED,
        /** Its last instance is gone. */
        REMOVED
    }

    private final String serviceId;
    private final @Nullable ServiceRoute oldRoute;
    private final @Nullable ServiceRoute newRoute;

    RouteEvent(String serviceId, @Nullable ServiceRoute oldRoute, @Nullable ServiceRoute newRoute) {
        this.serviceId = serviceId;
        this.oldRoute = oldRoute;
        this.newRoute = newRoute;
    }

    public Type type() {
        return oldRoute == null ? Type.CREATED : newRoute == null ? Type.REMOVED : Type.CHANGED;
    }

    public String serviceId() {
        return serviceId;
    }

    /** Empty when the route was created. */
    public Optional<ServiceRoute> oldRoute() {
        return Optional.ofNullable(oldRoute);
    }

    /** Empty when the route was removed. */
    public Optional<ServiceRoute> newRoute() {
        return Optional.ofNullable(newRoute);
    }

    @Override
    public String toString() {
        return type() + " " + (newRoute == null ? oldRoute : newRoute);
    }
}
