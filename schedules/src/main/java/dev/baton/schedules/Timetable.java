package dev.baton.schedules;

import dev.baton.schedules.internal.CronTimetable;
import dev.baton.schedules.internal.IntervalTimetable;
import dev.baton.session.InvalidInputException;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.Optional;

/**
 * Says when a schedule's slots are.
 *
 * <p>Immutable. Users may implement it, for instance to leave out public holidays. Their methods never run on the session's
 * own threads, and their slots are rounded up to whole milliseconds.
 */
public interface Timetable {
    /**
     * The times of a cron expression on the clocks of one zone.
     *
     * <p>Five fields are Unix's: minute, hour, day of month, month and day of week. If neither day field starts with a star,
     * either may match. Six fields are Spring's, with seconds first, and both day fields must match. {@code @hourly},
     * {@code @daily}, {@code @midnight}, {@code @weekly}, {@code @monthly}, {@code @yearly} and {@code @annually} work too.
     *
     * <p>A time that summer time skips is due once, when the gap ends, and one that it repeats is due the first time. An
     * expression whose hour is a star follows elapsed time instead.
     *
     * @throws InvalidInputException naming the field, if the expression is wrong or can never fire
     */
    static Timetable cron(String expression, ZoneId zone) {
        return CronTimetable.of(expression, zone);
    }

    /**
     * Each multiple of the interval since 1970-01-01T00:00Z, so that members agree whenever they started.
     *
     * @throws InvalidInputException unless the interval is a positive number of whole milliseconds
     */
    static Timetable every(Duration interval) {
        return new IntervalTimetable(interval);
    }

    /** The first slot that is strictly later, or empty if there are no more. It must depend on nothing but its argument. */
    Optional<Instant> next(Instant after);

    /**
     * One line of up to 1,024 bytes that stands for these slots, and that operators see. It must be the same in every
     * process, and change when the slots do.
     */
    String id();
}
