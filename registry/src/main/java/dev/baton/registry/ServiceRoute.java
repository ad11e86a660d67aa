package dev.baton.registry;

import static java.util.Objects.requireNonNull;

import dev.baton.registry.internal.model.Instance;
import dev.baton.registry.internal.model.InstanceTree;
import dev.baton.session.InvalidInputException;
import dev.baton.session.internal.runtime.Text;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A service and its endpoints at one moment. Where providers' descriptors differ, the one that was registered or
 * changed last wins, by the providers' clocks. Immutable.
 */
public final class ServiceRoute {
    private final ServiceDescriptor descriptor;
    final @Nullable InstanceTree instances;
    // Listed on first use, so that a change does not pay for the service's size.
    private volatile @Nullable List<Endpoint> endpoints;

    ServiceRoute(ServiceDescriptor descriptor, @Nullable InstanceTree instances) {
        this.descriptor = descriptor;
        this.instances = instances;
    }

    /** A route to give to {@link RouteRegistry#setRoutes}. Two endpoints with one id are refused. */
    public static ServiceRoute of(ServiceDescriptor descriptor, Collection<Endpoint> endpoints) {
        requireNonNull(descriptor, "descriptor");
        InstanceTree tree = null;
        for (Endpoint endpoint : endpoints) {
            if (InstanceTree.get(tree, endpoint.id()) != null) {
                throw new InvalidInputException("The route of " + Text.quote(descriptor.id())
                        + " has two endpoints with the id " + Text.quote(endpoint.id()));
            }
            tree = InstanceTree.with(tree, endpoint.id(), new Instance(descriptor, endpoint, 0));
        }
        return new ServiceRoute(descriptor, tree);
    }

    public ServiceDescriptor descriptor() {
        return descriptor;
    }

    /** Immutable, in the order of their ids, draining ones included. Never empty in a route that a table gives. */
    public List<Endpoint> endpoints() {
        List<Endpoint> listed = endpoints;
        if (listed == null) {
            List<Endpoint> all = new ArrayList<>();
            InstanceTree.forEach(instances, instance -> all.add(instance.endpoint()));
            listed = List.copyOf(all);
            endpoints = listed;
        }
        return listed;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof ServiceRoute that
                && descriptor.equals(that.descriptor)
                && endpoints().equals(that.endpoints());
    }

    @Override
    public int hashCode() {
        return Objects.hash(descriptor, endpoints());
    }

    @Override
    public String toString() {
        return descriptor + " -> " + endpoints();
    }
}
