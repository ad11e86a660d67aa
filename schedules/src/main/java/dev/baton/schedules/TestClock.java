package dev.baton.schedules;

import dev.baton.schedules.internal.SettableClock;
import dev.baton.session.InvalidInputException;
import java.time.Duration;
import java.time.Instant;

/**
 * A time that a test sets, in place of the ensemble's, so that a nightly schedule is due in a moment. It runs on at the usual
 * rate. Give the same clock to every member, and never use it on a path that matters: slots that it passes are used up.
 *
 * <p>Thread-safe. Not for users to implement.
 */
public interface TestClock {
    static TestClock startingAt(Instant start) {
        return new SettableClock(start);
    }

    Instant instant();

    /**
     * Jumps ahead. Slots and retries fall due; time limits and timeouts stay in real time. A new schedule has missed nothing,
     * so call {@link Schedule#awaitJoined} first.
     *
     * @throws InvalidInputException if the time is negative
     */
    void advance(Duration time);
}
