package dev.baton.schedules;

import static dev.baton.schedules.Cast.DAY;
import static dev.baton.schedules.Cast.NIGHTLY;
import static dev.baton.schedules.Cast.WAIT;
import static dev.baton.schedules.Cast.eventually;
import static dev.baton.schedules.Cast.night;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.schedules.Cast.Member;
import dev.baton.session.Writes;
import dev.baton.testkit.SeenRequest;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;

class ChangedTimetableTest extends OnOneServer {
    private static final Timetable AN_HOUR_LATER = Timetable.cron("0 3 * * *", ZoneOffset.UTC);

    private Member start(String name, Timetable timetable) throws InterruptedException {
        return cast.member(name).start(timetable, options -> options.missed(Missed.ALL));
    }

    @Test
    void movingTheHourAtNoonRepeatsNothingAndNeitherDoesRollingBack() throws Exception {
        Member old = start("old", NIGHTLY);
        cast.clock.advance(DAY);
        cast.ended(1);

        Member fresh = start("new", AN_HOUR_LATER);
        old.reaches(ScheduleState.SUPERSEDED);
        cast.staysAt(1);
        assertThat(cast.status().nextSlot()).contains(night(2).plusSeconds(3600));
        cast.clock.advance(DAY);
        assertThat(cast.ended(2).member()).isEqualTo("new");

        start("rolled back", NIGHTLY);
        fresh.reaches(ScheduleState.SUPERSEDED);
        old.reaches(ScheduleState.WAITING);
        cast.staysAt(2);
        cast.clock.advance(DAY);
        cast.ended(3);
        assertThat(cast.slots()).containsExactly(night(1), night(2).plusSeconds(3600), night(3));
    }

    @Test
    void denserTimetableCountsFromWhenItWasStored() throws Exception {
        start("old", NIGHTLY);
        cast.clock.advance(Duration.ofHours(6));

        start("new", Timetable.every(Duration.ofMinutes(5)));
        cast.staysAt(0);
        cast.clock.advance(Duration.ofMinutes(5));
        assertThat(cast.run(1).slot()).isEqualTo(Instant.parse("2027-01-01T18:05:00Z"));
    }

    @Test
    void oldMemberDoesNotStoreItsTimetableAgainOnANewSession() throws Exception {
        Member old = start("old", NIGHTLY);
        start("new", AN_HOUR_LATER);
        old.reaches(ScheduleState.SUPERSEDED);
        int version =
                cast.operator().checkExists().forPath(cast.path + "/orders").getVersion();

        old.link.expireSession();
        old.reaches(ScheduleState.DISCONNECTED).reaches(ScheduleState.SUPERSEDED);
        assertThat(cast.operator().checkExists().forPath(cast.path + "/orders").getVersion())
                .isEqualTo(version);
        assertThat(cast.status().members())
                .extracting(ScheduleStatus.Member::timetable)
                .containsExactly(AN_HOUR_LATER.id(), NIGHTLY.id());
    }

    @Test
    void oldTimetableStandsInWhileNoLiveMemberHasTheNewOne() throws Exception {
        Member old = start("old", NIGHTLY);
        Member fresh = start("new", AN_HOUR_LATER);
        old.reaches(ScheduleState.SUPERSEDED);

        fresh.link.cut();
        fresh.link.expireSession();
        old.reaches(ScheduleState.WAITING);
        assertThat(cast.status().timetable()).isEqualTo(NIGHTLY.id());

        fresh.link.heal();
        old.reaches(ScheduleState.SUPERSEDED);
        assertThat(cast.status().timetable()).isEqualTo(AN_HOUR_LATER.id());
    }

    @Test
    void changeLeavesARunAPauseAndARetryAlone() throws Exception {
        CountDownLatch finish = new CountDownLatch(1);
        cast.task = run -> {
            finish.await();
            run.write(Writes.transaction().create(cast.path + "-" + run.attempt(), new byte[0]), WAIT);
            throw new IOException("after the write");
        };
        start("old", NIGHTLY);
        cast.clock.advance(DAY);
        cast.run(1);
        cast.control().pause(WAIT);

        start("new", AN_HOUR_LATER).reaches(ScheduleState.PAUSED);
        finish.countDown();
        assertThat(cast.ended(1).error().orElseThrow()).contains("after the write");
        cast.staysAt(1);
        cast.control().resume(WAIT);
        assertThat(cast.run(2)).extracting(Cast.Began::member, Cast.Began::slot).containsExactly("new", night(1));
    }

    @Test
    void memberThatHasNotHeardOfTheChangeCannotClaimAnOldSlot() throws Exception {
        Member old = start("old", NIGHTLY);
        old.link.holdReplies();
        start("new", AN_HOUR_LATER);
        old.link.resetCounts();

        cast.clock.advance(Duration.ofMinutes(14 * 60 + 30));
        eventually(() -> old.link.requests().stream().anyMatch(cast.runningWrite(SeenRequest.Kind.CREATE)));
        old.link.heal();
        old.reaches(ScheduleState.SUPERSEDED);
        assertThat(cast.history()).isEmpty();
    }
}
