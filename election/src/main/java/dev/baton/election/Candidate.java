package dev.baton.election;

import java.time.Instant;

/**
 * One who stands in an election, as a read found it. It may have moved on since. Any client can write the id and the
 * data, so treat them as untrusted text.
 *
 * <p>Immutable. Not for users to implement.
 */
public interface Candidate {
    String id();

    /** The text that it published, such as its address. */
    String data();

    /** Whether it holds the master node. */
    boolean isMaster();

    /** When it last began to stand, by the server's clock. */
    Instant joinedAt();

    /** The ZooKeeper session that owns its nodes. */
    long sessionId();
}
