package dev.baton.schedules;

import static dev.baton.schedules.Cast.DAY;
import static dev.baton.schedules.Cast.MOMENT;
import static dev.baton.schedules.Cast.NIGHTLY;
import static dev.baton.schedules.Cast.SHORT_SESSION;
import static dev.baton.schedules.Cast.WAIT;
import static dev.baton.schedules.Cast.eventually;
import static dev.baton.schedules.Cast.night;
import static dev.baton.schedules.Cast.throughout;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.schedules.Attempt.Outcome;
import dev.baton.schedules.Cast.Member;
import dev.baton.session.ClosedException;
import dev.baton.session.InvalidInputException;
import dev.baton.session.SessionManager;
import dev.baton.session.Writes;
import dev.baton.testkit.ChildJvm;
import dev.baton.testkit.LocalZooKeeper;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;

class ScheduleTest extends OnOneServer {
    @Test
    void membersThatStartAtDifferentTimesRunEachSlotOnceAndNeverEarly() throws Exception {
        List<Instant> early = new CopyOnWriteArrayList<>();
        cast.task = run -> {
            if (Instant.now().isBefore(run.slot())) {
                early.add(run.slot());
            }
        };
        for (int i = 1; i <= 3; i++) {
            cast.member("m" + i)
                    .startInRealTime(Timetable.every(Duration.ofMillis(200)), options -> options.missed(Missed.ALL));
            cast.run(3 * i);
        }

        List<Instant> slots = cast.slots();
        assertThat(slots.get(0).toEpochMilli() % 200).isZero();
        for (int i = 1; i < slots.size(); i++) {
            assertThat(slots.get(i)).isEqualTo(slots.get(i - 1).plusMillis(200));
        }
        assertThat(early).isEmpty();
    }

    @Test
    void runIsAGrantWhoseTokenIsTheZxidOfItsNode() throws Exception {
        CountDownLatch finish = cast.holdTasks();
        Member a = cast.member("a").start();
        cast.clock.advance(DAY);

        Run run = cast.run(1).run();
        assertThat(run.slot()).isEqualTo(night(1));
        assertThat(run.attempt()).isEqualTo(1);
        assertThat(run.token())
                .isEqualTo(cast.operator()
                        .checkExists()
                        .forPath(cast.path + "/running")
                        .getCzxid());
        run.write(Writes.transaction().create(cast.path + "-proof", new byte[0]), WAIT);
        a.reaches(ScheduleState.RUNNING);

        finish.countDown();
        assertThat(cast.ended(1).outcome()).isEqualTo(Outcome.SUCCEEDED);
        assertThat(run.isValid()).isFalse();
        a.reaches(ScheduleState.WAITING);
    }

    @Test
    void slotThatFailsIsRetriedAheadOfLaterSlotsAndThenGivenUp() throws Exception {
        cast.task = run -> {
            if (run.slot().equals(night(1))) {
                cast.clock.advance(run.attempt() == 1 ? DAY : Duration.ZERO);
                throw new AssertionError("no\tmail\nserver");
            }
        };
        Member a = cast.member("a").start();
        cast.clock.advance(DAY);

        assertThat(cast.ended(4).outcome()).isEqualTo(Outcome.SUCCEEDED);
        assertThat(cast.slots()).containsExactly(night(1), night(1), night(1), night(2));
        assertThat(cast.runs).extracting(Cast.Began::attempt).containsExactly(1, 2, 3, 1);
        assertThat(cast.history()).extracting(Attempt::isFinal).containsExactly(true, true, false, false);
        assertThat(cast.ended(3).error()).contains("java.lang.AssertionError: no mail server");
        eventually(() -> a.meters.get("baton.schedule.duration").timer().count() == 4);
        assertThat(a.meters
                        .get("baton.schedule.attempts")
                        .tag("outcome", "failed")
                        .counter()
                        .count())
                .isEqualTo(3);
        assertThat(a.meters.get("baton.schedule.slots.failed").counter().count())
                .isEqualTo(1);
        assertThat(a.meters.get("baton.schedule.lateness").timer().count()).isEqualTo(2);
    }

    @Test
    void retryWaitsForItsBackoffEvenAcrossARestart() throws Exception {
        cast.task = run -> {
            throw new IOException("down");
        };
        Member a = cast.member("a").start(options -> options.backoff(Duration.ofHours(2), DAY));
        cast.clock.advance(DAY);
        Attempt first = cast.ended(1);
        a.schedule.close();
        cast.member("b").start(options -> options.maxAttempts(2));

        assertThat(cast.status().nextRetry().orElseThrow())
                .isAfterOrEqualTo(first.startedAt().plusSeconds(3600));
        cast.staysAt(1);
        cast.clock.advance(Duration.ofHours(2));
        assertThat(cast.run(2).attempt()).isEqualTo(2);
    }

