package dev.baton.schedules.internal;

import dev.baton.schedules.ScheduleState;
import dev.baton.session.BatonException;
import dev.baton.session.SessionState;
import dev.baton.session.internal.recipe.GrantTask;
import dev.baton.session.internal.runtime.ChangeSignal;
import dev.baton.session.internal.runtime.Futures;
import dev.baton.session.internal.runtime.Meters;
import dev.baton.session.internal.runtime.Scope;
import io.micrometer.core.instrument.Tags;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** What a member's state machine shows to other threads and to the gauges. Written on the loop; read anywhere. */
final class MemberStatus {
    private final Job job;
    private final RunReport report;
    private final Scope gauges = new Scope();
    private final ChangeSignal changes = new ChangeSignal();
    private final CompletableFuture<Void> taskStopped = new CompletableFuture<>();
    private final CompletableFuture<Void> runOver = new CompletableFuture<>();
    private volatile ScheduleState state = ScheduleState.JOINING;
    private volatile @Nullable GrantTask task;
    private volatile @Nullable BatonException failure;
    private volatile long lastSuccess = Slots.NEVER;
    private volatile long owedSince = Slots.NEVER;
    private volatile boolean paused;

    /** Registers meters, so never on the loop. */
    MemberStatus(Job job) {
        Meters all = job.core().meters();
        Tags tags = all.pathTag("schedule", job.nodes().path());
        this.job = job;
        this.report = new RunReport(job, tags);
        gauges.hold(all.secondsGauge(
                "baton.schedule.last.success",
                "When a task last succeeded on any member, since the epoch",
                tags,
                () -> lastSuccess == Slots.NEVER ? 0 : lastSuccess / 1e3));
        gauges.hold(all.secondsGauge(
                "baton.schedule.overdue",
                "Time since the first slot that no success has followed",
                tags,
                () -> paused ? 0 : Math.max(0, job.clock().now() - owedSince) / 1e3));
        gauges.hold(all.gauge("baton.schedule.paused", "1 while paused", tags, Meters.Merge.MAX, () -> paused ? 1 : 0));
        gauges.hold(all.gauge(
                "baton.schedule.failed",
                "1 while unable to take part",
                tags,
                Meters.Merge.SUM,
                () -> failure == null ? 0 : 1));
    }

    RunReport report() {
        return report;
    }

    void saw(@Nullable Stored<Orders> orders, @Nullable Stored<Progress> progress) {
        if (orders != null && progress != null) {
            paused = orders.value().paused();
            lastSuccess = progress.value().lastSuccess();
            owedSince = Math.min(
                    progress.value().position().owedSince(), progress.value().nextSlot(orders.value()));
        }
    }

    void show(ScheduleState next) {
        if (state != next && state != ScheduleState.CLOSED) {
            state = next;
            if (next == ScheduleState.SUPERSEDED) {
                job.core()
                        .log(MemberStatus.class)
                        .warn(
                                "The schedule at {} has another timetable now, so this member stands by",
                                job.nodes().path());
            }
            changes.signal();
        }
    }

    void taskStarted(GrantTask started) {
        task = started;
    }

    /** Tells the log, unless it has been told and nothing has worked since. */
    void failed(BatonException cause) {
        BatonException earlier = failure;
        failure = cause;
        if (earlier == null || earlier.getClass() != cause.getClass()) {
            job.core()
                    .log(MemberStatus.class)
                    .error(
                            "Cannot take part in the schedule at {}: {}",
                            job.nodes().path(),
                            cause.getMessage());
        }
        changes.signal();
    }

    void recovered() {
        failure = null;
    }

    /** The argument completes when the last attempt, if there is one, has been recorded. */
    void closed(CompletableFuture<Void> recorded) {
        gauges.reset();
        show(ScheduleState.CLOSED);
        GrantTask last = task;
        Futures.onDone(
                last == null ? CompletableFuture.completedFuture(null) : last.finished(),
                () -> taskStopped.complete(null));
        Futures.onDone(recorded, () -> runOver.complete(null));
    }

    /** Completes once the member is closed and no task of its is running. */
    CompletableFuture<Void> taskStopped() {
        return taskStopped;
    }

    /** Completes once the member is closed and owes the schedule no record. */
    CompletableFuture<Void> runOver() {
        return runOver;
    }

    /** Whether the caller is the task, which must not wait for itself. */
    boolean isTask() {
        GrantTask last = task;
        return last != null && last.isCaller();
    }

    /** Whether the task has called {@link System#exit}, and so will never return. */
    boolean isTaskExiting() {
        GrantTask last = task;
        return last != null && last.isExiting();
    }

    ScheduleState state() {
        ScheduleState shown = state;
        GrantTask last = task;
        if (shown == ScheduleState.CLOSED) {
            return shown;
        }
        if (last != null && !last.finished().isDone()) {
            return ScheduleState.RUNNING;
        }
        if (failure != null) {
            return ScheduleState.FAILED;
        }
        return job.core().state() == SessionState.CONNECTED ? shown : ScheduleState.DISCONNECTED;
    }

    Optional<BatonException> failure() {
        return Optional.ofNullable(failure);
    }

    ChangeSignal changes() {
        return changes;
    }
}
