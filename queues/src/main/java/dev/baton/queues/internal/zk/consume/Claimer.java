package dev.baton.queues.internal.zk.consume;

import static dev.baton.queues.internal.zk.store.Steps.atOnce;
import static dev.baton.queues.internal.zk.store.Steps.done;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.baton.queues.internal.ItemSink;
import dev.baton.queues.internal.zk.store.ItemRange;
import dev.baton.queues.internal.zk.store.QueueNodes;
import dev.baton.queues.internal.zk.store.Segments;
import dev.baton.queues.internal.zk.store.WriterNode;
import dev.baton.session.BatonException;
import dev.baton.session.internal.runtime.Backoff;
import dev.baton.session.internal.runtime.Futures;
import dev.baton.session.internal.runtime.Loop;
import dev.baton.session.internal.runtime.Retry;
import dev.baton.session.internal.runtime.Scope;
import dev.baton.session.internal.wire.Op;
import dev.baton.session.internal.wire.WatchKind;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/**
 * Claims items for a working {@link Worker}, and decides when it is worth looking for more.
 *
 * <p>After a claim it looks again at once, and after losing a race for items it backs off briefly. With nothing to claim
 * it waits in the idle line. Only the first in that line watches the ready signal, so a put wakes one consumer. One
 * that can take no more leaves the line, so that it never keeps items from a consumer that could. On the loop.
 */
final class Claimer implements Claim.Listener {
    private static final Backoff CONTENTION = new Backoff(Duration.ofMillis(1), Duration.ofMillis(50));
    private static final long SUSPECT_PAUSE_MILLIS = 250;

    private final Worker worker;
    private final QueueNodes queue;
    private final ClaimPlanner planner;
    private final Claim.Holder holder;
    private final LinePlace idle;
    private final Retry contention;
    private final Scope untilNextLook = new Scope();
    private boolean worthLooking = true;
    private int openClaims;
    private boolean hasSuspect;

    Claimer(Worker worker, ClaimPlanner planner, Function<Claim.Listener, Claim.Holder> holderFor) {
        this.worker = worker;
        this.planner = planner;
        this.holder = holderFor.apply(this);
        this.queue = holder.queue();
        this.idle = new LinePlace(queue, queue.layout().idleLine(), this::watchSignal, worker::leave);
        this.contention = queue.core().newRetry(CONTENTION);
    }

    boolean wantsItems() {
        return demand().amount() > 0;
    }

    boolean isWorthLooking() {
        return worthLooking;
    }

    /** Looks for items and claims what it finds. Gives false if the worker's node is gone. */
    CompletableFuture<Boolean> claimMore(WriterNode writer) {
        worthLooking = false;
        untilNextLook.reset();
        return planner.look(idle.isFirst(), this::demand).thenCompose(plan -> {
            if (plan.ranges.isEmpty()) {
                foundNothing(plan);
                return done(true);
            }
            return writer.write(plan.ops).thenCompose(outcome -> answered(plan, outcome));
        });
    }

    /** Leaves the ready signal to the next in line. It will hear of no put now, so it must look before it waits again. */
    void leaveIdleLine() {
        idle.leave();
        worthLooking = true;
    }

    /** A claim that is under way still gets its answer, and its items are given back. */
    void stop() {
        untilNextLook.reset();
        idle.leave();
    }

    private ClaimPlanner.Demand demand() {
        ItemSink sink = holder.sink();
        int wanted = worker.isWorking() ? sink.wanted() : 0;
        int amount = holder.settings().isOrdered() ? Math.min(wanted, sink.slots() - openClaims) : wanted;
        return new ClaimPlanner.Demand(amount, !hasSuspect);
    }

    private CompletableFuture<Boolean> answered(ClaimPlanner.Plan plan, WriterNode.Outcome outcome) {
        if (outcome instanceof WriterNode.Applied) {
            contention.succeeded();
            worthLooking = true;
            return atOnce(plan.ranges, this::read).thenApply(read -> true);
        }
        if (outcome instanceof WriterNode.Refused refused) {
            if (!refused.isStale() || refused.op() instanceof Op.Create) {
                throw refused.error();
            }
            // Another consumer took these items first.
            contention.later(this::lookAgain);
            untilNextLook.hold(contention);
        }
        return done(!(outcome instanceof WriterNode.Lapsed));
    }

    private CompletableFuture<Void> read(ItemRange range) {
        List<String> paths = range.paths(queue.layout());
        return queue.nodes(paths).thenAccept(nodes -> {
            Claim claim;
            try {
                claim = new Claim(holder, range, paths, nodes);
            } catch (BatonException newerFormat) {
                Claim.giveBackUnread(holder, range);
                worker.leave(newerFormat);
                return;
            }
            openClaims++;
            hasSuspect |= range.isSuspect();
            // Items that were given back since the look are older than these, which must not overtake them.
            boolean overtakes =
                    !holder.settings().isOrdered() && holder.pending().holdsRelease();
            claim.start(worker.isWorking() && !overtakes);
        });
    }

    private void foundNothing(ClaimPlanner.Plan plan) {
        if (!wantsItems()) {
            worthLooking = true;
            return;
        }
        Loop loop = queue.core().loop();
        long wait = plan.dueAt - loop.wallMillis();
        if (plan.leftSuspects) {
            // If it were first in line, the consumers that can take those suspect items would never be woken.
            idle.leave();
            wait = Math.min(wait, SUSPECT_PAUSE_MILLIS);
        } else {
            idle.join();
        }
        if (plan.leftSuspects || plan.dueAt != Long.MAX_VALUE) {
            untilNextLook.hold(loop.schedule(MILLISECONDS.toNanos(wait), this::lookAgain));
        }
    }

    private void watchSignal(Scope whileFirst) {
        lookAgain();
        whileFirst.hold(queue.session().watch(queue.layout().readySignal(), WatchKind.DATA, event -> lookAgain()));
    }

    private void lookAgain() {
        worthLooking = true;
        worker.stepSoon();
    }

    @Override
    public void writeAdded() {
        worker.stepSoon();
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
