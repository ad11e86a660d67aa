package dev.baton.session.internal.runtime;

import java.time.Duration;
import java.util.random.RandomGenerator;

/** The one retry policy: a delay that doubles up to a cap, less a random part of up to half. */
public record Backoff(Duration first, Duration longest) {
    /** For a step that failed for a reason that only an operator can mend. */
    public static final Backoff REPAIR = new Backoff(Duration.ofMillis(500), Duration.ofSeconds(30));

    /** The delay after the given number of failures in a row, counted from 1. */
    public long nanosAfter(int failures, RandomGenerator random) {
        double delay = Math.min(Math.scalb((double) Deadline.nanos(first), Math.max(0, failures - 1)), (double)
                Deadline.nanos(longest));
        return (long) (delay * (1 - random.nextDouble() / 2));
    }
}
