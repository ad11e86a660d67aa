package dev.baton.queues.internal.zk.consume;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.baton.queues.internal.ClaimedItem;
import dev.baton.queues.internal.ItemSink;
import dev.baton.queues.internal.Settings;
import dev.baton.queues.internal.zk.store.ItemRange;
import dev.baton.queues.internal.zk.store.Layout;
import dev.baton.queues.internal.zk.store.QueueNodes;
import dev.baton.queues.internal.zk.store.Segments;
import dev.baton.queues.internal.zk.store.Setup;
import dev.baton.queues.internal.zk.store.WriterNode;
import dev.baton.session.BatonException;
import dev.baton.session.EndReason;
import dev.baton.session.Subscription;
import dev.baton.session.internal.client.Core;
import dev.baton.session.internal.client.Lease;
import dev.baton.session.internal.recipe.LeasedGrant;
import dev.baton.session.internal.runtime.Backoff;
import dev.baton.session.internal.runtime.Futures;
import dev.baton.session.internal.wire.Errors;
import dev.baton.session.internal.wire.Op;
import dev.baton.session.internal.wire.WatchKind;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/**
 * The consumer's protocol, for as long as one ephemeral node lasts.
 *
 * <pre>
 * Joining -> Working -> Leaving -> Gone
 * </pre>
 *
 * <p>Its claims stand while that node does, and are valid while the lease is. It takes one step at a time, by turns:
 * storing its pending, and claiming. With nothing to claim it stands in the idle line, whose head alone watches the ready signal.
 * Leaving stores what is owed and then removes the node, after which the {@link Maintenance} returns any claims that are left.
 */
final class Worker implements Claim.Listener, Core.Observer {
    private static final Backoff CONTENTION = new Backoff(Duration.ofMillis(1), Duration.ofMillis(50));
    private static final long SUSPECT_PAUSE_MILLIS = 250;

    private enum State {
        JOINING,
        WORKING,
        LEAVING,
        GONE
    }

    private final QueueNodes queue;
    private final Core core;
    private final Settings settings;
    private final ItemSink sink;
    private final WriterNode writer;
    private final PendingWrites pending;
    private final ClaimPlanner planner;
    private final LinePlace idle;
    private final LinePlace maintenance;
    private final List<Subscription> held = new ArrayList<>();
    private final CompletableFuture<Void> ended = new CompletableFuture<>();
    private State state = State.JOINING;
    private @Nullable LeasedGrant grant;
    private @Nullable BatonException failure;
    private Subscription nextLook = () -> {};
    private boolean busy;
    private boolean stepQueued;
    private boolean worthLooking = true;
    private boolean claimsNext;
    private int unstoredReleases;
    private int conflicts;
    private int openClaims;
    private boolean hasSuspect;

    Worker(QueueNodes queue, Setup setup, Settings settings, ItemSink sink) {
        this.queue = queue;
        this.core = queue.core();
        this.settings = settings;
        this.sink = sink;
        Layout layout = queue.layout();
        writer = new WriterNode(queue, layout.workers());
        pending = new PendingWrites(writer);
        planner = new ClaimPlanner(queue, settings, sink, writer.id());
        idle = new LinePlace(queue, layout.idleLine(), this::watchSignal, this::fail);
        maintenance = new LinePlace(
                queue,
                layout.maintenanceLine(),
                () -> new Maintenance(queue, setup, settings, this::fail).start(),
                this::fail);
    }

    /** Completes once its node is gone. It fails with an error that a new worker would meet again. */
    CompletableFuture<Void> start() {
        held.add(core.observe(this));
        Futures.onDone(writer.standing(), this::begin);
        Futures.onDone(writer.gone(), none -> gone(), error -> {
            failure = QueueNodes.typed(error);
            gone();
        });
        return ended;
    }

    private void begin() {
        if (state != State.JOINING || writer.gone().isDone()) {
            return;
        }
        Lease lease = queue.session().lease();
        if (!lease.canGrant()) {
            held.add(lease.whenGrantable(this::begin));
            return;
        }
        grant = LeasedGrant.begin(queue.session(), what(), 0, List.of(), reason -> leave());
        state = State.WORKING;
        maintenance.join();
        step();
    }

    private String what() {
        return "The claim on an item of " + queue.layout().root();
    }

    /** Takes the next step once the current event is over, since that may be in the middle of a change. */
    void stepSoon() {
        if (!busy && !stepQueued) {
            stepQueued = true;
            core.loop().execute(() -> {
                stepQueued = false;
                step();
            });
        }
    }

    private void step() {
        if (busy || state == State.JOINING || state == State.GONE) {
            return;
        }
        boolean wantsItems = demand().amount() > 0;
        boolean looks = wantsItems && worthLooking;
        if (!pending.isEmpty() && !(looks && claimsNext && unstoredReleases == 0)) {
            await(pending.flush().thenAccept(this::flushed));
        } else if (looks) {
            claimsNext = false;
            worthLooking = false;
            nextLook.close();
            await(planner.look(idle.isFirst(), this::demand).thenCompose(this::claim));
        } else if (state == State.LEAVING) {
            writer.remove();
        }
        if (!wantsItems) {
            // The next in line takes over the ready signal.
            idle.leave();
            worthLooking = true;
        }
    }

    private void await(CompletableFuture<?> step) {
        busy = true;
        Futures.onDone(step, value -> stepOver(), error -> {
            if (queue.session().hasEnded()) {
                abandon(EndReason.SESSION_ENDED);
            } else {
                fail(QueueNodes.typed(error));
            }
            stepOver();
        });
    }

