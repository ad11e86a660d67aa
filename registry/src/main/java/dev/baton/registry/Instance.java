package dev.baton.registry;

/**
 * What one provider says about one instance: the unit of tables, deltas and the digest.
 *
 * @param describedAt when the provider last set the descriptor, by its clock; 0 in other libraries' records
 */
record Instance(ServiceDescriptor descriptor, Endpoint endpoint, long describedAt) {
    record Key(String service, String id) {}

    String service() {
        return descriptor.id();
    }

    String id() {
        return endpoint.id();
    }

    Key key() {
        return new Key(service(), id());
    }

    Instance with(ServiceDescriptor nextDescriptor, Endpoint nextEndpoint, long nowMillis) {
        long at = nextDescriptor.equals(descriptor) ? describedAt : Math.max(nowMillis, describedAt + 1);
        return new Instance(nextDescriptor, nextEndpoint, at);
    }
}
