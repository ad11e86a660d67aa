package dev.baton.queues.internal.zk.consume;

import static java.util.Objects.requireNonNullElse;

import dev.baton.queues.internal.ClaimedItem;
import dev.baton.queues.internal.ItemSink;
import dev.baton.queues.internal.ItemSource;
import dev.baton.queues.internal.Settings;
import dev.baton.queues.internal.zk.store.QueueNodes;
import dev.baton.queues.internal.zk.store.QueueState;
import dev.baton.queues.internal.zk.store.Setup;
import dev.baton.queues.internal.zk.store.Steps;
import dev.baton.queues.internal.zk.store.WriterNode;
import dev.baton.session.BatonException;
import dev.baton.session.EndReason;
import dev.baton.session.internal.client.Core;
import dev.baton.session.internal.client.Lease;
import dev.baton.session.internal.recipe.LeasedGrant;
import dev.baton.session.internal.runtime.Futures;
import dev.baton.session.internal.runtime.Scope;
import dev.baton.session.internal.wire.Errors;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/**
 * A consumer's protocol, for as long as its ephemeral node in {@code workers/} lasts.
 *
 * <pre>
 * Joining -> Working -> Leaving -> Gone      (any state can be cut short)
 * </pre>
 *
 * <p>A working worker alternates between two steps, and never has both under way: its {@link Claimer} claims items, and
 * its {@link PendingWrites} store what became of them. A leaving one stores what is pending and then removes its node.
 *
 * <p>Its claims stand until that node is gone, and only then does {@link ClaimRecovery} hand them to others. Its grant
 * ends before that can happen, so no item has two valid deliveries. On the loop.
 */
final class Worker implements Core.Observer {
    private sealed interface State {}

    /** Waits for its node, for the watch on the settings and for the lease. */
    private record Joining() implements State {}

    /** One grant covers all its claims. */
    private record Working(LeasedGrant grant, Claimer claimer) implements State {}

    /** Claims no more. The failure is the first error that it met, if any. */
    private record Leaving(@Nullable BatonException failure) implements State {}

    /** Its node is gone, though a step may still be waiting for its answer. */
    private record Gone(@Nullable BatonException failure) implements State {}

    private final QueueNodes queue;
    private final Setup setup;
    private final FollowedState followed;
    private final ItemSink sink;
    private final WriterNode writer;
    private final PendingWrites pending;
    private final ClaimPlanner planner;
    private final QuotaRetry quota;
    private final CompletableFuture<Claimer> begun = new CompletableFuture<>();
    private final Scope untilEnded = new Scope();
    private final CompletableFuture<Void> ended = new CompletableFuture<>();
    private State state = new Joining();
    private boolean busy;
    private boolean stepQueued;

    /** Whether a quota has refused its pending writes, and it waits before it tries them again. */
    private boolean heldUp;

    /** Whether claiming goes first when both steps have work. */
    private boolean claimsNext;

    Worker(QueueNodes queue, Setup setup, QueueState opened, ItemSink sink) {
        this.queue = queue;
        this.setup = setup;
        this.followed = new FollowedState(queue, setup, opened, this::stateChanged);
        this.quota = new QuotaRetry(queue.core(), queue.layout());
        this.sink = sink;
        this.writer = new WriterNode(queue, queue.layout().workers());
        this.pending = new PendingWrites(writer);
        this.planner = new ClaimPlanner(queue, followed, sink, writer.id());
    }

    /** Completes once its node is gone. It fails with an error that a new worker would meet again. */
    CompletableFuture<Void> start() {
        untilEnded.hold(queue.core().observe(this));
        untilEnded.hold(quota);
        Futures.onDone(writer.standing(), this::follow);
        Futures.onDone(
                writer.gone(),
                none -> gone(state instanceof Leaving leaving ? leaving.failure() : null),
                error -> gone(Steps.typed(error)));
        return ended;
    }

    /** The state is confirmed only now, since from here on the worker's node goes with a queue that is deleted. */
    private void follow() {
        if (state instanceof Joining && !writer.gone().isDone()) {
            Futures.onDone(followed.follow(untilEnded, this::failed), armed -> begin(), this::failed);
        }
    }

    private void failed(Throwable error) {
        if (!queue.session().hasEnded()) {
            leave(Steps.typed(error));
        }
    }

    private void begin() {
        if (!(state instanceof Joining) || writer.gone().isDone()) {
            return;
        }
        Lease lease = queue.session().lease();
        if (!lease.canGrant()) {
            untilEnded.hold(lease.whenGrantable(this::begin));
            return;
        }
        LeasedGrant grant = LeasedGrant.begin(queue.session(), what(), 0, List.of(), reason -> leave(null));
        LinePlace maintenance = new LinePlace(writer, queue.layout().maintenanceLine(), this::maintain, this::leave);
        Claimer claimer = new Claimer(
                this,
                writer,
                planner,
                maintenance,
                listener -> new Claim.Holder(queue, followed, sink, pending, grant, writer.id(), listener));
        state = new Working(grant, claimer);
        maintenance.join();
        begun.complete(claimer);
        step();
    }

