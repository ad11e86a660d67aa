package dev.baton.integration.formats;

import static dev.baton.integration.formats.Sample.CLIENT;
import static dev.baton.integration.formats.Sample.ROOT;
import static dev.baton.integration.formats.Sample.WAIT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import dev.baton.schedules.Attempt;
import dev.baton.schedules.Attempt.Outcome;
import dev.baton.schedules.Missed;
import dev.baton.schedules.Schedule;
import dev.baton.schedules.ScheduleControl;
import dev.baton.schedules.ScheduleStatus;
import dev.baton.schedules.TestClock;
import dev.baton.schedules.Timetable;
import dev.baton.session.SessionManager;
import dev.baton.testkit.LocalZooKeeper;
import dev.baton.testkit.ZooKeeperExtension;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** What version 1 of a schedule's formats stored must stay readable. {@link FixtureWriter} made the fixture. */
@ExtendWith(ZooKeeperExtension.class)
class ScheduleFormatsTest {
    static final String PATH = ROOT + "/invoices";
    static final Timetable NIGHTLY = Timetable.cron("30 2 * * *", ZoneId.of("Europe/Berlin"));

    private static Instant night(int day) {
        return Instant.parse("2027-01-0" + day + "T01:30:00Z");
    }

    @Test
    void aScheduleKeepsItsHistoryAndGoesOnWhereItWas(LocalZooKeeper zooKeeper) throws Exception {
        try (SessionManager older =
                        SessionManager.builder(zooKeeper.connectString()).build();
                SessionManager session =
                        SessionManager.builder(zooKeeper.connectString()).build()) {
            older.awaitConnected(WAIT);
            StoredNode.load(Path.of("src/test/resources/formats/schedules-v1.txt"), older.curator());
            ScheduleControl control = Schedule.control(session, PATH);

            ScheduleStatus status = control.status(WAIT);
            assertThat(status)
                    .extracting(
                            ScheduleStatus::timetable,
                            ScheduleStatus::isPaused,
                            ScheduleStatus::missedSlots,
                            ScheduleStatus::nextSlot)
                    .containsExactly(NIGHTLY.id(), true, 1L, Optional.of(night(5)));
            assertThat(status.members())
                    .extracting(ScheduleStatus.Member::clientName)
                    .containsExactly(CLIENT);
            assertThat(control.history(WAIT))
                    .extracting(
                            Attempt::slot,
                            Attempt::number,
                            Attempt::outcome,
                            attempt -> attempt.error().orElse(""))
                    .containsExactly(
                            tuple(night(4), 2, Outcome.RUNNING, ""),
                            tuple(night(4), 1, Outcome.FAILED, "java.lang.IllegalStateException: pas prêt"),
                            tuple(night(3), 1, Outcome.SUCCEEDED, ""));

            List<String> runs = new CopyOnWriteArrayList<>();
            Schedule.builder(session, PATH, NIGHTLY)
                    .clock(TestClock.startingAt(night(6).plusSeconds(60)))
                    .missed(Missed.ALL)
                    .backoff(Duration.ZERO, Duration.ZERO)
                    .start(run -> runs.add(run.slot() + " #" + run.attempt()));
            control.resume(WAIT);
            older.close();
            await().atMost(WAIT)
                    .untilAsserted(() -> assertThat(runs)
                            .containsExactly(
                                    night(4) + " #3",
                                    status.triggered().orElseThrow() + " #1",
                                    night(5) + " #1",
                                    night(6) + " #1"));
        }
    }
}
