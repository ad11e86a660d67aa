package dev.baton.cli.schedules;

import dev.baton.cli.common.Failure;
import dev.baton.schedules.Timetable;
import dev.baton.session.internal.runtime.DurationParser;
import dev.baton.session.internal.runtime.Text;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Option;
import picocli.CommandLine.TypeConversionException;

/** A timetable as people type it, and its slots as they read them. */
final class TimetableOptions {
    static final String SYNTAX =
            "In quotes: five cron fields, six with seconds first, @daily and the like, or 'every 90s'.";

    private static final Pattern INTERVAL = Pattern.compile("(?is)\\s*@?every\\b(.*)");
    private static final DateTimeFormatter SLOT =
            DateTimeFormatter.ofPattern("EEE uuuu-MM-dd HH:mm:ss xxx", Locale.ENGLISH);

    @Option(
            names = "--zone",
            paramLabel = "ZONE",
            description = "The time zone, such as Europe/Berlin. Default: this machine's.")
    @Nullable
    String zone;

    /** Without quotes, the shell hands over only the first field. */
    static final class Quoted implements ITypeConverter<String> {
        @Override
        public String convert(String typed) {
            if (typed.matches("[^@\\s]+")) {
                throw new TypeConversionException(
                        Text.quote(typed) + " is only one word. Put the whole timetable in quotes, as in '30 2 * * *'");
            }
            return typed;
        }
    }

    Timetable parse(String typed) {
        ZoneId known = zone();
        Matcher interval = INTERVAL.matcher(typed);
        return interval.matches()
                ? Timetable.every(DurationParser.parse(interval.group(1)))
                : Timetable.cron(typed, known);
    }

    private ZoneId zone() {
        if (zone == null) {
            return ZoneId.systemDefault();
        }
        String typed = zone.strip().replace(' ', '_');
        try {
            return ZoneId.of(ZoneId.getAvailableZoneIds().stream()
                    .filter(typed::equalsIgnoreCase)
                    .findAny()
                    .orElse(typed));
        } catch (DateTimeException e) {
            throw Failure.usage(
                    Text.quote(zone) + " is not a time zone. Give one such as Europe/Berlin, UTC or +02:00");
        }
    }

    /** By this machine's clock. */
    static List<Instant> nextSlots(Timetable timetable, int count) {
        return Stream.iterate(timetable.next(Instant.now()), Optional::isPresent, slot -> slot.flatMap(timetable::next))
                .limit(count)
                .map(Optional::orElseThrow)
                .toList();
    }

    List<String> forPeople(List<Instant> slots) {
        ZoneId known = zone();
        return slots.stream().map(slot -> SLOT.format(slot.atZone(known))).toList();
    }
}
