package dev.baton.schedules.internal;

import dev.baton.schedules.Schedule;
import dev.baton.schedules.ScheduleState;
import dev.baton.schedules.Timetable;
import dev.baton.session.BatonException;
import dev.baton.session.ClosedException;
import dev.baton.session.DeadlineExceededException;
import dev.baton.session.SessionState;
import dev.baton.session.Subscription;
import dev.baton.session.internal.client.Core;
import dev.baton.session.internal.recipe.UsersStage;
import dev.baton.session.internal.runtime.Deadline;
import dev.baton.session.internal.runtime.Futures;
import dev.baton.session.internal.runtime.Text;
import java.time.Duration;
import java.util.EnumSet;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicBoolean;

/** The face of a {@link Member} for callers' threads. */
final class StartedSchedule implements Schedule {
    /** How long closing waits for ZooKeeper, once the task has returned or been interrupted. */
    private static final Duration RECORD_WAIT = Duration.ofSeconds(3);

    /** About what a member takes, with a full history. */
    private static final int MEMORY = 12 << 10;

    private static final Set<ScheduleState> NOT_READY =
            EnumSet.of(ScheduleState.JOINING, ScheduleState.DISCONNECTED, ScheduleState.FAILED, ScheduleState.CLOSED);

    private final Job job;
    private final Core core;
    private final MemberStatus status;
    private final Member member;
    private final AtomicBoolean closed = new AtomicBoolean();
    private final CompletableFuture<Void> nodesGone = new CompletableFuture<>();
    private final UsersStage<Void> whenGone;

    private StartedSchedule(Job job, Timetable timetable) {
        this.job = job;
        this.core = job.core();
        this.status = new MemberStatus(job);
        this.member = new Member(job, timetable, status);
        this.whenGone = new UsersStage<>(core, nodesGone);
    }

    static Schedule start(Job job, Timetable timetable) {
        Subscription counted = job.core().admission().countOpen(job.nodes().path(), MEMORY);
        StartedSchedule schedule = new StartedSchedule(job, timetable);
        Futures.onDone(schedule.nodesGone, counted::close);
        job.core().loop().execute(schedule.member::start);
        return schedule;
    }

    @Override
    public void awaitJoined(Duration timeout) throws InterruptedException {
        Deadline deadline = Deadline.after(timeout);
        Optional<ScheduleState> ready = status.changes().awaitAnswer(deadline, () -> {
            if (closed.get()) {
                throw new ClosedException("The schedule at " + job.nodes().path() + " is closed");
            }
            core.checkOpen();
            status.failure().ifPresent(cause -> {
                throw cause;
            });
            return Optional.of(state()).filter(state -> !NOT_READY.contains(state));
        });
        if (ready.isEmpty()) {
            throw new DeadlineExceededException("The schedule at " + job.nodes().path() + " was not joined within "
                    + deadline + "; its state is " + Text.tag(state()));
        }
    }

    @Override
    public ScheduleState state() {
        return closed.get() ? ScheduleState.CLOSED : status.state();
    }

    @Override
    public Optional<BatonException> failure() {
        return status.failure();
    }

    @Override
    public void close() {
        leave();
        if (status.isTask()) {
            return;
        }
        Deadline.after(Duration.ofNanos(job.settings().closeTimeout()))
                .awaitUnlessStuck(status.taskStopped(), status::isTaskExiting);
        // The record is worth waiting out a blip for. The member's own node is not.
        CompletableFuture<Void> owed = core.state() == SessionState.CONNECTED ? nodesGone : status.runOver();
        Deadline.after(RECORD_WAIT).awaitUnlessStuck(owed, status::isTaskExiting);
    }

    @Override
    public CompletionStage<Void> closeAsync() {
        leave();
        return whenGone.get();
    }

    private void leave() {
        if (closed.compareAndSet(false, true)) {
            core.loop().execute(() -> Futures.onDone(member.leave(), () -> nodesGone.complete(null)));
            status.changes().signal();
        }
    }

    @Override
    public String toString() {
        return "Schedule[" + job.nodes().path() + ", "
                + Text.quote(job.settings().record().timetable()) + ", " + state() + "]";
    }
}
