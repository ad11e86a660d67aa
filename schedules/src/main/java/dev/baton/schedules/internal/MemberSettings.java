package dev.baton.schedules.internal;

import dev.baton.schedules.Missed;
import dev.baton.session.internal.runtime.Backoff;
import java.util.concurrent.TimeUnit;
import java.util.random.RandomGenerator;

/**
 * A member's options.
 *
 * @param maxLateness in milliseconds, as slots are
 * @param timeLimit in nanoseconds, as the loop's timers are, and so is the close timeout
 */
record MemberSettings(
        MemberRecord record,
        Missed missed,
        int maxAttempts,
        Backoff backoff,
        long maxLateness,
        long timeLimit,
        long closeTimeout) {

    /** In milliseconds. */
    long backoffAfter(AttemptRecord attempt, RandomGenerator random) {
        return TimeUnit.NANOSECONDS.toMillis(backoff.nanosAfter(attempt.number(), random));
    }
}
