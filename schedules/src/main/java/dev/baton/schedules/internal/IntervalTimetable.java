package dev.baton.schedules.internal;

import static java.util.Objects.requireNonNull;

import dev.baton.schedules.Timetable;
import dev.baton.session.InvalidInputException;
import dev.baton.session.internal.runtime.Text;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/** Slots at the multiples of an interval, counted from the epoch. */
public record IntervalTimetable(Duration interval) implements Timetable {
    private static final Duration LONGEST = Duration.ofDays(36_500);

    public IntervalTimetable {
        if (requireNonNull(interval, "interval").isNegative()
                || interval.isZero()
                || interval.compareTo(LONGEST) > 0
                || !interval.equals(Duration.ofMillis(interval.toMillis()))) {
            throw new InvalidInputException(
                    "The interval must be whole milliseconds, from 1 ms to 100 years, but is " + interval);
        }
    }

    @Override
    public Optional<Instant> next(Instant after) {
        long millis = interval.toMillis();
        return Optional.of(Instant.ofEpochMilli((Math.floorDiv(after.toEpochMilli(), millis) + 1) * millis));
    }

    @Override
    public String id() {
        return "every " + Text.of(interval);
    }

    @Override
    public String toString() {
        return id();
    }
}
