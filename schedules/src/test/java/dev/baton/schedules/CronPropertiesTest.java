package dev.baton.schedules;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.session.InvalidInputException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.zone.ZoneOffsetTransition;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Assume;
import net.jqwik.api.Combinators;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.constraints.LongRange;
import org.springframework.scheduling.support.CronExpression;

class CronPropertiesTest {
    @Property(tries = 1_000, seed = "16", shrinking = ShrinkingMode.OFF)
    void sixFieldsMeanWhatTheyMeanToSpring(
            @ForAll("expressions") String expression,
            @ForAll @LongRange(min = 1_700_000_000_000L, max = 2_300_000_000_000L) long millis) {
        CronExpression spring = CronExpression.parse(expression);
        ZonedDateTime after = Instant.ofEpochMilli(millis).atZone(ZoneOffset.UTC);
        // Spring gives up on a time that takes more than 366 steps to find.
        Assume.that(spring.next(after) != null);
        Timetable ours = Timetable.cron(expression, ZoneOffset.UTC);

        for (int i = 0; i < 3 && spring.next(after) != null; i++) {
            ZonedDateTime expected = spring.next(after);
            assertThat(ours.next(after.toInstant()))
                    .as("%s after %s", expression, after)
                    .contains(expected.toInstant());
            after = expected;
        }
    }

    /** Days near the end of a month are left out of W and L-n, where Spring lands in the wrong month or skips one. */
    @Provide
    Arbitrary<String> expressions() {
        Arbitrary<String> days = Arbitraries.oneOf(
                Arbitraries.of("L", "LW"),
                numbers(1, 27).map(day -> "L-" + day),
                numbers(1, 27).map(day -> day + "W"));
        Arbitrary<String> weekday = Arbitraries.oneOf(numbers(0, 7), Arbitraries.of("MON", "wed", "Thu", "SAT", "sun"));
        Arbitrary<String> weekdays = Arbitraries.oneOf(
                weekday,
                Arbitraries.of("MON-FRI", "sat-sun", "SUN-WED", "SUN-THU/2", "WED-SAT/2", "SUN/2"),
                weekday.map(day -> day + "L"),
                Combinators.combine(weekday, numbers(1, 4)).as((day, nth) -> day + "#" + nth));
        return Combinators.combine(
                        field(item(0, 59)),
                        field(item(0, 59)),
                        field(item(0, 23)),
                        Arbitraries.oneOf(
                                Arbitraries.just("?"), field(item(1, 31)), field(Arbitraries.oneOf(item(1, 31), days))),
                        field(Arbitraries.oneOf(item(1, 12), Arbitraries.of("feb", "JUL", "Mar-Oct", "JAN-DEC/5"))),
                        Arbitraries.oneOf(Arbitraries.just("?"), field(Arbitraries.oneOf(item(0, 7), weekdays))))
                .as((second, minute, hour, day, month, dayOfWeek) ->
                        String.join(" ", second, minute, hour, day, month, dayOfWeek));
    }

    private static Arbitrary<String> field(Arbitrary<String> item) {
        return Arbitraries.oneOf(
                Arbitraries.just("*"),
                item,
                item.list().ofMinSize(2).ofMaxSize(3).map(items -> String.join(",", items)));
    }

    private static Arbitrary<String> item(int least, int most) {
        Arbitrary<String> range = Arbitraries.integers()
                .between(least, most - 1)
                .flatMap(from -> numbers(from + 1, most).map(to -> from + "-" + to));
        Arbitrary<String> stepped = Combinators.combine(
                        Arbitraries.oneOf(Arbitraries.just("*"), numbers(least, most), range), numbers(1, most))
                .as((base, step) -> base + "/" + step);
        return Arbitraries.oneOf(numbers(least, most), range, stepped);
    }

    private static Arbitrary<String> numbers(int least, int most) {
        return Arbitraries.integers().between(least, most).map(String::valueOf);
    }

