package dev.baton.shards.internal;

import dev.baton.session.internal.recipe.GrantTask;
import dev.baton.session.internal.runtime.Deadline;
import dev.baton.session.internal.runtime.Futures;
import dev.baton.session.internal.runtime.Loop;
import dev.baton.session.internal.runtime.Scope;
import dev.baton.session.internal.runtime.Text;
import dev.baton.shards.ShardTask;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Runs the user's listener and task for one grant of one shard, restarts the task, and tells when both have returned. */
final class ShardWork {
    private final Member member;
    private final Loop loop;
    private final GroupBuilder.Settings settings;
    private final OwnedShard shard;
    private final Runnable decline;

    /** The wait for a restart, for the task to have run well, or for the step-down timeout. */
    private final Scope timer = new Scope();

    private final CompletableFuture<Void> stopped = new CompletableFuture<>();
    private @Nullable GrantTask task;
    private boolean announced;
    private boolean stopping;
    private boolean revoked;
    private int failures;
    private long stoppingSince;

    /** {@code decline} runs when the work keeps failing, and must lead to {@link #stop}. */
    ShardWork(Member member, OwnedShard shard, Runnable decline) {
        this.member = member;
        this.loop = member.core().loop();
        this.settings = member.settings();
        this.shard = shard;
        this.decline = decline;
    }

    void start() {
        member.callbacks().began(shard.index());
        member.callbacks().callListener("assigned", listener -> listener.assigned(shard), this::announced);
    }

    /** Completes once the listener and the task have returned, or the step-down timeout has passed. Safe to repeat. */
    CompletableFuture<Void> stop() {
        if (!stopping) {
            stopping = true;
            stoppingSince = loop.now();
            shard.markGivenUp();
            after(settings.stepDownTimeout(), this::timedOut);
            if (task != null) {
                task.interrupt();
            }
            if (announced) {
                revoke();
            }
        }
        return stopped;
    }

    private void announced(boolean returned) {
        announced = true;
        if (stopping) {
            revoke();
        } else if (returned) {
            runTask();
        } else {
            member.status().countFailure();
            decline.run();
        }
    }

    private void runTask() {
        after(Deadline.nanos(settings.restart().longest()), this::ranWell);
        ShardTask work = settings.task();
        if (work != null) {
            task = GrantTask.start(shard.grant(), member.callbacks().asCaller(() -> work.run(shard)));
            Futures.logFailure(task.finished().thenAccept(this::taskEnded));
        }
    }

    private void taskEnded(GrantTask.Outcome outcome) {
        task = null;
        if (stopping || outcome.stopped()) {
            finishIfDone();
            return;
        }
        if (outcome.failed()) {
            member.status().countFailure();
            failures++;
        } else {
            ranWell();
        }
        if (failures < settings.maxAttempts()) {
            after(settings.restart().nanosAfter(failures, member.core().random()), this::runTask);
        } else {
            member.core()
                    .log(ShardWork.class)
                    .warn(
                            "{}: its task has failed {} times in a row, so it is offered to other members",
                            shard,
                            failures);
            decline.run();
        }
    }

    private void ranWell() {
        failures = 0;
        member.declines().forgive(shard.index());
    }

    private void revoke() {
        member.callbacks().callListener("revoked", listener -> listener.revoked(shard), returned -> {
            revoked = true;
            finishIfDone();
        });
    }

    private void timedOut() {
        member.core()
                .log(ShardWork.class)
                .warn(
                        "{}: its task or listener has not stopped within {}, so the next owner may start beside it",
                        shard,
                        Text.of(Duration.ofNanos(settings.stepDownTimeout())));
        member.callbacks().markOverdue(shard.index());
        stopped.complete(null);
    }

    private void finishIfDone() {
        if (revoked && task == null) {
            timer.reset();
            member.status().recordStepDown(loop.now() - stoppingSince);
            stopped.complete(null);
            member.callbacks().finished(shard.index());
        }
    }

    private void after(long nanos, Runnable action) {
        timer.reset();
        timer.hold(loop.schedule(nanos, action));
    }
}
