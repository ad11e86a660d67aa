package dev.baton.session;

import java.time.Instant;
import java.util.Optional;

/**
 * One holder or waiter of a lock or turn queue, as a listing found it. It may have moved on since.
 *
 * <p>Immutable. Not for users to implement.
 */
public interface Participant {
    /** The label that it gave, or else its client's name. Any client can write it, so treat it as untrusted text. */
    String label();

    /** The creation zxid of its node, which is the fencing token of an exclusive grant. */
    long token();

    /** Whether nobody ahead of it keeps it waiting. */
    boolean isHolder();

    /** Whether it holds or waits for something that others can hold too: a read lock or permits. */
    boolean isShared();

    /** When it joined, by the server's clock. */
    Instant joinedAt();

    /**
     * When a holder got its grant, by the server's clock. Empty for a waiter, and where only {@link #joinedAt} is known:
     * in the first 3 seconds of a hold, once it has been asked to release, and for Baton 0.1 and other libraries.
     */
    default Optional<Instant> heldSince() {
        return Optional.empty();
    }

    /** The ZooKeeper session that owns its node. */
    long sessionId();
}
