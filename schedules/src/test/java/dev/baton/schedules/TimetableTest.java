package dev.baton.schedules;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.session.InvalidInputException;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TimetableTest {
    private static final ZoneId BERLIN = ZoneId.of("Europe/Berlin");

    static List<String> slots(Timetable timetable, String after, int count) {
        return Stream.iterate(Instant.parse(after), last -> timetable.next(last).orElseThrow())
                .skip(1)
                .limit(count)
                .map(Instant::toString)
                .toList();
    }

    private static List<String> days(String expression, String after, int count) {
        return slots(Timetable.cron(expression, ZoneOffset.UTC), after + "T12:00:00Z", count).stream()
                .map(slot -> slot.substring(0, 10))
                .toList();
    }

    @Test
    void timeThatSummerTimeSkipsIsDueWhenTheGapEnds() {
        assertThat(slots(Timetable.cron("30 2 * * *", BERLIN), "2027-03-26T12:00:00Z", 3))
                .containsExactly("2027-03-27T01:30:00Z", "2027-03-28T01:00:00Z", "2027-03-29T00:30:00Z");
    }

    @Test
    void timeThatSummerTimeRepeatsIsDueOnceWhereverItIsAskedFrom() {
        Timetable nightly = Timetable.cron("30 2 * * *", BERLIN);

        assertThat(slots(nightly, "2027-10-30T12:00:00Z", 2))
                .containsExactly("2027-10-31T00:30:00Z", "2027-11-01T01:30:00Z");
        for (String after : List.of("00:30:01", "01:00:00", "01:29:59")) {
            assertThat(slots(nightly, "2027-10-31T" + after + "Z", 1)).containsExactly("2027-11-01T01:30:00Z");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"2027-03-27T23:30:00Z", "2027-10-30T23:30:00Z"})
    void everyMinuteIsNeverSilentAtSummerTime(Instant start) {
        Timetable minutely = Timetable.cron("* * * * *", BERLIN);
        for (Instant slot = start; slot.isBefore(start.plusSeconds(3 * 3600)); slot = slot.plusSeconds(60)) {
            assertThat(minutely.next(slot)).contains(slot.plusSeconds(60));
            assertThat(minutely.next(slot.plusSeconds(1))).contains(slot.plusSeconds(60));
        }
    }

    @Test
    void fiveFieldsTakeEitherDayAndSixTakeBoth() {
        assertThat(days("0 0 13 * 5", "2027-01-01", 3)).containsExactly("2027-01-08", "2027-01-13", "2027-01-15");
        assertThat(days("0 0 0 13 * 5", "2027-01-01", 2)).containsExactly("2027-08-13", "2028-10-13");
        assertThat(days("0 0 31 2 5", "2027-01-01", 1)).containsExactly("2027-02-05");
    }

    @Test
    void dayFieldThatStartsWithAStarNarrowsTheOtherAsInUnix() {
        assertThat(days("0 0 */2 * 5", "2027-01-01", 2)).containsExactly("2027-01-15", "2027-01-29");
    }

    @Test
    void stepsThroughTheWeekStartOnSundayWithFiveFieldsAndOnMondayWithSix() {
        assertThat(days("0 0 * * */3", "2027-01-02", 4))
                .containsExactly("2027-01-03", "2027-01-06", "2027-01-09", "2027-01-10");
        assertThat(days("0 0 0 * * */3", "2027-01-02", 4))
                .containsExactly("2027-01-03", "2027-01-04", "2027-01-07", "2027-01-10");
    }

    @Test
    void nearestWeekdayStaysInItsMonthAndSkipsMonthsThatAreTooShort() {
        assertThat(days("0 0 0 31W * *", "2027-04-01", 4))
                .containsExactly("2027-05-31", "2027-07-30", "2027-08-31", "2027-10-29");
        assertThat(days("0 0 0 1W * *", "2027-04-02", 1)).containsExactly("2027-05-03");
    }

    @Test
    void rareDayIsFound() {
        assertThat(days("0 0 0 29 2 MON", "2072-03-01", 1)).containsExactly("2112-02-29");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            ignoreLeadingAndTrailingWhitespace = false,
            value = {
                "  30   2 * *  * |0 30 2 * * *",
                "'30\t2\u00a0* * *\r\n'|0 30 2 * * *",
                "0 9 * jan-Mar mon-fri|0 0 9 * 1-3 1-5",
                "0 0 * * 0|0 0 0 * * SUN",
                "0 0 * * 7|0 0 0 * * SUN",
                "0 0 * * 5-7|0 0 0 * * FRI,SAT,SUN",
                "0 0 * * sun-tue|0 0 0 * * 7,1,2",
                "05 07 * * *|0 5 7 * * *",
                "*/60 */24 * * *|0 0 0 * * *",
                "0 0 0 ? * ?|0 0 0 * * *",
                "@daily|0 0 0 * * *",
                " @Midnight |0 0 0 * * *",
                "@hourly|0 0 * * * *",
                "@weekly|0 0 0 * * 0",
                "@monthly|0 0 0 1 * *",
                "@yearly|0 0 0 1 1 *",
                "@annually|0 0 0 1 1 *"
            })
    void expressionAsPeopleTypeItWorks(String typed, String plain) {
        assertThat(slots(Timetable.cron(typed, BERLIN), "2027-03-20T00:00:00Z", 12))
                .isEqualTo(slots(Timetable.cron(plain, BERLIN), "2027-03-20T00:00:00Z", 12));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "60 * * * * *|for the second",
                "60 * * * *|for the minute",
                "*/0 * * * *|for the minute",
                "*/90 * * * *|for the minute",
                "1,,2 * * * *|for the minute",
                "1, * * * *|for the minute",
                "99999999999 * * * *|for the minute",
                "L * * * *|for the minute",
                "0 24 * * *|for the hour",
                "0 22-2 * * *|for the hour",
                "0 0 0 * *|for the day of month",
                "0 0 32 * *|for the day of month",
                "0 0 32W * *|for the day of month",
                "0 0 20-10 * *|for the day of month",
                "0 0 * 13 *|for the month",
                "0 0 * nov-feb *|for the month",
                "0 0 * * 8|for the day of week",
                "0 0 * * funday|for the day of week",
                "0 0 * * fri-mon|for the day of week",
                "0 0 * * L|for the day of week",
                "0 0 * * 5#6|for the day of week",
                "0 0 * * 5#0|for the day of week",
                "30 2 * * * /usr/bin/backup|for the day of week",
                "0 0 31 2 *|can never fire: its day of month",
                "0 0 0 30W 2 *|can never fire: its day of month",
                "0 0 0 1 * 1#2|can never fire: its day of week",
                "''|but has 0",
                "0 0 * *|but has 4",
                "0 0 0 * * ? 2030|but has 7",
                "@reboot|is none of @hourly"
            })
    void wrongExpressionIsRefusedNamingTheField(String expression, String message) {
        assertThatThrownBy(() -> Timetable.cron(expression, BERLIN))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContaining(message);
    }

    @Test
    void idIgnoresSpacingAndCaseButNotTheZone() {
        assertThat(Timetable.cron(" 30  2 * * mon ", BERLIN).id()).isEqualTo("cron 30 2 * * MON Europe/Berlin");
        assertThat(Timetable.cron("@daily", ZoneId.of("Etc/UTC")))
                .isEqualTo(Timetable.cron("0 0 * * *", ZoneOffset.UTC));
        assertThat(Timetable.cron("@daily", BERLIN)).isNotEqualTo(Timetable.cron("@daily", ZoneOffset.UTC));
        assertThat(Timetable.every(Duration.ofMinutes(5)).id()).isEqualTo("every 300 s");
    }

    @Test
    void intervalsCountFromTheEpoch() {
        Timetable interval = Timetable.every(Duration.ofMinutes(15));

        assertThat(slots(interval, "2027-01-01T10:07:31.5Z", 2))
                .containsExactly("2027-01-01T10:15:00Z", "2027-01-01T10:30:00Z");
        assertThat(slots(interval, "1969-12-31T23:44:59.999999Z", 2))
                .containsExactly("1969-12-31T23:45:00Z", "1970-01-01T00:00:00Z");
    }

    @ParameterizedTest
    @ValueSource(strings = {"PT0S", "PT-1S", "PT0.0015S", "P40000D"})
    void unusableIntervalIsRefused(Duration interval) {
        assertThatThrownBy(() -> Timetable.every(interval)).isInstanceOf(InvalidInputException.class);
    }
}
