package dev.baton.queues.internal;

import dev.baton.queues.QueueStats;
import java.time.Duration;

/** The implementation of {@link QueueStats}. */
public record Counts(long ready, long inFlight, long delayed, long dead, Duration oldestAge) implements QueueStats {
    public static final Counts NONE = new Counts(0, 0, 0, 0, Duration.ZERO);

    public Counts plus(Counts other) {
        return new Counts(
                ready + other.ready,
                inFlight + other.inFlight,
                delayed + other.delayed,
                dead + other.dead,
                oldestAge.compareTo(other.oldestAge) > 0 ? oldestAge : other.oldestAge);
    }
}
