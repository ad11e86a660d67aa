package dev.baton.shards;

/** What a member of a group is doing. Others see only the first three. More states may be added. */
public enum MemberState {
    /** Entering the group, or within its rebalance delay. Nobody gives up a shard for it yet. */
    JOINING,
    /** It has a share, which can be nothing where members outnumber shards. */
    ACTIVE,
    /** It is giving up its shards or has done so, because it was drained or is leaving. */
    DRAINING,
    /** ZooKeeper is out of reach. Its shards stay valid for as long as the lease does. */
    DISCONNECTED,
    /** It cannot join, or cannot take or remove a shard's node. {@link ShardGroup#failure} says why. */
    FAILED,
    /** It or its session manager has been closed. */
    CLOSED
}
