package dev.baton.shards;

import dev.baton.session.BatonException;

/**
 * Hears of one member's shards, and keeps no thread for any. For each shard, {@link #assigned} and {@link #revoked}
 * strictly alternate, and each {@code assigned} is followed by a {@code revoked}. A call can come late, so work that must
 * not overlap checks its {@link Shard}.
 *
 * <p>Calls come on the callback executor. Up to 16 run at once, for different shards, so that one slow shard does not hold
 * up the others. For users to implement.
 */
public interface ShardListener {
    /** This member owns the shard. Start the work and return. If this throws, the shard is offered to another member. */
    void assigned(Shard shard) throws Exception;

    /**
     * The shard is being handed over, or is lost. Stop the work, then return. In a hand-over the shard is still valid,
     * and its next owner waits for this call, up to the step-down timeout.
     */
    void revoked(Shard shard) throws Exception;

    /** The member cannot join or take a shard, for a reason that only an operator can mend. Not called for each retry. */
    default void failed(BatonException cause) throws Exception {}
}
