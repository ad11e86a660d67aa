package dev.baton.session.internal.runtime;

import dev.baton.session.InvalidInputException;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The one grammar for durations that people type. */
public final class DurationParser {
    private static final Pattern PART = Pattern.compile("\\s*(\\d{1,9}(?:\\.\\d{1,9})?|\\.\\d{1,9})\\s*([a-z]+)");

    private DurationParser() {}

    /** Such as 500ms, 1.5s, 2 min or 1h30m. Only zero needs no unit. */
    public static Duration parse(String typed) {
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

    private static InvalidInputException unreadable(String typed) {
        return new InvalidInputException(
                Text.quote(typed) + " is not a duration; give a number and a unit, such as 500ms, 30s, 2m or 1h");
    }
}
