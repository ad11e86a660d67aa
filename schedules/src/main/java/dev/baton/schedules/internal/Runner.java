package dev.baton.schedules.internal;

import dev.baton.schedules.Attempt.Outcome;
import dev.baton.schedules.Run;
import dev.baton.session.BatonException;
import dev.baton.session.EndReason;
import dev.baton.session.internal.client.Lease;
import dev.baton.session.internal.client.Session;
import dev.baton.session.internal.recipe.ExclusiveNode;
import dev.baton.session.internal.recipe.GrantTask;
import dev.baton.session.internal.recipe.LeasedGrant;
import dev.baton.session.internal.runtime.Futures;
import dev.baton.session.internal.runtime.Scope;
import dev.baton.session.internal.runtime.Text;
import dev.baton.session.internal.wire.Errors;
import dev.baton.session.internal.wire.Op;
import java.time.Duration;
import java.util.List;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * One attempt at one slot, from its claim to its record. The claim is one transaction that advances the progress record by
 * version and creates the {@code running} node; the record is another, which deletes that node. Its invariant: the task runs
 * only after the ensemble has confirmed that the slot has come, and its run is valid only while that node is ours.
 *
 * <pre>
 * Claiming -> Claimed -> Working -> Stopping
 *     |          |          |          |
 *     +----------+----------+----------+--> Over
 * </pre>
 *
 * <p>A claim whose task never began is handed back, and costs no attempt.
 */
final class Runner implements ExclusiveNode.Listener {
    /** How long a task that has been interrupted keeps other members waiting for it to return. */
    private static final long STOP_WAIT = TimeUnit.SECONDS.toNanos(10);

    private sealed interface State {}

    private record Claiming() implements State {}

    /** Holding the node, and waiting for a lease. */
    private record Claimed() implements State {}

    private record Working(LeasedGrant grant) implements State {}

    /** The run has ended, and the node stays until the task returns. */
    private record Stopping(Outcome outcome, String why) implements State {}

    /** The node is being removed, or is gone. */
    private record Over() implements State {}

    private final Job job;
    private final Session session;
    private final Step.Start step;
    private final MemberStatus status;
    private final Consumer<BatonException> onFailure;
    private final AttemptRecord attempt;
    private final Progress claimed;
    private final String nonce;
    private final ExclusiveNode node;
    private final long sentAt;
    private final Scope scope = new Scope();
    private final Scope lifetime = new Scope();
    private final CompletableFuture<Void> nodeGone = new CompletableFuture<>();
    private CompletableFuture<?> taskReturned = CompletableFuture.completedFuture(null);
    private State state = new Claiming();
    private boolean closing;
    private volatile boolean began;
    private volatile String thrown = "";

    Runner(Job job, Membership.View member, Step.Start step, MemberStatus status, Consumer<BatonException> onFailure) {
        Step.Try next = step.next();
        MemberSettings settings = job.settings();
        long now = job.clock().now();
        this.job = job;
        this.session = member.session();
        this.step = step;
        this.status = status;
        this.onFailure = onFailure;
        this.attempt = new AttemptRecord(
                next.slot(),
                next.triggered(),
                next.number(),
                settings.maxAttempts(),
                settings.record().clientName(),
                now,
                now,
                Outcome.RUNNING,
                "");
        this.claimed = step.from().value().at(step.to()).began(attempt, member.ownName());
        this.nonce = job.core().uniqueId();
        this.node = job.nodes().runningNode(session, nonce, claimed, this);
        this.sentAt = job.core().loop().now();
    }

    /** The guards share the claim's transaction. */
    void claim(List<Op> guards) {
        lifetime.hold(session.onEnd(() -> interrupt(EndReason.SESSION_ENDED)));
        node.take(OptionalInt.of(step.from().version()), guards);
    }

    /** Completes when nothing of this attempt is left on the servers. */
    CompletableFuture<Void> nodeGone() {
        return nodeGone;
    }

    /** Completes when the task has returned. Ask once the node is gone. */
    CompletableFuture<?> taskReturned() {
        return taskReturned;
    }

    /** Gives a running task the close timeout, and starts no other. */
    void close() {
        // A claim that is on its way is waited for, since only one that is known to have won can be handed back.
        closing = true;
        if (state instanceof Working) {
            after(job.settings().closeTimeout(), () -> stop(Outcome.LOST, "Its member was closed"));
        } else if (state instanceof Claimed) {
            handBack();
        }
    }

