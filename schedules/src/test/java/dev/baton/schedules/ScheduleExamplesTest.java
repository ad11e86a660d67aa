package dev.baton.schedules;

import static dev.baton.schedules.Cast.NIGHTLY;
import static dev.baton.schedules.Cast.NOON;
import static dev.baton.schedules.Cast.WAIT;
import static dev.baton.schedules.Cast.eventually;
import static dev.baton.schedules.Cast.night;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.session.SessionManager;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.Test;

/** The examples of the manual. */
class ScheduleExamplesTest extends OnOneServer {
    private final BlockingQueue<Instant> sent = new LinkedBlockingQueue<>();

    private void sendInvoices(Instant slot, long token) {
        assertThat(token).isPositive();
        sent.add(slot);
    }

    @Test
    void startsAndSteers() throws Exception {
        SessionManager session = cast.member("a").session;
        Duration timeout = WAIT;

        Timetable nightly = Timetable.cron("30 2 * * *", ZoneId.of("Europe/Berlin"));
        Schedule invoices = Schedule.builder(session, "/schedules/invoices", nightly)
                .start(run -> sendInvoices(run.slot(), run.token()));

        invoices.awaitJoined(WAIT);

        ScheduleControl control = Schedule.control(session, "/schedules/invoices");
        Optional<Instant> next = control.status(timeout).nextSlot();
        Instant slot = control.trigger(timeout);
        List<Attempt> history = control.history(timeout);

        assertThat(next).isPresent();
        assertThat(history).allMatch(attempt -> attempt.member().equals("a"));
        eventually(() -> sent.contains(slot));
    }

    @Test
    void testsANightlySchedule() throws Exception {
        SessionManager session = cast.member("a").session;
        Timetable nightly = Timetable.cron("30 2 * * *", ZoneId.of("Europe/Berlin"));

        TestClock clock = TestClock.startingAt(Instant.parse("2027-03-27T12:00:00Z"));
        BlockingQueue<Instant> slots = new LinkedBlockingQueue<>();
        try (Schedule schedule = Schedule.builder(session, "/schedules/test", nightly)
                .clock(clock)
                .start(run -> slots.add(run.slot()))) {
            schedule.awaitJoined(Duration.ofSeconds(30));
            clock.advance(Duration.ofDays(1));
            assertThat(slots.poll(30, SECONDS)).isEqualTo("2027-03-28T01:00:00Z");
        }
    }

    @Test
    void leavesOutHolidays() {
        record ExceptHolidays(Timetable usual, ZoneId zone, Set<LocalDate> holidays) implements Timetable {
            @Override
            public Optional<Instant> next(Instant after) {
                return usual.next(after)
                        .flatMap(slot ->
                                holidays.contains(LocalDate.ofInstant(slot, zone)) ? next(slot) : Optional.of(slot));
            }

            @Override
            public String id() {
                return usual.id() + " except " + new TreeSet<>(holidays);
            }
        }

        Timetable timetable = new ExceptHolidays(NIGHTLY, ZoneOffset.UTC, Set.of(LocalDate.parse("2027-01-02")));
        assertThat(timetable.next(NOON)).contains(night(2));
    }
}