    @Property(tries = 500, seed = "16")
    void anyTextWorksOrIsRefusedAsInput(@ForAll("noise") String expression) {
        Timetable timetable;
        try {
            timetable = Timetable.cron(expression, ZoneOffset.UTC);
        } catch (InvalidInputException refused) {
            assertThat(refused).hasMessageStartingWith("The cron expression");
            return;
        }
        Instant after = Instant.parse("2027-01-31T12:00:00Z");
        for (int i = 0; i < 14; i++) {
            Instant next = timetable.next(after).orElseThrow();
            assertThat(next).isAfter(after);
            after = next;
        }
    }

    @Provide
    Arbitrary<String> noise() {
        return Combinators.combine(
                        Arbitraries.strings()
                                .withChars("01237*?/-,LW#")
                                .ofMinLength(1)
                                .ofMaxLength(4),
                        Arbitraries.of("%s 0 * * *", "0 0 %s * *", "0 0 1 %s *", "0 0 * * %s"))
                .as((field, pattern) -> pattern.replace("%s", field));
    }

    /** The years hold a skipped day (Samoa, 2011), a change of half an hour (Lord Howe) and one of two hours (Troll). */
    @Example
    void summerTimeFollowsTheRuleInEveryZone() {
        Set<List<?>> seen = new HashSet<>();
        for (String name : new TreeSet<>(ZoneId.getAvailableZoneIds())) {
            ZoneId zone = ZoneId.of(name);
            for (int year : List.of(2011, 2027)) {
                ZoneOffsetTransition change = zone.getRules().nextTransition(Instant.parse(year + "-01-01T00:00:00Z"));
                while (change != null && change.getDateTimeBefore().getYear() == year) {
                    // Zones that change alike at one moment need only one check.
                    if (seen.add(List.of(change.getInstant(), change.getOffsetBefore(), change.getOffsetAfter()))) {
                        checkAround(zone, change);
                    }
                    change = zone.getRules().nextTransition(change.getInstant());
                }
            }
        }
        assertThat(seen).hasSizeGreaterThan(100);
    }

    private static void checkAround(ZoneId zone, ZoneOffsetTransition change) {
        int hour = (change.isGap() ? change.getDateTimeBefore() : change.getDateTimeAfter()).getHour();
        check(zone, change, "40 " + hour + " * * *", false, time -> time.getHour() == hour && time.getMinute() == 40);
        check(zone, change, "0,40 0-23 * * *", false, time -> time.getMinute() % 40 == 0);
        check(zone, change, "0,40 * * * *", true, time -> time.getMinute() % 40 == 0);
    }

    /** Watches the zone's clock minute by minute, as a person would. */
    private static void check(
            ZoneId zone,
            ZoneOffsetTransition change,
            String expression,
            boolean elapsed,
            Predicate<LocalDateTime> matches) {
        Instant start = change.getInstant().minusSeconds(3 * 3600);
        Instant end = change.getInstant().plusSeconds(3 * 3600);
        TreeSet<Instant> expected = new TreeSet<>();
        LocalDateTime furthest = LocalDateTime.ofInstant(start, zone);
        for (Instant now = start.plusSeconds(60); expected.ceiling(end) == null; now = now.plusSeconds(60)) {
            LocalDateTime shown = LocalDateTime.ofInstant(now, zone);
            boolean due = elapsed && matches.test(shown);
            while (!elapsed && furthest.isBefore(shown)) {
                furthest = furthest.plusMinutes(1);
                due |= matches.test(furthest);
            }
            if (due) {
                expected.add(now);
            }
        }
        Timetable timetable = Timetable.cron(expression, zone);
        List<Instant> askedFrom =
                new ArrayList<>(List.of(start, change.getInstant().minusMillis(1), change.getInstant()));
        expected.headSet(end).forEach(slot -> askedFrom.addAll(List.of(slot, slot.plusSeconds(1))));
        for (Instant after : askedFrom) {
            assertThat(timetable.next(after))
                    .as("%s after %s", timetable, after)
                    .contains(expected.higher(after));
        }
    }
}