    @Test
    void exceptionThatCannotDescribeItselfOrIsHugeIsRecorded() throws Exception {
        cast.task = run -> {
            throw new IllegalStateException() {
                private static final long serialVersionUID = 1L;

                @Override
                public String getMessage() {
                    if (run.attempt() == 1) {
                        throw new UnsupportedOperationException();
                    }
                    return "\u001b".repeat(2_000);
                }
            };
        };
        cast.member("a").start(options -> options.maxAttempts(2));
        cast.clock.advance(DAY);

        assertThat(cast.ended(1).error().orElseThrow()).startsWith(ScheduleTest.class.getName());
        assertThat(cast.ended(2).error().orElseThrow())
                .hasSizeLessThan(210)
                .doesNotContain("\u001b")
                .endsWith("...");
    }

    @Test
    void timeLimitEndsTheRunAndCountsAnAttemptEvenIfTheTaskThenReturns() throws Exception {
        cast.task = run -> {
            while (run.attempt() == 1 && run.isValid()) {
                LockSupport.parkNanos(1_000_000);
            }
        };
        cast.member("a").start(options -> options.timeLimit(Duration.ofSeconds(1)));
        cast.clock.advance(DAY);

        assertThat(cast.ended(1).outcome()).isEqualTo(Outcome.TIMED_OUT);
        assertThat(cast.ended(1).error()).contains("It took longer than 1 s");
        assertThat(cast.ended(2).slot()).isEqualTo(night(1));
    }

    @Test
    void taskThatIsSlowToStopKeepsOtherMembersWaiting() throws Exception {
        CompletableFuture<Void> cleanedUp = new CompletableFuture<>();
        cast.task = run -> cleanedUp.join();
        cast.member("a").start(options -> options.timeLimit(Duration.ofMillis(50)));
        cast.clock.advance(DAY);
        cast.run(1).run().whenEnded().toCompletableFuture().get(30, SECONDS);
        cast.member("b").start();

        cast.staysAt(1);
        cleanedUp.complete(null);
        assertThat(cast.run(2).attempt()).isEqualTo(2);
    }

    @Test
    void closeLetsTheTaskFinishSoThatNothingIsRepeated() throws Exception {
        CountDownLatch finish = cast.holdTasks();
        Member a = cast.member("a", session -> session.sessionTimeout(SHORT_SESSION))
                .start();
        cast.clock.advance(DAY);
        Run run = cast.run(1).run();
        cast.member("b").start();

        CompletableFuture<Void> closed =
                CompletableFuture.runAsync(a.schedule::close, task -> new Thread(task).start());
        // Longer than the lease, which must be kept up although the member's node has gone.
        throughout(SHORT_SESSION.plus(MOMENT), () -> run.isValid() && !closed.isDone());
        finish.countDown();
        closed.get(30, SECONDS);
        a.link.cut();

        assertThat(cast.history()).extracting(Attempt::outcome).containsExactly(Outcome.SUCCEEDED);
        cast.staysAt(1);
    }

    @Test
    void closeInterruptsTheTaskAfterItsTimeoutAndAnotherMemberRetries() throws Exception {
        cast.holdTasks();
        Member a = cast.member("a").start(options -> options.closeTimeout(Duration.ofMillis(100)));
        cast.clock.advance(DAY);
        cast.run(1);
        cast.task = run -> {};
        cast.member("b").start();

        a.schedule.close();
        assertThat(cast.ended(1).error()).contains("Its member was closed");
        assertThat(cast.run(2))
                .extracting(Cast.Began::member, Cast.Began::attempt)
                .containsExactly("b", 2);
    }

    @Test
    void closingTheManagerInterruptsTheTaskAndRecordsThat() throws Exception {
        cast.holdTasks();
        Member a = cast.member("a").start();
        cast.clock.advance(DAY);
        cast.run(1);

        a.session.close();
        assertThat(cast.ended(1).error().orElseThrow()).contains("session has ended");
        a.reaches(ScheduleState.CLOSED);
        assertThatThrownBy(() -> a.schedule.awaitJoined(WAIT)).isInstanceOf(ClosedException.class);
    }

    @Test
    void taskMayCloseItsOwnSchedule() throws Exception {
        Member a = cast.member("a").start(options -> options.closeTimeout(DAY));
        cast.task = run -> a.schedule.close();
        cast.clock.advance(DAY);

        assertThat(cast.ended(1).outcome()).isEqualTo(Outcome.SUCCEEDED);
        a.schedule.closeAsync().toCompletableFuture().get(30, SECONDS);
        assertThat(cast.status().members()).isEmpty();
    }

