package dev.baton.shards;

/**
 * Work that runs while a member owns a shard. Its thread is interrupted when the shard is given up or lost; nothing else
 * can stop it.
 *
 * <p>It runs on the callback executor, for many shards at once, but never twice at once for one shard and member. For
 * users to implement.
 */
@FunctionalInterface
public interface ShardTask {
    /**
     * If it ends while the shard is still owned, it is started again after a pause. If it throws several times in a row,
     * the shard is offered to another member.
     */
    void run(Shard shard) throws Exception;
}
