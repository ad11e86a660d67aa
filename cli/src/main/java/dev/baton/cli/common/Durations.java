package dev.baton.cli.common;

import dev.baton.session.InvalidInputException;
import dev.baton.session.internal.runtime.DurationParser;
import java.time.Duration;
import java.time.Instant;
import java.util.Locale;
import picocli.CommandLine.TypeConversionException;

/** Durations as people type and read them. */
public final class Durations {
    private Durations() {}

    public static Duration parse(String typed) {
        try {
            return DurationParser.parse(typed);
        } catch (InvalidInputException e) {
            throw new TypeConversionException(e.getMessage());
        }
    }

    /** The two largest units, such as 42s, 3m 05s or 2d 4h. */
    public static String age(long millis) {
        Duration age = Duration.ofMillis(millis);
        if (age.toMinutes() == 0) {
            return age.toSeconds() + "s";
        } else if (age.toHours() == 0) {
            return String.format(Locale.ROOT, "%dm %02ds", age.toMinutes(), age.toSecondsPart());
        } else if (age.toDays() == 0) {
            return String.format(Locale.ROOT, "%dh %02dm", age.toHours(), age.toMinutesPart());
        }
        return age.toDays() + "d " + age.toHoursPart() + "h";
    }

    /** Never negative, though the other clock may be ahead. */
    public static long millisSince(Instant then) {
        return Math.max(0, Duration.between(then, Instant.now()).toMillis());
    }
}
