package dev.baton.queues.internal;

import dev.baton.session.BatonException;
import org.jspecify.annotations.Nullable;

/** One claimed item. It is settled at most once, on the loop; an engine refuses that if the claim is lost. */
public interface ClaimedItem {
    /** Hears on the loop that an outcome is stored, or why not. */
    @FunctionalInterface
    interface Done {
        void accept(@Nullable BatonException error);
    }

    /** The item, whose count of attempts leaves out the present one. Thread-safe. */
    Item item();

    /** The queue's settings as they were last seen. */
    Settings settings();

    /** Whether the claim stands. Thread-safe, and with no I/O. */
    boolean isValid();

    void ack(Done done);

    /**
     * Has the item delivered again after the delay, which may be longer than the longest backoff.
     *
     * @param next the item as it is to be stored, with its attempts and its last error
     */
    void retry(Item next, long delayMillis, Done done);

    /** Counts this attempt, and makes the item a dead letter. */
    void deadLetter(String error, Done done);
}
