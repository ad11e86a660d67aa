package dev.baton.registry;

import dev.baton.registry.internal.model.Instance;
import dev.baton.session.internal.runtime.Text;

/** One operation of a {@link RouteDelta}: all that happened to one instance since the cursor, without the states in between. Immutable. */
public final class InstanceChange {
    /** What to do with the instance. */
    public enum Type {
        REGISTER,
        UPDATE,
        REMOVE
    }

    private final Type type;
    final Instance instance;

    InstanceChange(Type type, Instance instance) {
        this.type = type;
        this.instance = instance;
    }

    public Type type() {
        return type;
    }

    /** The descriptor that this instance's provider gave, which need not be the route's. */
    public ServiceDescriptor descriptor() {
        return instance.descriptor();
    }

    /** The endpoint as it is now, or for a removal as it was at the cursor. */
    public Endpoint endpoint() {
        return instance.endpoint();
    }

    @Override
    public String toString() {
        return type + " " + Text.printable(instance.service()) + " " + endpoint();
    }
}
