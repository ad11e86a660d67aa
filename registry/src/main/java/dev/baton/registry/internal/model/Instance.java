package dev.baton.registry.internal.model;

import dev.baton.registry.Endpoint;
import dev.baton.registry.ServiceDescriptor;

/**
 * What one provider says about one instance: the unit of tables, deltas and the digest.
 *
 * @param describedAt when the provider last set the descriptor, by its clock; 0 in other libraries' records
 */
public record Instance(ServiceDescriptor descriptor, Endpoint endpoint, long describedAt) {
    public record Key(String service, String id) {}

    public String service() {
        return descriptor.id();
    }

    public String id() {
        return endpoint.id();
    }

    public Key key() {
        return new Key(service(), id());
    }

    public Instance with(ServiceDescriptor nextDescriptor, Endpoint nextEndpoint, long nowMillis) {
        long at = nextDescriptor.equals(descriptor) ? describedAt : Math.max(nowMillis, describedAt + 1);
        return new Instance(nextDescriptor, nextEndpoint, at);
    }
}
