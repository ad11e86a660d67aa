package dev.baton.schedules;

import static dev.baton.schedules.Cast.DAY;
import static dev.baton.schedules.Cast.MOMENT;
import static dev.baton.schedules.Cast.NIGHTLY;
import static dev.baton.schedules.Cast.eventually;
import static dev.baton.schedules.Cast.night;
import static dev.baton.schedules.Cast.throughout;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.schedules.Cast.Member;
import dev.baton.session.AccessDeniedException;
import dev.baton.session.EndReason;
import dev.baton.session.IncompatibleException;
import java.util.List;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.data.ACL;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OutsideEditTest extends OnOneServer {
    @ParameterizedTest
    @ValueSource(strings = {"", "/orders", "/progress", "/members"})
    void deletedNodesAreMadeAgainAndNoFinishedSlotIsRepeated(String child) throws Exception {
        Member a = cast.member("a").start(options -> options.missed(Missed.ALL));
        cast.clock.advance(DAY);
        cast.ended(1);

        cast.delete(child);
        eventually(() -> cast.operator().checkExists().forPath(cast.path + "/orders") != null
                && cast.operator().checkExists().forPath(cast.path + "/progress") != null
                && cast.status().members().size() == 1);
        cast.staysAt(1);
        cast.clock.advance(DAY);
        assertThat(cast.run(2).slot()).isEqualTo(night(2));
        assertThat(a.schedule.failure()).isEmpty();
    }

    @Test
    void aClaimOnADeletedRecordDoesNotApplyToANewOneOfTheSameVersion() throws Exception {
        Member a = cast.member("a").start();
        cast.clock.advance(DAY);
        cast.ended(1);
        a.reaches(ScheduleState.WAITING);
        a.link.blackhole();
        cast.clock.advance(DAY);
        cast.staysAt(1);

        cast.delete("/progress");
        Member b = cast.member("b").start();
        cast.clock.advance(DAY);
        assertThat(cast.ended(1).slot()).isEqualTo(night(3));
        b.schedule.close();
        a.link.heal();

        cast.clock.advance(DAY);
        cast.run(3);
        assertThat(cast.slots()).containsExactly(night(1), night(3), night(4));
    }

    @Test
    void deletingTheRunningNodeInterruptsTheTaskAndTheSlotIsRetried() throws Exception {
        cast.holdTasks();
        cast.member("a").start();
        cast.clock.advance(DAY);
        Run run = cast.run(1).run();

        cast.delete("/running");
        assertThat(run.whenEnded().toCompletableFuture().get(30, SECONDS)).isEqualTo(EndReason.NODE_DELETED);
        assertThat(cast.run(2).attempt()).isEqualTo(2);
    }

    @Test
    void persistentRunningNodeIsReportedUntilItIsDeleted() throws Exception {
        Member a = cast.member("a").start();
        cast.operator().create().forPath(cast.path + "/running");
        cast.clock.advance(DAY);

        a.reaches(ScheduleState.FAILED);
        assertThat(a.schedule.failure().orElseThrow())
                .isInstanceOf(IncompatibleException.class)
                .hasMessageContaining("not ephemeral");
        cast.delete("/running");
        assertThat(cast.ended(1).number()).isEqualTo(1);
        a.reaches(ScheduleState.WAITING);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "baton-progress/2\nanything", "baton-progress/1\npassed=soon\n"})
    void recordThatCannotBeReadIsLeftAloneAndReported(String record) throws Exception {
        Member a = cast.member("a").start();
        byte[] good = cast.operator().getData().forPath(cast.path + "/progress");
        cast.operator().setData().forPath(cast.path + "/progress", record.getBytes(UTF_8));
        a.reaches(ScheduleState.FAILED);
        cast.clock.advance(DAY);

        cast.staysAt(0);
        assertThat(a.schedule.failure().orElseThrow()).isInstanceOf(IncompatibleException.class);
        assertThat(a.meters.get("baton.schedule.failed").gauge().value()).isEqualTo(1);
        assertThatThrownBy(cast::status).isInstanceOf(IncompatibleException.class);
        cast.operator().setData().forPath(cast.path + "/progress", good);
        assertThat(cast.run(1).slot()).isEqualTo(night(1));
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "/progress", "/members"})
    void missingRightIsReportedWithNoHotLoopAndHeals(String child) throws Exception {
        Member first = cast.member("first").start();
        first.schedule.close();
        int readAndAdmin = ZooDefs.Perms.READ | ZooDefs.Perms.ADMIN;
        cast.operator()
                .setACL()
                .withACL(List.of(new ACL(readAndAdmin, ZooDefs.Ids.ANYONE_ID_UNSAFE)))
                .forPath(cast.path + child);
        cast.clock.advance(DAY);

        Member a = cast.member("a")
                .startInRealTime(NIGHTLY, options -> options.clock(cast.clock))
                .reaches(ScheduleState.FAILED);
        assertThat(a.schedule.failure().orElseThrow()).isInstanceOf(AccessDeniedException.class);
        a.link.resetCounts();
        throughout(MOMENT, () -> a.requestsButHeartbeats().size() < 20);
        cast.operator().setACL().withACL(ZooDefs.Ids.OPEN_ACL_UNSAFE).forPath(cast.path + child);
        assertThat(cast.run(1).attempt()).isEqualTo(1);
    }
}
