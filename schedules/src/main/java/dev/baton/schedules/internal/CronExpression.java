package dev.baton.schedules.internal;

import static dev.baton.schedules.internal.CronField.DAY_OF_MONTH;
import static dev.baton.schedules.internal.CronField.DAY_OF_WEEK;
import static dev.baton.schedules.internal.CronField.HOUR;
import static java.util.Objects.requireNonNull;

import dev.baton.session.InvalidInputException;
import dev.baton.session.internal.runtime.Text;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A cron expression as people type it, and its local times. It knows nothing of zones. */
final class CronExpression {
    /** Leaves room for the zone in a timetable's id. */
    private static final int LONGEST = 900;

    private static final LocalDateTime ANY_START = LocalDateTime.of(2000, 1, 1, 0, 0);

    private static final Map<String, String> MACROS = Map.of(
            "@HOURLY", "0 * * * *",
            "@DAILY", "0 0 * * *",
            "@MIDNIGHT", "0 0 * * *",
            "@WEEKLY", "0 0 * * 0",
            "@MONTHLY", "0 0 1 * *",
            "@YEARLY", "0 0 1 1 *",
            "@ANNUALLY", "0 0 1 1 *");

    private final String text;
    private final boolean everyHour;

    /** A time matches if it matches any of these. */
    private final List<LocalTimes> alternatives;

    private CronExpression(String text, boolean everyHour, List<LocalTimes> alternatives) {
        this.text = text;
        this.everyHour = everyHour;
        this.alternatives = alternatives;
    }

    static CronExpression parse(String typed) {
        if (typed.length() > LONGEST) {
            throw wrong(typed, "is longer than " + LONGEST + " characters");
        }
        String tidy = typed.replaceAll("(?U)\\s+", " ").strip().toUpperCase(Locale.ROOT);
        String text = MACROS.getOrDefault(tidy, tidy);
        List<String> given = new ArrayList<>(text.isEmpty() ? List.of() : List.of(text.split(" ", -1)));
        boolean unix = given.size() == 5;
        if (text.startsWith("@")) {
            throw wrong(typed, "is none of @hourly, @daily, @midnight, @weekly, @monthly, @yearly and @annually");
        } else if (unix) {
            given.add(0, "0");
        } else if (given.size() != 6) {
            throw wrong(
                    typed,
                    "needs five fields (minute, hour, day of month, month, day of week), or six with seconds first, but has "
                            + given.size());
        }
        Map<CronField, String> fields = new EnumMap<>(CronField.class);
        boolean eitherDay = unix;
        for (CronField field : CronField.values()) {
            String value = given.get(fields.size());
            if (field == DAY_OF_MONTH || field == DAY_OF_WEEK) {
                eitherDay &= !value.matches("[*?].*");
            }
            fields.put(
                    field,
                    field.forLibrary(value, unix)
                            .orElseThrow(() -> wrong(
                                    typed, "has " + Text.quote(value) + " for the " + field + "; " + field.advice())));
        }
        List<LocalTimes> alternatives =
                new ArrayList<>(firing(eitherDay ? DAY_OF_WEEK.replacedIn(fields, "*") : fields));
        if (eitherDay) {
            alternatives.addAll(firing(DAY_OF_MONTH.replacedIn(fields, "*")));
        }
        if (alternatives.isEmpty()) {
            throw wrong(typed, "can never fire: " + whyNever(fields));
        }
        return new CronExpression(text, HOUR.in(fields).matches("\\*(/1)?"), alternatives);
    }

    /** The library misreads L and W in a list, so each such day stands alone. Those that never come are left out. */
    private static List<LocalTimes> firing(Map<CronField, String> fields) {
        Map<Boolean, List<String>> bySpecial = Stream.of(DAY_OF_MONTH.in(fields).split(",", -1))
                .distinct()
                .collect(Collectors.partitioningBy(day -> day.contains("L") || day.contains("W")));
        return Stream.concat(
                        requireNonNull(bySpecial.get(true)).stream(), Stream.of(String.join(",", bySpecial.get(false))))
                .filter(days -> !days.isEmpty())
                .map(days -> LocalTimes.of(DAY_OF_MONTH.replacedIn(fields, days)))
                .filter(times -> times.next(ANY_START).isPresent())
                .toList();
    }

    private static String whyNever(Map<CronField, String> fields) {
        return firing(DAY_OF_WEEK.replacedIn(fields, "*")).isEmpty()
                ? "its day of month is in none of its months"
                : "its day of week never falls on its day of month";
    }

    private static InvalidInputException wrong(String typed, String why) {
        return new InvalidInputException("The cron expression " + Text.quote(typed) + " " + why);
    }

    boolean isEveryHour() {
        return everyHour;
    }

    Optional<LocalDateTime> next(LocalDateTime after) {
        return alternatives.stream()
                .flatMap(times -> times.next(after).stream())
                .min(Comparator.naturalOrder());
    }

    /** In capitals, with single spaces. */
    @Override
    public String toString() {
        return text;
    }
}