    private void stepOver() {
        busy = false;
        if (state == State.GONE) {
            finish();
        }
        stepSoon();
    }

    private void flushed(boolean nodeStands) {
        claimsNext = !pending.isBehind();
        if (!nodeStands) {
            abandon(lostReason());
        }
    }

    private ClaimPlanner.Demand demand() {
        int wanted = state == State.WORKING ? sink.wanted() : 0;
        return new ClaimPlanner.Demand(
                settings.isOrdered() ? Math.min(wanted, sink.slots() - openClaims) : wanted, !hasSuspect);
    }

    private CompletableFuture<Boolean> claim(ClaimPlanner.Plan plan) {
        if (plan.ranges.isEmpty()) {
            foundNothing(plan);
            return QueueNodes.done(true);
        }
        CompletableFuture<WriterNode.Outcome> answered = new CompletableFuture<>();
        writer.write(plan.ops, answered::complete);
        return answered.thenCompose(outcome -> {
            if (outcome instanceof WriterNode.Applied) {
                conflicts = 0;
                worthLooking = true;
                return QueueNodes.each(plan.ranges, this::read).thenApply(read -> true);
            }
            if (!(outcome instanceof WriterNode.Refused refused)) {
                abandon(lostReason());
            } else if (refused.isStale() && !(refused.op() instanceof Op.Create)) {
                nextLook = core.loop().schedule(CONTENTION.nanosAfter(++conflicts, core.random()), this::lookAgain);
            } else {
                throw refused.error();
            }
            return QueueNodes.done(true);
        });
    }

    private CompletableFuture<Boolean> read(ItemRange range) {
        Claim.Holder holder =
                new Claim.Holder(queue, settings, sink, pending, requireNonNull(grant), writer.id(), this);
        List<String> paths = range.paths(queue.layout());
        return queue.nodes(paths).thenApply(nodes -> {
            Claim claim;
            try {
                claim = new Claim(holder, range, paths, nodes);
            } catch (BatonException newerFormat) {
                Claim.giveBackUnread(holder, range);
                fail(newerFormat);
                return true;
            }
            openClaims++;
            hasSuspect |= claim.isSuspect();
            // What it has given back since the look is older, so it must not start these first.
            claim.start(state == State.WORKING && (settings.isOrdered() || unstoredReleases == 0));
            return true;
        });
    }

    private void foundNothing(ClaimPlanner.Plan plan) {
        if (demand().amount() <= 0) {
            worthLooking = true;
            return;
        }
        long wait = plan.dueAt - core.loop().wallMillis();
        if (plan.leftSuspects) {
            // At the head of the line it would keep them from consumers that can take them.
            idle.leave();
            wait = Math.min(wait, SUSPECT_PAUSE_MILLIS);
        } else {
            idle.join();
        }
        if (plan.leftSuspects || plan.dueAt != Long.MAX_VALUE) {
            nextLook = core.loop().schedule(MILLISECONDS.toNanos(wait), this::lookAgain);
        }
    }

    private Subscription watchSignal() {
        lookAgain();
        return queue.session().watch(queue.layout().readySignal(), WatchKind.DATA, event -> lookAgain());
    }

    private void lookAgain() {
        worthLooking = true;
        stepSoon();
    }

    void release(List<ClaimedItem> items) {
        if (state != State.GONE) {
            Claim.release(items);
            unstoredReleases++;
            pending.add(new ArrayList<>(), error -> unstoredReleases--);
            stepSoon();
        }
    }

    /** Stores what it owes, and then removes its node. */
    void leave() {
        if (state == State.JOINING) {
            writer.remove();
        }
        if (state == State.JOINING || state == State.WORKING) {
            state = State.LEAVING;
            stopClaiming();
            stepSoon();
        }
    }

    private void stopClaiming() {
        if (grant != null) {
            grant.release();
        }
        nextLook.close();
        idle.leave();
        maintenance.leave();
        sink.releaseWaiting();
    }

    private void fail(BatonException error) {
        if (failure == null && state != State.GONE) {
            failure = error;
        }
        leave();
    }

    private EndReason lostReason() {
        return queue.session().hasEnded() ? EndReason.SESSION_ENDED : EndReason.NODE_DELETED;
    }

    /** Its node is gone, or no longer as it left it. */
    private void abandon(EndReason why) {
        if (grant != null) {
            grant.end(why);
        }
        leave();
        pending.abandon(Errors.lost(what(), why));
        writer.remove();
    }

    private void gone() {
        state = State.GONE;
        if (grant != null) {
            grant.end(lostReason());
        }
        stopClaiming();
        // A write under way still gets its answer, which tells "not stored" from "unknown".
        if (!busy) {
            finish();
        }
    }

    private void finish() {
        pending.abandon(Errors.lost(what(), lostReason()));
        held.forEach(Subscription::close);
        if (failure == null) {
            ended.complete(null);
        } else {
            ended.completeExceptionally(failure);
        }
    }

    @Override
    public CompletionStage<?> flush() {
        leave();
        return ended.exceptionally(error -> null);
    }

    @Override
    public void owes() {
        stepSoon();
    }

    @Override
    public void closed() {
        openClaims--;
    }

    @Override
    public void removed(ItemRange range) {
        if (range.isSuspect()) {
            hasSuspect = false;
            lookAgain();
        }
        Futures.logFailure(Segments.removeIfFinished(queue, range.partition(), range.segment()));
    }
}
