package dev.baton.queues;

import dev.baton.session.BatonException;
import java.util.Optional;
import java.util.concurrent.CompletionStage;

/**
 * Handlers at work on a {@link WorkQueue}. It outlives connections and sessions, and stops by itself only on an error
 * that an operator has to mend. Thread-safe, and not for users to implement.
 */
public interface QueueConsumer extends AutoCloseable {
    /** Starts no more items and gives back those that wait, with no attempt counted. Does not wait. Safe to repeat. */
    void stop();

    /** False from when it is told to stop, or stops by itself. Local, with no I/O. */
    boolean isRunning();

    /** The error on which it stopped by itself, if it has. It is known before the last handler has finished. */
    Optional<BatonException> failure();

    /**
     * Completes once the last handler has finished and its outcome is stored. It fails if the consumer stopped by itself,
     * such as on denied access or other settings; that error is also logged.
     */
    CompletionStage<Void> whenStopped();

    /**
     * Stops, waits for the running handlers, and then waits up to 5 seconds for their outcomes to be stored. It does not
     * wait when called from one of its own handlers, nor for a handler that is inside {@code System.exit}, and an interrupt ends the wait and stays set. Safe to repeat.
     */
    @Override
    void close();
}