    private void maintain(Scope whileFirst) {
        Settings settings = followed.current().settings();
        new ClaimRecovery(queue, settings, this::leave).start(whileFirst);
        new DueItemMover(queue, setup, () -> followed.current().settings(), this::leave).start(whileFirst);
        settings.deduplicationWindow()
                .ifPresent(window -> new MarkerCleanup(queue, window, this::leave).start(whileFirst));
    }

    private void stateChanged() {
        if (state instanceof Working working) {
            if (followed.current().paused()) {
                sink.releaseWaiting();
            }
            working.claimer().lookAgain();
        }
    }

    /** Completes the future as {@link ItemSource#lookNow} says, unless the worker ends first. */
    void lookNow(CompletableFuture<Void> looked) {
        // Another client may just have resumed the queue, or put an item through another server.
        Futures.onDone(
                begun.thenCompose(claimer -> followed.refresh().thenApply(fresh -> claimer)),
                claimer -> claimer.lookNow(looked),
                this::failed);
    }

    boolean isWorking() {
        return state instanceof Working;
    }

    /** Takes the next step once the current event is over, since that may be in the middle of a change. */
    void stepSoon() {
        if (!busy && !stepQueued) {
            stepQueued = true;
            queue.core().loop().execute(() -> {
                stepQueued = false;
                step();
            });
        }
    }

    private void step() {
        if (busy) {
            return;
        }
        if (state instanceof Working working && heldUp) {
            working.claimer().rest();
        } else if (state instanceof Working working) {
            claimOrStore(working.claimer());
        } else if (state instanceof Leaving && pending.isEmpty()) {
            writer.remove();
        } else if (state instanceof Leaving) {
            storePending();
        }
    }

    private void claimOrStore(Claimer claimer) {
        boolean wantsItems = claimer.wantsItems();
        // Items that were given back are stored first, so that the next claim finds them ahead of newer ones.
        boolean mayClaim = pending.isEmpty() || (claimsNext && !pending.holdsRelease());
        if (wantsItems && claimer.isWorthLooking() && mayClaim) {
            claimsNext = false;
            await(claimer.claimMore());
        } else if (!pending.isEmpty()) {
            storePending();
        }
        if (!wantsItems) {
            claimer.rest();
        }
    }

    private void storePending() {
        await(pending.flush().handle((nodeStands, error) -> {
            claimsNext = !pending.isBehind();
            if (error == null) {
                quota.succeeded();
                return nodeStands;
            }
            BatonException refusal = Steps.typed(requireNonNullElse(error.getCause(), error));
            heldUp = isWorking() && quota.later(refusal, this::tryAgain);
            if (!heldUp) {
                pending.abandon(refusal);
                throw refusal;
            }
            return true;
        }));
    }

    private void tryAgain() {
        heldUp = false;
        stepSoon();
    }

    /** The step gives false if it found the worker's node gone. */
    private void await(CompletableFuture<Boolean> step) {
        busy = true;
        Futures.onDone(step, this::stepEnded, error -> {
            boolean sessionStands = !queue.session().hasEnded();
            if (sessionStands) {
                leave(Steps.typed(error));
            }
            stepEnded(sessionStands);
        });
    }

    private void stepEnded(boolean nodeStands) {
        if (!nodeStands) {
            loseGrant();
            leave(null);
            pending.abandon(Errors.lost(what(), lostReason()));
            writer.remove();
        }
        busy = false;
        finishIfGone();
        stepSoon();
    }

    void release(List<ClaimedItem> items) {
        if (!(state instanceof Gone)) {
            Claim.release(items);
            pending.markRelease();
            stepSoon();
        }
    }

    /** Stores what is pending, and then removes its node. Safe to repeat. */
    void leave(@Nullable BatonException failure) {
        if (state instanceof Joining) {
            // This may report at once that the node is gone.
            writer.remove();
        }
        if (state instanceof Joining || state instanceof Working) {
            stopWorking(new Leaving(failure));
            stepSoon();
        } else if (state instanceof Leaving leaving && leaving.failure() == null) {
            state = new Leaving(failure);
        }
    }

    private void stopWorking(State next) {
        State last = state;
        state = next;
        if (last instanceof Working working) {
            working.grant().release();
            working.claimer().stop();
        }
        sink.releaseWaiting();
    }

    private void gone(@Nullable BatonException failure) {
        loseGrant();
        stopWorking(new Gone(failure));
        finishIfGone();
    }

    /** Waits for a write that is under way, since only its answer tells "not stored" from "unknown". */
    private void finishIfGone() {
        if (!busy && state instanceof Gone gone) {
            pending.abandon(Errors.lost(what(), lostReason()));
            untilEnded.reset();
            if (gone.failure() == null) {
                ended.complete(null);
            } else {
                ended.completeExceptionally(gone.failure());
            }
        }
    }

    private void loseGrant() {
        if (state instanceof Working working) {
            working.grant().end(lostReason());
        }
    }

    private EndReason lostReason() {
        return queue.session().hasEnded() ? EndReason.SESSION_ENDED : EndReason.NODE_DELETED;
    }

    private String what() {
        return "The claim on an item of " + queue.layout().root();
    }

    @Override
    public CompletionStage<?> flush() {
        leave(null);
        return ended.exceptionally(error -> null);
    }
}
