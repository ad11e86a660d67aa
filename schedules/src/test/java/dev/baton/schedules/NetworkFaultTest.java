package dev.baton.schedules;

import static dev.baton.schedules.Cast.DAY;
import static dev.baton.schedules.Cast.SHORT_SESSION;
import static dev.baton.schedules.Cast.WAIT;
import static dev.baton.schedules.Cast.eventually;
import static dev.baton.schedules.Cast.night;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.schedules.Attempt.Outcome;
import dev.baton.schedules.Cast.Member;
import dev.baton.session.EndReason;
import dev.baton.session.SessionState;
import dev.baton.session.Writes;
import dev.baton.testkit.LocalZooKeeper;
import dev.baton.testkit.SeenRequest;
import dev.baton.testkit.internal.GhostSession;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NetworkFaultTest extends OnOneServer {
    @Test
    void blipKeepsTheRun() throws Exception {
        CountDownLatch finish = cast.holdTasks();
        Member a = cast.member("a").start();
        cast.clock.advance(DAY);
        Run run = cast.run(1).run();
        cast.member("b").start();

        a.link.blip(Duration.ofMillis(300));
        eventually(() -> a.session.state() == SessionState.SUSPENDED);
        assertThat(run.isValid()).isTrue();
        finish.countDown();
        assertThat(cast.ended(1).outcome()).isEqualTo(Outcome.SUCCEEDED);
        cast.staysAt(1);
    }

    @Test
    void blackholedRunnerIsInterruptedBeforeItsSuccessorStarts() throws Exception {
        cast.holdTasks();
        Member a = cast.member("a", session -> session.sessionTimeout(SHORT_SESSION))
                .start();
        cast.clock.advance(DAY);
        Run first = cast.run(1).run();
        cast.task = run -> {};
        cast.member("b").start();

        a.link.blackhole();
        assertThat(cast.run(2))
                .extracting(Cast.Began::member, Cast.Began::slot, Cast.Began::attempt)
                .containsExactly("b", night(1), 2);
        assertThat(first.whenEnded().toCompletableFuture().get(30, SECONDS)).isEqualTo(EndReason.LEASE_LAPSED);
        a.reaches(ScheduleState.DISCONNECTED);
        assertThat(cast.ended(1).outcome()).isEqualTo(Outcome.LOST);

        a.link.heal();
        a.reaches(ScheduleState.WAITING);
        assertThat(cast.runs).hasSize(2);
    }

    @Test
    void secondDeathDuringATakeOverBlocksNothing() throws Exception {
        cast.holdTasks();
        cast.member("first").start().schedule.close();
        cast.clock.advance(DAY);
        for (int attempt = 1; attempt <= 3; attempt++) {
            Member doomed = cast.member("doomed", session -> session.sessionTimeout(SHORT_SESSION))
                    .start();
            assertThat(cast.run(attempt).attempt()).isEqualTo(attempt);
            doomed.link.blackhole();
            eventually(() -> cast.status().current().isEmpty());
        }
        assertThat(cast.status().last().orElseThrow().outcome()).isEqualTo(Outcome.LOST);

        Member b = cast.member("b").start();
        cast.clock.advance(DAY);
        assertThat(cast.run(4))
                .extracting(Cast.Began::slot, Cast.Began::attempt)
                .containsExactly(night(2), 1);
        assertThat(b.meters.get("baton.schedule.slots.failed").counter().count())
                .isEqualTo(1);
    }

    @Test
    void atMostOnceHoldsEvenIfTheSurvivorAllowsMoreAttempts() throws Exception {
        cast.holdTasks();
        Member a = cast.member("a", session -> session.sessionTimeout(SHORT_SESSION))
                .start(options -> options.maxAttempts(1));
        cast.clock.advance(DAY);
        cast.run(1);
        cast.member("b").start();

        a.link.blackhole();
        assertThat(cast.ended(1).isFinal()).isTrue();
        cast.staysAt(1);
    }

    @Test
    void deadMemberWhoseTurnIsFirstCostsNoSlotEvenWithSkip() throws Exception {
        Member a = cast.member("a").start(options -> options.missed(Missed.SKIP));
        cast.clock.advance(DAY);
        cast.ended(1);
        cast.member("b").start(options -> options.missed(Missed.SKIP));

        a.link.blackhole();
        cast.clock.advance(DAY);
        assertThat(cast.run(2)).extracting(Cast.Began::member, Cast.Began::slot).containsExactly("b", night(2));
        assertThat(cast.status().members()).hasSize(2);
    }

    @ParameterizedTest
    @CsvSource({"CREATE, true", "CREATE, false", "DELETE, true", "DELETE, false"})
    void lostClaimOrRecordCostsNoAttempt(SeenRequest.Kind kind, boolean reachesServer) throws Exception {
        Member a = cast.member("a").start();
        CompletableFuture<SeenRequest> lost =
                reachesServer ? a.link.loseReply(cast.runningWrite(kind)) : a.link.loseRequest(cast.runningWrite(kind));
        cast.clock.advance(DAY);
        lost.get(30, SECONDS);
        cast.ended(1);
        cast.clock.advance(DAY);

        cast.ended(2);
        assertThat(cast.slots()).containsExactly(night(1), night(2));
        assertThat(cast.history()).extracting(Attempt::outcome).containsOnly(Outcome.SUCCEEDED);
    }

    @Test
    void recordThatIsRepeatedAfterALostReplySparesTheNextRun() throws Exception {
        Member a = cast.member("a").start();
        CompletableFuture<SeenRequest> lost = a.link.loseReplyAndCut(cast.runningWrite(SeenRequest.Kind.DELETE));
        cast.clock.advance(DAY);
        lost.get(30, SECONDS);
        cast.holdTasks();
        cast.member("b").start();
        cast.clock.advance(DAY);
        Run next = cast.run(2).run();

        a.link.heal();
        a.reaches(ScheduleState.WAITING);
        next.write(Writes.transaction().create(cast.path + "-proof", new byte[0]), WAIT);
    }

    @Test
    void claimThatWinsUnheardAsItsMemberClosesIsHandedBack() throws Exception {
        Member a = cast.member("a").start(options -> options.maxAttempts(1));
        CompletableFuture<SeenRequest> lost = a.link.loseReplyAndCut(cast.runningWrite(SeenRequest.Kind.CREATE));
        cast.clock.advance(DAY);
        lost.get(30, SECONDS);
        cast.member("b").start(options -> options.maxAttempts(1));

        a.schedule.closeAsync();
        a.link.heal();
        assertThat(cast.run(1))
                .extracting(Cast.Began::member, Cast.Began::attempt)
                .containsExactly("b", 1);
    }

    @Test
    void memberWhoseStoreOfItsTimetableIsUnansweredGoesOn() throws Exception {
        Member a = cast.member("a");
        CompletableFuture<SeenRequest> lost =
                a.link.loseReply(request -> request.isWrite() && request.paths().contains(cast.path + "/orders"));
        a.start();
        assertThat(lost).isDone();

        cast.clock.advance(DAY);
        assertThat(cast.run(1).slot()).isEqualTo(night(1));
    }

    @Test
    void scheduleGoesOnAfterTheServersLoseTheirDataAndRepeatsNothing() throws Exception {
        try (LocalZooKeeper own = LocalZooKeeper.start();
                Cast wiped = new Cast(own)) {
            Member a = wiped.member("a", session -> session.sessionTimeout(SHORT_SESSION))
                    .start(options -> options.missed(Missed.ALL));
            wiped.clock.advance(DAY);
            wiped.run(1);
            a.reaches(ScheduleState.WAITING);

            // Tokens start again too.
            wiped.runs.clear();
            own.wipe();
            eventually(() -> Schedule.existsAt(a.session, wiped.path, WAIT));
            wiped.clock.advance(DAY);
            assertThat(wiped.run(1).slot()).isEqualTo(night(2));
        }
    }

    @Test
    void runnerOnAGhostSessionWaitsForItsOldNode(LocalZooKeeper zooKeeper) throws Exception {
        cast.holdTasks();
        Member a = cast.member("a").start();
        cast.clock.advance(DAY);
        cast.run(1);
        long ghost = a.link.sessionId();

        GhostSession.leaveBehind(a.session.curator());
        eventually(() -> cast.status().members().size() == 2);
        cast.staysAt(1);
        zooKeeper.expire(ghost);
        assertThat(cast.run(2).attempt()).isEqualTo(2);
    }
}
