package dev.baton.shards;

import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * Who owned what when a group was read. It trails the servers and is no right to act: a member that is sent a key checks
 * {@link ShardGroup#shardFor} itself.
 *
 * <p>Immutable. Not for users to implement.
 */
public interface ShardView {
    /** False until an observer's first read, and while it is cut off, refused or closed. It then shows what it last knew. */
    boolean isCurrent();

    /** How many shards the group has, or 0 if there is no group or it has not been read. */
    int count();

    /** The members, oldest first. */
    List<ShardMember> members();

    /** Empty if the shard has no owner, or there is no such shard. */
    Optional<ShardMember> ownerOf(int index);

    /** The owner of the key's shard. */
    Optional<ShardMember> ownerFor(String key);

    /** The fencing token of the shard's owner. */
    OptionalLong tokenOf(int index);

    /** The indexes of the shards that have no owner, in order. */
    List<Integer> unowned();
}
