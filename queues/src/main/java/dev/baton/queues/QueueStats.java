package dev.baton.queues;

import java.time.Duration;

/**
 * How many items a {@link WorkQueue} holds. The counts are exact at rest; under load, an item that is moving may be
 * missed or counted twice. Immutable, and not for users to implement.
 */
public interface QueueStats {
    /** Waiting for a consumer. */
    long ready();

    /** Claimed by a consumer. */
    long inFlight();

    /** Waiting out a delay or a backoff. */
    long delayed();

    long dead();

    /** How long the oldest ready item has been in line, or zero if none is. */
    Duration oldestAge();

    /** See {@link QueueControl#pause}. */
    boolean isPaused();

    /** Whether nothing is ready, in flight or delayed. An item that is moving never makes this true. */
    default boolean isEmpty() {
        return ready() + inFlight() + delayed() == 0;
    }
}
