package dev.baton.cli;

import dev.baton.session.internal.Text;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.TypeConversionException;

/** Durations as people type and read them. */
final class Durations {
    private static final Pattern PART = Pattern.compile("\\s*(\\d{1,9}(?:\\.\\d{1,9})?|\\.\\d{1,9})\\s*([a-z]+)");

    private Durations() {}

    /** Such as 500ms, 1.5s, 2 min or 1h30m. Only zero needs no unit. */
    static Duration parse(String typed) {
        String text = typed.strip().toLowerCase(Locale.ROOT);
        if (text.equals("0")) {
            return Duration.ZERO;
        }
        Duration total = Duration.ZERO;
        Matcher part = PART.matcher(text);
        do {
            if (!part.lookingAt()) {
                throw unreadable(typed);
            }
            BigDecimal unit = BigDecimal.valueOf(millisIn(part.group(2), typed));
            total = total.plusMillis(
                    new BigDecimal(part.group(1)).multiply(unit).longValue());
            part.region(part.end(), text.length());
        } while (part.regionStart() < text.length());
        return total;
    }

    /** The two largest units, such as 42s, 3m 05s or 2d 4h. */
    static String age(long millis) {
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
    static long millisSince(Instant then) {
        return Math.max(0, Duration.between(then, Instant.now()).toMillis());
    }

    private static long millisIn(String unit, String typed) {
        return switch (unit) {
            case "ms" -> 1;
            case "s", "sec", "secs", "second", "seconds" -> 1_000;
            case "m", "min", "mins", "minute", "minutes" -> 60_000;
            case "h", "hour", "hours" -> 3_600_000;
            case "d", "day", "days" -> 86_400_000;
            default -> throw unreadable(typed);
        };
    }

    private static TypeConversionException unreadable(String typed) {
        return new TypeConversionException(
                Text.quote(typed) + " is not a duration; give a number and a unit, such as 500ms, 30s, 2m or 1h");
    }
}
