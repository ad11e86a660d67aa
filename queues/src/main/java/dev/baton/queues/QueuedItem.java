package dev.baton.queues;

import java.time.Instant;
import java.util.Map;
import java.util.Optional;

/** An item as {@link QueueControl#peek} saw it. Immutable, and not for users to implement. */
public interface QueuedItem {
    String id();

    ItemState state();

    Optional<String> key();

    int priority();

    Optional<String> deduplicationId();

    Map<String, String> headers();

    /** A copy of the item as it was put. */
    byte[] bytes();

    /** How many attempts are used up. One that is running does not count yet. */
    int attempts();

    /** Why it was last retried, cut to 200 characters. */
    Optional<String> lastError();

    Instant enqueuedAt();

    /** When a delayed item is due. */
    Optional<Instant> dueAt();

    /** Who holds an item in flight. */
    Optional<ConsumerInfo> holder();

    /** When an item in flight was claimed, by the store's clock. */
    Optional<Instant> heldSince();
}