    @Test
    void shutdownHookDoesNotWaitForATaskThatCalledExit(LocalZooKeeper zooKeeper) throws Exception {
        try (ChildJvm child = ChildJvm.start(ExitingTask.class, zooKeeper.connectString(), cast.path)) {
            assertThat(child.awaitExit(Duration.ofMinutes(2))).isEqualTo(7);
        }
    }

    static final class ExitingTask {
        public static void main(String[] args) throws Exception {
            CountDownLatch hooked = new CountDownLatch(1);
            Schedule schedule = Schedule.builder(
                            SessionManager.builder(args[0]).build(), args[1], Timetable.every(MOMENT))
                    .closeTimeout(DAY)
                    .start(run -> {
                        hooked.await();
                        System.exit(7);
                    });
            Runtime.getRuntime().addShutdownHook(new Thread(schedule::close));
            hooked.countDown();
            System.in.read();
        }
    }

    @Test
    void restartRepeatsNothing() throws Exception {
        Member a = cast.member("a").start();
        cast.clock.advance(DAY);
        cast.ended(1);
        a.link.expireSession();
        a.schedule.close();

        cast.member("a").start(options -> options.missed(Missed.ALL));
        cast.staysAt(1);
    }

    @Test
    void gaugesShowTheLastSuccessOnAnyMemberAndHowLongOneIsOverdue() throws Exception {
        Member a = cast.member("a").start(options -> options.maxAttempts(1));
        Member b = cast.member("b").start(options -> options.maxAttempts(1));
        cast.clock.advance(DAY);
        cast.ended(1);
        double success = cast.status().lastSuccess().orElseThrow().toEpochMilli() / 1e3;
        eventually(() -> gauge(a, "last.success") == success && gauge(b, "last.success") == success);
        assertThat(gauge(b, "overdue")).isZero();

        cast.task = run -> {
            throw new IOException("down");
        };
        cast.clock.advance(DAY);
        cast.ended(2);
        assertThat(gauge(b, "overdue")).isBetween(10 * 3600.0, 11 * 3600.0);
        cast.control().pause(WAIT);
        eventually(() -> gauge(b, "paused") == 1 && gauge(b, "overdue") == 0);
    }

    private static double gauge(Member member, String name) {
        return member.meters.get("baton.schedule." + name).gauge().value();
    }

    @Test
    void usersTimetableRunsOffTheSessionsThreadsAndItsFailureIsReported() throws Exception {
        AtomicBoolean broken = new AtomicBoolean(true);
        Set<String> threads = ConcurrentHashMap.newKeySet();
        Timetable once = new Timetable() {
            @Override
            public Optional<Instant> next(Instant after) {
                threads.add(Thread.currentThread().getName());
                return broken.get()
                        ? Optional.of(after)
                        : Optional.of(night(1).minusNanos(1)).filter(after::isBefore);
            }

            @Override
            public String id() {
                return "once";
            }
        };
        Member a = cast.member("a").startInRealTime(once, options -> options.clock(cast.clock));

        assertThatThrownBy(a::ready).isInstanceOf(InvalidInputException.class).hasMessageContaining("\"once\" failed");
        assertThat(a.schedule.state()).isEqualTo(ScheduleState.FAILED);
        broken.set(false);
        a.reaches(ScheduleState.WAITING);
        cast.clock.advance(DAY.multipliedBy(3));
        assertThat(cast.ended(1).slot()).isEqualTo(night(1));
        assertThat(cast.status().nextSlot()).isEmpty();
        assertThat(threads).allMatch(name -> name.startsWith("baton-callback"));
    }

    @Test
    void badOptionsAreRefusedAtOnce() {
        SessionManager session = cast.member("a").session;
        Schedule.Builder builder = Schedule.builder(session, cast.path, NIGHTLY);
        List<Runnable> calls = List.of(
                () -> Schedule.builder(session, "nightly", NIGHTLY),
                () -> Schedule.control(session, "/"),
                () -> builder.maxAttempts(0),
                () -> builder.backoff(DAY, MOMENT),
                () -> builder.timeLimit(Duration.ZERO),
                () -> builder.maxLateness(Duration.ofMillis(99)),
                () -> builder.closeTimeout(DAY.negated()),
                () -> cast.clock.advance(DAY.negated()));

        assertThat(calls).allSatisfy(call -> assertThatThrownBy(call::run).isInstanceOf(InvalidInputException.class));
    }
}
