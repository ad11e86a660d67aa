package dev.baton.schedules;

import static dev.baton.schedules.Cast.DAY;
import static dev.baton.schedules.Cast.NIGHTLY;
import static dev.baton.schedules.Cast.NOON;
import static dev.baton.schedules.Cast.WAIT;
import static dev.baton.schedules.Cast.eventually;
import static dev.baton.schedules.Cast.night;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.schedules.Cast.Member;
import dev.baton.testkit.SeenRequest;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class MissedSlotsTest extends OnOneServer {
    private static final Timetable SECONDLY = Timetable.cron("* * * * * *", ZoneOffset.UTC);

    private void stopEverythingFor(Duration time, Timetable timetable) throws InterruptedException {
        cast.member("first")
                .start(timetable, options -> options.missed(Missed.SKIP))
                .schedule
                .close();
        cast.clock.advance(time);
        cast.runs.clear();
    }

    @Test
    void newScheduleHasMissedNothing() throws Exception {
        cast.member("a").start(options -> options.missed(Missed.ALL));

        cast.staysAt(0);
        assertThat(cast.status().nextSlot()).contains(night(1));
    }

    @Test
    void latestRunsTheLastMissedSlotOnce() throws Exception {
        stopEverythingFor(DAY.multipliedBy(3), NIGHTLY);
        Member a = cast.member("a").start();

        assertThat(cast.ended(1).slot()).isEqualTo(night(3));
        cast.staysAt(1);
        assertThat(cast.status().missedSlots()).isEqualTo(2);
        assertThat(a.meters.get("baton.schedule.slots.missed").counter().count())
                .isEqualTo(2);
    }

    @Test
    void allRunsEachMissedSlotInOrder() throws Exception {
        stopEverythingFor(DAY.multipliedBy(3), NIGHTLY);
        cast.member("a").start(options -> options.missed(Missed.ALL));

        cast.ended(3);
        assertThat(cast.slots()).containsExactly(night(1), night(2), night(3));
        assertThat(cast.status().missedSlots()).isZero();
    }

    @Test
    void skipRunsNoMissedSlotAndCountsThemWithoutWaitingForTheNext() throws Exception {
        stopEverythingFor(DAY.multipliedBy(3), NIGHTLY);
        cast.member("a").start(options -> options.missed(Missed.SKIP));

        eventually(() -> cast.status().missedSlots() == 3);
        assertThat(cast.status().nextSlot()).contains(night(4));
        cast.clock.advance(DAY);
        assertThat(cast.run(1).slot()).isEqualTo(night(4));
    }

    @ParameterizedTest
    @CsvSource({"LATEST, 3", "ALL, 2", "SKIP, 4"})
    void slotsThatPassDuringALongRunAreMissed(Missed missed, int nextNight) throws Exception {
        CountDownLatch finish = cast.holdTasks();
        cast.member("a").start(options -> options.missed(missed));
        cast.member("b").start(options -> options.missed(missed));
        cast.clock.advance(DAY);
        cast.run(1);
        cast.clock.advance(DAY.multipliedBy(2));
        cast.staysAt(1);

        finish.countDown();
        if (missed == Missed.SKIP) {
            eventually(() -> cast.status().missedSlots() == 2);
            cast.clock.advance(DAY);
        }
        assertThat(cast.run(2).slot()).isEqualTo(night(nextNight));
    }

    @ParameterizedTest
    @EnumSource
    void afterAYearOfSecondsItGoesOnAtOnceAndCountsUpToTheCap(Missed missed) throws Exception {
        stopEverythingFor(Duration.ofDays(365), SECONDLY);
        Instant restart = cast.clock.instant();
        cast.member("a").start(SECONDLY, options -> options.missed(missed));

        Instant slot = cast.run(1).slot();
        if (missed == Missed.ALL) {
            assertThat(slot).isBefore(NOON.plus(WAIT));
        } else {
            assertThat(slot).isAfter(restart.minusSeconds(missed == Missed.SKIP ? 0 : 1));
            assertThat(cast.status().missedSlots()).isBetween(1_000L, 1_060L);
        }
    }

    @ParameterizedTest
    @CsvSource({"LATEST, 365", "ALL, 1", "SKIP, 366"})
    void slotsOfAPauseAreMissed(Missed missed, int nextNight) throws Exception {
        Member a = cast.member("a").start(options -> options.missed(missed));
        cast.control().pause(WAIT);
        a.reaches(ScheduleState.PAUSED);
        cast.clock.advance(Duration.ofDays(365));
        cast.staysAt(0);

        cast.control().resume(WAIT);
        if (missed == Missed.SKIP) {
            eventually(() -> cast.status().missedSlots() == 365);
            cast.clock.advance(DAY);
        }
        assertThat(cast.run(1).slot()).isEqualTo(night(nextNight));
    }

    @Test
    void latenessLimitPassesOverOldSlotsButNotRetries() throws Exception {
        stopEverythingFor(DAY.multipliedBy(4), NIGHTLY);
        cast.task = run -> {
            if (run.slot().equals(night(3)) && run.attempt() == 1) {
                cast.clock.advance(Duration.ofHours(5));
                throw new IOException("down");
            }
        };
        cast.member("a").start(options -> options.missed(Missed.ALL).maxLateness(Duration.ofHours(36)));

        cast.ended(3);
        assertThat(cast.slots()).containsExactly(night(3), night(3), night(4));
        assertThat(cast.status().missedSlots()).isEqualTo(2);
    }

    @Test
    void slotThatBecomesTooLateWhileItsClaimIsOnTheWayIsHandedBack() throws Exception {
        Member a = cast.member("a").start(options -> options.maxLateness(Duration.ofHours(11)));
        CompletableFuture<SeenRequest> lost = a.link.loseReplyAndCut(cast.runningWrite(SeenRequest.Kind.CREATE));
        cast.clock.advance(DAY);
        lost.get(30, SECONDS);

        cast.clock.advance(Duration.ofHours(2));
        a.link.heal();
        eventually(() -> cast.status().missedSlots() == 1);
        assertThat(cast.history()).isEmpty();
        assertThat(cast.runs).isEmpty();
    }
}
