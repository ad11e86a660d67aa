package dev.baton.integration.simulation;

import dev.baton.session.Grant;
import dev.baton.session.internal.runtime.Text;
import java.util.function.BooleanSupplier;

/**
 * One grant as the checks see it.
 *
 * @param node the node that it rests on: a unique path, or {@link #nodeAt}
 * @param permits 0 unless it is on a semaphore
 */
record Tenure(String holder, String resource, long token, Kind kind, int permits, String node, BooleanSupplier valid) {
    enum Kind {
        EXCLUSIVE,
        SHARED,
        /** Shared, and taken beside the exclusive grant whose token it has. */
        DOWNGRADED,
        PERMITS
    }

    /** A grant whose token is the creation zxid of a child of the resource. */
    static Tenure of(Client client, String resource, long token, Kind kind, Grant grant) {
        return of(client, resource, token, kind, 0, nodeAt(resource, token), grant);
    }

    static Tenure of(Client client, String resource, long token, Kind kind, int permits, String node, Grant grant) {
        return new Tenure(
                client.toString(),
                resource,
                token,
                kind,
                permits,
                node,
                () -> !client.host.isDead() && grant.isValid());
    }

    static String nodeAt(String parent, long czxid) {
        return parent + "@" + czxid;
    }

    boolean isValid() {
        return valid.getAsBoolean();
    }

    boolean excludes(Tenure earlier) {
        boolean besideItsWriter = kind == Kind.DOWNGRADED && token == earlier.token;
        return resource.equals(earlier.resource)
                && (kind == Kind.EXCLUSIVE || earlier.kind == Kind.EXCLUSIVE)
                && !besideItsWriter;
    }

    @Override
    public String toString() {
        return holder + "'s " + Text.tag(kind) + " grant on " + resource + " (token " + token + ")";
    }
}
