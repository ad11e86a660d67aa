package dev.baton.queues;

import dev.baton.session.GrantLostException;
import dev.baton.session.OutcomeUnknownException;
import java.time.Duration;

/**
 * A delivery that its taker settles, once. Until then the item is withheld from others, for as long as the queue
 * instance, its session and any handling limit last. Thread-safe, and not for users to implement.
 *
 * @param <T> the type of the item
 */
public interface PolledDelivery<T> extends Delivery<T> {
    /**
     * Removes the item from the queue, and waits until that is stored.
     *
     * @throws GrantLostException if the claim was lost or the delivery is settled already; nothing was changed
     * @throws OutcomeUnknownException if no answer came in time; the item may be delivered again
     */
    void ack(Duration timeout) throws InterruptedException;

    /**
     * Counts a failed attempt, and waits until that is stored. The item comes back after the backoff, or becomes a dead
     * letter if this was its last attempt. Fails as {@link #ack} does.
     *
     * @param error what went wrong, for the dead letter
     */
    void retry(String error, Duration timeout) throws InterruptedException;

    /** Has the item come back after the delay, with no attempt used. Fails as {@link #ack} does. */
    void retryLater(Duration delay, Duration timeout) throws InterruptedException;

    /** Makes the item a dead letter, whatever attempts it has left. Fails as {@link #ack} does. */
    void deadLetter(String error, Duration timeout) throws InterruptedException;

    /**
     * Does what would be done had a handler thrown this, so {@link DoNotRetryException} and {@link RetryLaterException}
     * count. Fails as {@link #ack} does.
     */
    void fail(Throwable thrown, Duration timeout) throws InterruptedException;
}
