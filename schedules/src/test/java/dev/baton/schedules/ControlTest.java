package dev.baton.schedules;

import static dev.baton.schedules.Cast.DAY;
import static dev.baton.schedules.Cast.NOON;
import static dev.baton.schedules.Cast.WAIT;
import static dev.baton.schedules.Cast.eventually;
import static dev.baton.schedules.Cast.night;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.schedules.Cast.Member;
import dev.baton.session.InvalidInputException;
import dev.baton.session.WriteConflictException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

class ControlTest extends OnOneServer {
    @Test
    void statusShowsTheNextAndTheCurrentRun() throws Exception {
        CountDownLatch finish = cast.holdTasks();
        Member a = cast.member("a").start();
        assertThat(Schedule.existsAt(a.session, cast.path, WAIT)).isTrue();
        cast.clock.advance(DAY);
        cast.run(1);

        ScheduleStatus running = cast.status();
        assertThat(running.timetable()).isEqualTo("cron 0 2 * * * UTC");
        assertThat(running.since()).isBetween(NOON, NOON.plus(WAIT));
        assertThat(running.nextSlot()).contains(night(2));
        assertThat(running.current().orElseThrow())
                .extracting(Attempt::slot, Attempt::member)
                .containsExactly(night(1), "a");
        assertThat(running.last()).isEmpty();
        assertThat(running.members())
                .extracting(ScheduleStatus.Member::clientName)
                .containsExactly("a");

        cast.clock.advance(Duration.ofMinutes(7));
        finish.countDown();
        assertThat(cast.ended(1).duration().toMinutes()).isEqualTo(7);
        assertThat(cast.status().current()).isEmpty();
    }

    @Test
    void historyKeepsTheLastTwentyAttempts() throws Exception {
        cast.member("a").start(options -> options.missed(Missed.ALL));
        cast.clock.advance(DAY.multipliedBy(25));
        cast.run(25);

        assertThat(cast.history())
                .hasSize(20)
                .extracting(Attempt::slot)
                .startsWith(night(25))
                .endsWith(night(6));
    }

    @Test
    void triggerRunsOnceAtOnceAndUsesUpNoSlot() throws Exception {
        cast.member("a")
                .startInRealTime(Timetable.every(Duration.ofDays(36_500)), options -> options)
                .ready();
        Optional<Instant> next = cast.status().nextSlot();

        Instant slot = cast.control().trigger(WAIT);
        assertThat(cast.ended(1))
                .extracting(Attempt::slot, Attempt::isTriggered)
                .containsExactly(slot, true);
        assertThat(slot.toEpochMilli())
                .isOdd()
                .isBetween(System.currentTimeMillis() - 60_000, System.currentTimeMillis() + 1);
        cast.staysAt(1);
        assertThat(cast.status().nextSlot()).isEqualTo(next);
    }

    @Test
    void triggersDuringARunBecomeOneRunAfterIt() throws Exception {
        CountDownLatch finish = cast.holdTasks();
        cast.member("a").start();
        Instant first = cast.control().trigger(WAIT);
        cast.run(1);

        Instant second = cast.control().trigger(WAIT);
        assertThat(cast.control().trigger(WAIT)).isEqualTo(second).isAfter(first);
        assertThat(cast.status().triggered()).contains(second);
        finish.countDown();
        cast.ended(2);
        cast.staysAt(2);
        assertThat(cast.slots()).containsExactly(first, second);
    }

    @Test
    void pauseOutlastsItsMembersAndLetsOnlyATriggeredRunAndItsRetriesStart() throws Exception {
        cast.member("a").start().schedule.close();
        cast.control().pause(WAIT);
        cast.control().pause(WAIT);
        cast.clock.advance(DAY);
        cast.task = run -> assertThat(run.attempt()).isEqualTo(2);
        Instant slot = cast.control().trigger(WAIT);

        cast.member("b").start();
        cast.ended(2);
        cast.staysAt(2);
        assertThat(cast.slots()).containsExactly(slot, slot);
        assertThat(cast.status().isPaused()).isTrue();
    }

    @Test
    void deleteIsRefusedWhileThereIsAMemberOrARunAndThenLeavesNothing() throws Exception {
        CountDownLatch finish = cast.holdTasks();
        Member a = cast.member("a").start();
        cast.clock.advance(DAY);
        cast.run(1);
        assertThatThrownBy(() -> cast.control().delete(WAIT))
                .isInstanceOf(WriteConflictException.class)
                .hasMessageContaining("\"a\" is a member");

        CompletableFuture<Void> closed = a.schedule.closeAsync().toCompletableFuture();
        eventually(() -> cast.status().members().isEmpty());
        assertThatThrownBy(() -> cast.control().delete(WAIT)).isInstanceOf(WriteConflictException.class);
        finish.countDown();
        closed.get(30, SECONDS);
        cast.control().delete(WAIT);

        assertThat(cast.operator().checkExists().forPath(cast.path)).isNull();
        cast.clock.advance(DAY);
        cast.member("b").start();
        cast.staysAt(1);
    }

    @Test
    void deleteWorksOnceTheMembersFolderIsReapedAndSparesWhatIsNotTheSchedules() throws Exception {
        cast.member("a").start().schedule.close();
        cast.delete("/members");
        cast.operator().create().forPath(cast.path + "/notes");

        cast.control().delete(WAIT);
        assertThat(cast.operator().getChildren().forPath(cast.path)).containsExactly("notes");
    }

    @Test
    void mistypedPathIsRefusedAndCreatesNothing() throws Exception {
        ScheduleControl control = cast.control();
        List<ThrowingCallable> calls = List.of(
                () -> control.status(WAIT),
                () -> control.history(WAIT),
                () -> control.trigger(WAIT),
                () -> control.pause(WAIT),
                () -> control.resume(WAIT));

        assertThat(calls)
                .allSatisfy(call -> assertThatThrownBy(call)
                        .isInstanceOf(InvalidInputException.class)
                        .hasMessageContaining("No schedule"));
        control.delete(WAIT);
        assertThat(cast.operator().checkExists().forPath(cast.path)).isNull();
    }

    @Test
    void deleteNamesANodeThatIsInItsWay() throws Exception {
        cast.member("a").start().schedule.close();
        cast.operator().create().forPath(cast.path + "/orders/note");

        assertThatThrownBy(() -> cast.control().delete(WAIT))
                .isInstanceOf(WriteConflictException.class)
                .hasMessageContaining("/orders/note");
    }

    @Test
    void triggerWhilePausedFinishesTheSlotThatAwaitsARetryFirst() throws Exception {
        cast.task = run -> {
            if (run.slot().equals(night(1)) && run.attempt() == 1) {
                cast.control().pause(WAIT);
                throw new IllegalStateException("down");
            }
        };
        cast.member("a").start();
        cast.clock.advance(DAY);
        cast.ended(1);

        Instant slot = cast.control().trigger(WAIT);
        cast.ended(3);
        assertThat(cast.slots()).containsExactly(night(1), night(1), slot);
        assertThat(cast.status().toString()).startsWith("ScheduleStatus[").contains("paused", "1 member");
    }
}
