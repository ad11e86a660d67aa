package dev.baton.registry.internal.model;

import dev.baton.registry.Endpoint;
import dev.baton.registry.ServiceDescriptor;

/**
 * What one provider says about one instance: the unit of tables, deltas and the digest.
 *
 * @param describedAt when the provider last set the descriptor, by its clock; 0 in other libraries' records
 * @param nodeZxid the zxid that created its node, which tells one registration from the next; 0 outside a table
 */
public record Instance(ServiceDescriptor descriptor, Endpoint endpoint, long describedAt, long nodeZxid) {
    public record Key(String service, String id) {}

    public Instance(ServiceDescriptor descriptor, Endpoint endpoint, long describedAt) {
        this(descriptor, endpoint, describedAt, 0);
    }

    /** About how much memory its parts of no fixed size take. */
    public long dataBytes() {
        return Metadata.bytesOf(descriptor.metadata())
                + Metadata.bytesOf(endpoint.metadata())
                + descriptor.accessToken().map(String::length).orElse(0);
    }

    public Instance inNode(long createdAt) {
        return new Instance(descriptor, endpoint, describedAt, createdAt);
    }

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
