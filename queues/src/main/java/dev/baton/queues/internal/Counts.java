package dev.baton.queues.internal;

import dev.baton.queues.QueueStats;
import java.time.Duration;

/** The implementation of {@link QueueStats}. */
public record Counts(long ready, long inFlight, long delayed, long dead, Duration oldestAge, boolean isPaused)
        implements QueueStats {
    public static final Counts NONE = new Counts(0, 0, 0, 0, Duration.ZERO);

    /** Of a queue, or a part of one, that is not paused. */
    public Counts(long ready, long inFlight, long delayed, long dead, Duration oldestAge) {
        this(ready, inFlight, delayed, dead, oldestAge, false);
    }

    public Counts plus(Counts other) {
        return new Counts(
                ready + other.ready,
                inFlight + other.inFlight,
                delayed + other.delayed,
                dead + other.dead,
                oldestAge.compareTo(other.oldestAge) > 0 ? oldestAge : other.oldestAge,
                isPaused || other.isPaused);
    }
}