    @Override
    public void won() {
        long reached = job.clock().learn(node.wonAt(), sentAt);
        enter(new Claimed());
        // An early claim is not held until its slot: that would block triggers, and a crash would use up an attempt.
        if (closing || (!attempt.isTriggered() && reached < attempt.slotTime())) {
            handBack();
        } else {
            // The member's own node may go first, when it closes.
            lifetime.hold(session.lease().keepRenewed(job.nodes().companion(nonce)));
            begin();
        }
    }

    private void begin() {
        Lease lease = session.lease();
        if (!lease.canGrant()) {
            scope.hold(lease.whenGrantable(this::begin));
            return;
        }
        LeasedGrant grant = node.grant("The run of " + job.nodes().path() + " for " + attempt.slot(), this::grantEnded);
        enter(new Working(grant));
        Run run = new GrantedRun(grant, attempt.slot(), attempt.number());
        GrantTask task = GrantTask.start(grant, () -> work(run));
        status.taskStarted(task);
        taskReturned = task.finished().thenAccept(this::taskEnded);
        Futures.logFailure(taskReturned);
    }

    /** On the callback executor, which may have kept it waiting. */
    private void work(Run run) throws Exception {
        long now = job.clock().now();
        if (now > step.startBy()) {
            return;
        }
        began = true;
        job.core().loop().execute(() -> workBegan(now));
        try {
            job.task().run(run);
        } catch (Throwable e) {
            thrown = AttemptRecord.describe(e);
            throw e;
        }
    }

    private void workBegan(long time) {
        status.report().began(attempt, time, step.missed());
        long limit = job.settings().timeLimit();
        if (state instanceof Working && limit != Long.MAX_VALUE) {
            after(limit, () -> stop(Outcome.TIMED_OUT, "It took longer than " + Text.of(Duration.ofNanos(limit))));
        }
    }

    private void taskEnded(GrantTask.Outcome outcome) {
        if (outcome.stopped() && state instanceof Working working) {
            // The task has seen its grant end before this class has.
            grantEnded(working.grant().lost().reason());
        }
        if (state instanceof Working working) {
            working.grant().release();
        } else if (state instanceof Over) {
            return;
        }
        if (!began) {
            handBack();
        } else if (outcome.stopped() && state instanceof Stopping stopping) {
            record(stopping.outcome(), stopping.why());
        } else {
            record(outcome.thrown() == null ? Outcome.SUCCEEDED : Outcome.FAILED, thrown);
        }
    }

    private void grantEnded(EndReason reason) {
        stop(Outcome.LOST, String.valueOf(Errors.lost("The run", reason).getMessage()));
    }

    /** Ends the run, which interrupts its task. */
    private void stop(Outcome outcome, String why) {
        if (state instanceof Working working) {
            enter(new Stopping(outcome, why));
            working.grant().release();
            after(STOP_WAIT, () -> record(outcome, why));
        }
    }

    /** Ends the attempt at whatever stage it is, unless it is ending already. */
    private void interrupt(EndReason reason) {
        if (state instanceof Working working) {
            working.grant().end(reason);
        } else if (state instanceof Claimed) {
            handBack();
        } else if (state instanceof Claiming) {
            clear();
        }
    }

    private void record(Outcome outcome, String why) {
        AttemptRecord ended = attempt.ended(job.clock().now(), outcome, why);
        long backoff = job.settings().backoffAfter(ended, job.core().random());
        node.release(claimed.ended(ended, backoff).toBytes(), List.of());
        Futures.onDone(nodeGone, () -> {
            // Otherwise whoever finds the node gone counts the loss.
            if (!session.hasEnded()) {
                status.report().ended(ended);
            }
        });
        clear();
    }

    private void handBack() {
        node.release(step.from().value().toBytes(), List.of());
        clear();
    }

    private void clear() {
        enter(new Over());
        Futures.onDone(node.giveUp(), () -> {
            lifetime.reset();
            nodeGone.complete(null);
        });
    }

    @Override
    public void beaten() {
        clear();
    }

    @Override
    public void damaged() {
        interrupt(EndReason.NODE_DELETED);
    }

    @Override
    public void failed(BatonException cause) {
        onFailure.accept(cause);
        damaged();
    }

    @Override
    public void stuck(BatonException why) {
        onFailure.accept(why);
    }

    private void enter(State next) {
        scope.reset();
        state = next;
    }

    private void after(long nanos, Runnable action) {
        scope.hold(job.core().loop().schedule(nanos, action));
    }
}
