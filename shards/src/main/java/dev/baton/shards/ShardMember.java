package dev.baton.shards;

import java.time.Instant;
import java.util.List;

/**
 * One member of a group, as a read found it. Any client can write the id and the data, so treat them as untrusted text.
 *
 * <p>Immutable. Not for users to implement.
 */
public interface ShardMember {
    String id();

    /** The text that it published, such as its address. */
    String data();

    MemberState state();

    /** The indexes of the shards that it owns, in order. */
    List<Integer> shards();

    /** The indexes of the shards that it declines, in order. */
    List<Integer> declined();

    /** When it last joined, by the server's clock. */
    Instant joinedAt();

    /** The ZooKeeper session that owns its nodes. */
    long sessionId();
}
