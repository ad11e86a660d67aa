package dev.baton.shards;

import dev.baton.session.BatonException;
import dev.baton.session.SessionManager;
import dev.baton.session.internal.client.BlockingClient;
import dev.baton.session.internal.client.Core;
import dev.baton.session.internal.runtime.Deadline;
import dev.baton.session.internal.wire.Paths;
import dev.baton.shards.internal.GroupBuilder;
import dev.baton.shards.internal.GroupNodes;
import dev.baton.shards.internal.GroupView;
import dev.baton.shards.internal.GroupWatch;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionStage;

/**
 * One member of a group that shares a fixed number of shards. It takes part until closed, and joins again by itself
 * after its session expires or the group's nodes are deleted.
 *
 * <p>Each {@link Shard} is a grant: it ends before its next owner's begins, and tokens rise. Once membership is calm,
 * every shard has an owner and the members' counts differ by at most one, leaving aside shards that a member declines or
 * is too slow to take. A change moves only the shards that balance requires, and the others never pause.
 *
 * <p>Thread-safe. The listener and the tasks run on the session's callback executor. Not for users to implement.
 */
public interface ShardGroup extends AutoCloseable {
    /**
     * Starts describing a member. The group owns the path and everything below it.
     *
     * @param count from 1 to 4,096. The first member stores it, and one with another count is refused
     * @throws dev.baton.session.InvalidInputException if the path is illegal or the count is below 1
     * @throws dev.baton.session.LimitExceededException if the count is too high, or the path so long that one session
     *     could not own every shard
     */
    static Builder builder(SessionManager session, String path, int count) {
        return new GroupBuilder(Core.of(session), new GroupNodes(Paths.checked(path)), count);
    }

    /** Starts following a group without taking part, and returns at once. The group need not exist yet. */
    static ShardObserver observe(SessionManager session, String path) {
        return GroupWatch.start(Core.of(session), new GroupNodes(Paths.checked(path)));
    }

    /** Reads once who owns what, and leaves no watch. Empty if no group has been made at the path. */
    static Optional<ShardView> read(SessionManager session, String path, Duration timeout) throws InterruptedException {
        return GroupView.read(
                new GroupNodes(Paths.checked(path)), new BlockingClient(Core.of(session), Deadline.after(timeout)));
    }

    /** What others see this member as. */
    String memberId();

    /** How many shards the group has. */
    int count();

    /** The shards that this member owns, in order. Each was valid when it was listed. It does no I/O. */
    List<Shard> owned();

    /** The key's shard, if this member owns it. It does no I/O. */
    Optional<Shard> shardFor(String key);

    /**
     * The index of the key's shard, which is also the key's partition in a work queue of the same count. If the key has
     * text between braces, as in <code>{tenant-7}.orders</code>, only that counts.
     */
    int indexFor(String key);

    /**
     * Waits until this member is in the group, though it may own nothing yet. It goes on trying if the wait fails.
     *
     * @throws dev.baton.session.IncompatibleException if the group has another count, or the path holds something else
     * @throws dev.baton.session.DeadlineExceededException if it has not joined in time
     * @throws dev.baton.session.ClosedException if the member or its session manager is closed
     * @throws BatonException whatever else keeps it from joining, as soon as that is known
     */
    void awaitJoined(Duration timeout) throws InterruptedException;

    /** What this member is doing, for health checks and people. Guard work with its shards instead. */
    MemberState state();

    /** The indexes of the shards that this member leaves to others because they keep failing here, in order. */
    List<Integer> declined();

    /** What keeps this member from joining or from taking a shard, such as a missing right. It keeps trying. */
    Optional<BatonException> failure();

    /**
     * Gives up every shard and takes none until {@link #resume}, even after a new session. It does not wait.
     *
     * @return completes once this member holds no shard, or has been resumed
     */
    CompletionStage<Void> drain();

    /** Ends a drain, so that this member gets its share again. */
    void resume();

    /**
     * Hands every shard over and leaves for good. Waits up to the step-down timeout for the tasks and the listener,
     * unless called by one of them, and never waits for the network. Close the group before its session manager, which
     * would end the grants before the tasks can save their checkpoints. Safe to repeat.
     */
    @Override
    void close();

    /** Leaves without waiting. The stage completes once this member's nodes are gone or its session has ended. */
    CompletionStage<Void> closeAsync();

    /** The options of a member. Each setter refuses a bad value at once. Not thread-safe, and not for users to implement. */
    interface Builder {
        /** What others see: one line of up to 1,024 bytes, by default the session's client name. It need not be unique. */
        Builder memberId(String id);

        /** Up to 4,096 bytes of text for observers to read, such as this member's address. Empty by default. */
        Builder data(String data);

        /** Runs the task for each owned shard, on one thread of the callback executor each. A member has at most one. */
        Builder runWhileOwner(ShardTask task);

        /** Hears of each shard that comes and goes. A member has at most one listener. */
        Builder listener(ShardListener listener);

        /**
         * How long this member must have been in the group before others give up shards for it: 3 seconds by default. If
         * more have joined by then, it waits for them too, up to as long again. A shard with no owner never waits.
         */
        Builder rebalanceDelay(Duration delay);

        /** How long a shard that is given up stays valid for its task and the listener: 10 seconds by default. */
        Builder stepDownTimeout(Duration timeout);

        /**
         * The pause before a task starts again: by default 1 second, doubling with each failure in a row up to 30, less
         * a random part of up to half. A task that has run for the longest pause has its earlier failures forgotten.
         */
        Builder backoff(Duration first, Duration longest);

        /** How often in a row a task may throw before this member declines its shard, so that another tries: 3 by default. */
        Builder maxAttempts(int attempts);

        /** How long this member declines such a shard: 1 minute by default, doubling with each repeat up to 32 times that. */
        Builder declineTime(Duration time);

        /**
         * Starts taking part and returns at once. The session need not be connected.
         *
         * @throws dev.baton.session.ClosedException if the session manager is closed
         */
        ShardGroup join();
    }
}
