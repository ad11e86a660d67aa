package dev.baton.locks;

import dev.baton.session.Grant;
import dev.baton.session.GrantLostException;
import dev.baton.session.OutcomeUnknownException;
import java.time.Duration;

/**
 * A lock, or a semaphore's permits, that the caller holds. It belongs to no thread and is not re-entrant.
 *
 * <p>Thread-safe. Not for users to implement.
 */
public interface Hold extends Grant, AutoCloseable {
    /**
     * Releases at once, and leaves deleting the node to the session. It never waits or throws, and is safe to repeat.
     * Call it even once the hold has ended: one that was asked to release keeps its successor waiting until then.
     */
    @Override
    void close();

    /**
     * Releases, and waits until other clients can see it.
     *
     * @throws GrantLostException if the hold had been lost already
     * @throws OutcomeUnknownException if ZooKeeper has not confirmed it in time; the session keeps trying
     */
    void release(Duration timeout) throws InterruptedException;
}
