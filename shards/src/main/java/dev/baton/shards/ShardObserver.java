package dev.baton.shards;

import dev.baton.session.Subscription;
import java.time.Duration;
import java.util.function.Consumer;

/**
 * Follows a group without taking part, from one session to the next. It writes nothing.
 *
 * <p>Thread-safe. Not for users to implement.
 */
public interface ShardObserver extends AutoCloseable {
    /** The latest view, from memory. It never throws. */
    ShardView current();

    /**
     * Waits for a view that {@linkplain ShardView#isCurrent is current}.
     *
     * @throws dev.baton.session.DeadlineExceededException if ZooKeeper does not answer in time
     * @throws dev.baton.session.AccessDeniedException if the group may not be read
     * @throws dev.baton.session.IncompatibleException if the path holds something else, or a newer format
     * @throws dev.baton.session.ClosedException if the observer or its session manager is closed
     */
    ShardView awaitCurrent(Duration timeout) throws InterruptedException;

    /**
     * Reports the present view and then later ones, one at a time on the callback executor. A listener that falls behind
     * skips to the latest.
     */
    Subscription addListener(Consumer<ShardView> listener);

    /** Safe to repeat. */
    @Override
    void close();
}
