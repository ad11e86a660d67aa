package dev.baton.queues.internal.zk.consume;

import static dev.baton.queues.internal.zk.store.Steps.atOnce;
import static dev.baton.queues.internal.zk.store.Steps.done;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.baton.queues.internal.ItemSink;
import dev.baton.queues.internal.zk.consume.ClaimPlanner.Planned;
import dev.baton.queues.internal.zk.store.ItemRange;
import dev.baton.queues.internal.zk.store.QueueNodes;
import dev.baton.queues.internal.zk.store.Segments;
import dev.baton.queues.internal.zk.store.WriterNode;
import dev.baton.session.BatonException;
import dev.baton.session.internal.runtime.Backoff;
import dev.baton.session.internal.runtime.Retry;
import dev.baton.session.internal.runtime.Scope;
import dev.baton.session.internal.wire.Op;
import dev.baton.session.internal.wire.Request;
import dev.baton.session.internal.wire.WatchKind;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Claims items for a working {@link Worker}, and decides when it is worth looking for more.
 *
 * <p>After a claim it looks again at once, and after losing a race for items it backs off briefly. With nothing to claim
 * it waits in the idle line. Only the first in that line watches the ready signal, so a put wakes one consumer, which
 * after a quiet time claims the next item without looking first. One
 * that can take no more leaves the line, so that it never keeps items from a consumer that could. On the loop.
 */
final class Claimer implements Claim.Listener {
    private static final Backoff CONTENTION = new Backoff(Duration.ofMillis(1), Duration.ofMillis(50));
    private static final long SUSPECT_PAUSE_MILLIS = 250;
    /** A claim of no more than this is read ahead, which saves a round trip and wastes little if another consumer wins. */
    private static final int READ_AHEAD_BYTES = 16 << 10;

    /** After this long with nothing to claim, the next signal most likely stands for one put of one item. */
    private static final long QUIET = MILLISECONDS.toNanos(5);

    private record Read(ItemRange range, List<String> paths, List<Optional<Request.Node>> nodes) {
        boolean isWhole() {
            return nodes.stream().allMatch(Optional::isPresent);
        }
    }

    private final Worker worker;
    private final WriterNode writer;
    private final QueueNodes queue;
    private final ClaimPlanner planner;
    private final Claim.Holder holder;
    private final LinePlace idle;
    private final LinePlace maintenance;
    private final Retry contention;
    private final QuotaRetry quota;
    /** Those who wait to hear that there is nothing more to claim. */
    private final Deque<CompletableFuture<Void>> asking = new ArrayDeque<>();

    private final Scope untilNextLook = new Scope();
    private boolean worthLooking = true;
    private int openClaims;
    private boolean hasSuspect;
    private ClaimPlanner.@Nullable Plan nextItem;
    private long idleSince;
    private boolean wokenFromQuiet;

    Claimer(
            Worker worker,
            WriterNode writer,
            ClaimPlanner planner,
            LinePlace maintenance,
            Function<Claim.Listener, Claim.Holder> holderFor) {
        this.worker = worker;
        this.writer = writer;
        this.planner = planner;
        this.maintenance = maintenance;
        this.holder = holderFor.apply(this);
        this.queue = holder.queue();
        this.idle = new LinePlace(writer, queue.layout().idleLine(), this::watchSignal, worker::leave);
        this.contention = queue.core().newRetry(CONTENTION);
        this.quota = new QuotaRetry(queue.core(), queue.layout());
    }

    boolean wantsItems() {
        return demand().amount() > 0;
    }

    boolean isWorthLooking() {
        return worthLooking;
    }

    /** Looks for items and claims what it finds. Gives false if the worker's node is gone. */
    CompletableFuture<Boolean> claimMore() {
        worthLooking = false;
        untilNextLook.reset();
        ClaimPlanner.Plan guess = wokenFromQuiet ? nextItem : null;
        nextItem = null;
        wokenFromQuiet = false;
        if (guess != null) {
            return claim(guess, refused -> {
                worthLooking = true;
                return done(true);
            });
        }
        WallClock clock = new WallClock(queue.core().loop());
        int askedBefore = asking.size();
        return planner.look(idle.isFirst(), this::demand).thenCompose(plan -> {
            if (plan.ranges.isEmpty()) {
                foundNothing(plan, clock);
                answer(askedBefore);
                return done(true);
            }
            return claim(plan, this::refused);
        });
    }

