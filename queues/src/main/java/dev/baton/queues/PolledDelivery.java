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
}
