package dev.baton.queues;

import java.time.Instant;
import java.util.Map;
import java.util.Optional;

/**
 * One attempt at one item. Thread-safe, and not for users to implement.
 *
 * @param <T> the type of the item
 */
public interface Delivery<T> {
    T item();

    /** The id that the put returned. It stays the same in every attempt, so use it to detect repeats. */
    String id();

    Optional<String> key();

    int priority();

    /** The headers that it was put with. Immutable. */
    Map<String, String> headers();

    /** Counts from 1. A consumer that dies uses up one attempt of each item that it had claimed, started or not. */
    int attempt();

    /** When it was put, by the producer's clock. */
    Instant enqueuedAt();

    /**
     * Whether the item is still this consumer's. Local, with no I/O; once false, false for good. If the claim is lost,
     * another consumer may have the item already and this one's acknowledgement is refused.
     */
    boolean isValid();
}
