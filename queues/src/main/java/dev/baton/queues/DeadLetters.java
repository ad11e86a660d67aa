package dev.baton.queues;

import dev.baton.session.OutcomeUnknownException;
import java.time.Duration;
import java.util.List;

/**
 * A queue's dead letters. Requeuing or purging many is not one transaction: after an {@link OutcomeUnknownException} some
 * may be done, no letter is lost or doubled, and the call is safe to repeat. Thread-safe, and not for users to implement.
 */
public interface DeadLetters {
    /** The oldest letters, up to a limit of at least 1. */
    List<DeadLetter> list(int limit, Duration timeout) throws InterruptedException;

    /**
     * Moves a letter to the back of the queue, with its id and a fresh set of attempts. It waits for room as a put does.
     *
     * @return false if there is no such letter
     */
    boolean requeue(String id, Duration timeout) throws InterruptedException;

    /** Requeues the letters that are there now, oldest first, and returns how many. */
    long requeueAll(Duration timeout) throws InterruptedException;

    /**
     * Deletes a letter for good.
     *
     * @return false if there is no such letter
     */
    boolean purge(String id, Duration timeout) throws InterruptedException;

    /** Deletes the letters that are there now, and returns how many. */
    long purgeAll(Duration timeout) throws InterruptedException;
}