    private CompletableFuture<Boolean> claim(
            ClaimPlanner.Plan plan, Function<WriterNode.Refused, CompletableFuture<Boolean>> ifRefused) {
        // Nothing changes an item that has never been claimed, so such a read is still good when the claim has applied.
        boolean readsAhead =
                plan.bytes <= READ_AHEAD_BYTES && plan.ranges.stream().allMatch(Planned::fresh);
        CompletableFuture<List<Read>> ahead = readsAhead ? atOnce(plan.ranges, this::read) : done(List.of());
        return writer.write(plan.ops).thenCompose(outcome -> {
            if (!(outcome instanceof WriterNode.Applied)) {
                return outcome instanceof WriterNode.Refused refused ? ifRefused.apply(refused) : done(false);
            }
            contention.succeeded();
            quota.succeeded();
            worthLooking = true;
            // Only a read that follows the claim can show that an item is gone, rather than not there yet.
            return ahead.thenCompose(reads -> readsAhead && reads.stream().allMatch(Read::isWhole)
                            ? done(reads)
                            : atOnce(plan.ranges, this::read))
                    .thenApply(reads -> {
                        reads.forEach(this::start);
                        return true;
                    });
        });
    }

    private CompletableFuture<Read> read(Planned planned) {
        List<String> paths = planned.range().paths(queue.layout());
        return queue.nodes(paths, planned.itemBytes()).thenApply(nodes -> new Read(planned.range(), paths, nodes));
    }

    /** Completes the future once the sink wants no more items, or a look that begins after this finds none. */
    void lookNow(CompletableFuture<Void> looked) {
        asking.add(looked);
        lookAgain();
    }

    private void answer(int callers) {
        for (int i = 0; i < callers; i++) {
            asking.remove().complete(null);
        }
    }

    /** Leaves the ready signal to the next in line. It will hear of no put now, so it must look before it waits again. */
    void rest() {
        idle.leave();
        worthLooking = true;
        nextItem = null;
        if (!asking.isEmpty() && !wantsItems()) {
            answer(asking.size());
        }
    }

    /** A claim that is under way still gets its answer, and its items are given back. */
    void stop() {
        untilNextLook.reset();
        idle.leave();
        maintenance.leave();
    }

    private ClaimPlanner.Demand demand() {
        ItemSink sink = holder.sink();
        int wanted = takesItems() ? sink.wanted() : 0;
        int amount = holder.settings().isOrdered() ? Math.min(wanted, sink.slots() - openClaims) : wanted;
        return new ClaimPlanner.Demand(amount, !hasSuspect);
    }

    private boolean takesItems() {
        return worker.isWorking() && !holder.state().current().paused();
    }

    private CompletableFuture<Boolean> refused(WriterNode.Refused refused) {
        if (holder.state().current().isOutdatedBy(refused)) {
            worthLooking = true;
            return holder.state().refresh();
        }
        if (!worker.isWorking()) {
            return done(true);
        }
        if (quota.later(refused.error(), this::lookAgain)) {
            // A claim makes room and a place in line does not, so it joins again only once it has got somewhere.
            untilNextLook.hold(quota);
            idle.vacate();
            maintenance.vacate();
        } else if (refused.isStale() && !(refused.op() instanceof Op.Create)) {
            // Another consumer took these items first.
            contention.later(this::lookAgain);
            untilNextLook.hold(contention);
        } else {
            throw refused.error();
        }
        return done(true);
    }

    private void start(Read read) {
        ItemRange range = read.range();
        Claim claim;
        try {
            claim = new Claim(holder, range, read.paths(), read.nodes());
        } catch (BatonException newerFormat) {
            Claim.giveBackUnread(holder, range);
            worker.leave(newerFormat);
            return;
        }
        openClaims++;
        hasSuspect |= range.isSuspect();
        // Items that were given back since the look are older than these, which must not overtake them.
        boolean overtakes = !holder.settings().isOrdered() && holder.pending().holdsRelease();
        claim.start(takesItems() && !overtakes);
    }

    private void foundNothing(ClaimPlanner.Plan plan, WallClock clock) {
        if (!wantsItems()) {
            worthLooking = true;
            return;
        }
        maintenance.join();
        nextItem = plan.nextItem;
        idleSince = queue.core().loop().now();
        long wait = plan.waitMillis;
        if (plan.leftSuspects) {
            // If it were first in line, the consumers that can take those suspect items would never be woken.
            idle.leave();
            wait = Math.min(wait, SUSPECT_PAUSE_MILLIS);
        } else {
            idle.join();
        }
        if (wait != Long.MAX_VALUE) {
            clock.after(wait, untilNextLook, this::lookAgain);
        }
    }

    private void watchSignal(Scope whileFirst) {
        lookAgain();
        whileFirst.hold(queue.session().watch(queue.layout().readySignal(), WatchKind.DATA, event -> {
            wokenFromQuiet = queue.core().loop().now() - idleSince > QUIET;
            lookAgain();
        }));
    }

    void lookAgain() {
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
        if (worker.isWorking()) {
            maintenance.join();
        }
        Segments.removeIfFinishedLater(queue, range.partition(), range.segment());
    }
}
