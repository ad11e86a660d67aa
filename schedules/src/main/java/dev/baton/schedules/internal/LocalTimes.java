package dev.baton.schedules.internal;

import com.cronutils.model.Cron;
import com.cronutils.model.CronType;
import com.cronutils.model.definition.CronDefinitionBuilder;
import com.cronutils.model.time.ExecutionTime;
import com.cronutils.parser.CronParser;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The local times that match all of six fields, found by cron-utils. The day of month is one special item or a plain list. */
record LocalTimes(ExecutionTime library, Predicate<LocalDate> alsoMatches) {
    private static final CronParser PARSER =
            new CronParser(CronDefinitionBuilder.instanceDefinitionFor(CronType.SPRING53));

    /** The longest wait for 29 February to fall on a given day of the week again. */
    private static final int YEARS_SEARCHED = 40;

    static Cron parse(Map<CronField, String> fields) {
        return PARSER.parse(
                Stream.of(CronField.values()).map(field -> field.in(fields)).collect(Collectors.joining(" ")));
    }

    static LocalTimes of(Map<CronField, String> fields) {
        String days = CronField.DAY_OF_MONTH.in(fields);
        if (!days.matches("\\d+W")) {
            return new LocalTimes(ExecutionTime.forCron(parse(fields)), date -> true);
        }
        // At the end of a month the library throws, or picks a Sunday. So it is asked for the days around.
        int day = Integer.parseInt(days.substring(0, days.length() - 1));
        var around = CronField.DAY_OF_MONTH.replacedIn(fields, Math.max(1, day - 2) + "-" + Math.min(31, day + 2));
        return new LocalTimes(
                ExecutionTime.forCron(parse(around)),
                date -> day <= date.lengthOfMonth() && date.equals(nearestWeekday(date.withDayOfMonth(day))));
    }

    /** Within the same month. */
    private static LocalDate nearestWeekday(LocalDate date) {
        return switch (date.getDayOfWeek()) {
            case SATURDAY -> date.plusDays(date.getDayOfMonth() == 1 ? 2 : -1);
            case SUNDAY -> date.plusDays(date.getDayOfMonth() == date.lengthOfMonth() ? -2 : 1);
            default -> date;
        };
    }

    Optional<LocalDateTime> next(LocalDateTime after) {
        LocalDateTime from = after.withNano(0);
        while (from.getYear() <= after.getYear() + YEARS_SEARCHED) {
            Optional<LocalDateTime> found =
                    library.nextExecution(from.atZone(ZoneOffset.UTC)).map(ZonedDateTime::toLocalDateTime);
            if (found.isEmpty() || alsoMatches.test(found.get().toLocalDate())) {
                return found;
            }
            from = found.get().with(LocalTime.MAX.withNano(0));
        }
        return Optional.empty();
    }
}
