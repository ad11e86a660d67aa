package dev.baton.election;

import java.time.Instant;

/**
 * The holder of an election's master node. It may still be waiting out its takeover delay, or have crashed less than a
 * session timeout ago. Any client can write the id and the data, so treat them as untrusted text.
 *
 * <p>Immutable. Not for users to implement.
 */
public interface Master {
    String id();

    /** The text that it published, such as its address. */
    String data();

    /** The fencing token of its term. */
    long token();

    /** When it won, by the server's clock. */
    Instant electedAt();

    /** The ZooKeeper session that owns its nodes. */
    long sessionId();
}
