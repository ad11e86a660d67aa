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
}
