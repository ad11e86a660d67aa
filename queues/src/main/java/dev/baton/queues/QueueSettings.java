package dev.baton.queues;

import java.time.Duration;
import java.util.Optional;
import java.util.OptionalInt;

/** What is stored with a queue; see {@link WorkQueue.Builder}. Immutable, and not for users to implement. */
public interface QueueSettings {
    /** Empty for a queue that is not ordered. */
    OptionalInt partitions();

    OptionalInt capacity();

    int maxAttempts();

    Duration firstBackoff();

    Duration longestBackoff();

    Optional<Duration> deadLetterRetention();

    /** How many levels of priority it has: 1 if it has none. */
    int priorities();

    Optional<Duration> deduplicationWindow();

    /** How many de-duplication ids it remembers at most. */
    int deduplicationLimit();
}
