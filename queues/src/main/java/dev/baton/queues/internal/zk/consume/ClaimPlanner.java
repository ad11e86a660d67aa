package dev.baton.queues.internal.zk.consume;

import static dev.baton.queues.internal.zk.store.Steps.atOnce;
import static dev.baton.queues.internal.zk.store.Steps.done;

import dev.baton.queues.internal.ItemSink;
import dev.baton.queues.internal.Settings;
import dev.baton.queues.internal.zk.store.ItemRange;
import dev.baton.queues.internal.zk.store.Layout;
import dev.baton.queues.internal.zk.store.QueueNodes;
import dev.baton.queues.internal.zk.store.Records;
import dev.baton.queues.internal.zk.store.Segments;
import dev.baton.session.internal.wire.Op;
import dev.baton.session.internal.wire.Request;
import dev.baton.session.internal.wire.Result;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.data.Stat;
import org.jspecify.annotations.Nullable;

/**
 * Finds out what a consumer could claim, and plans the transaction that claims it. That is a look, and takes one round
 * trip. Ranges that were returned come first. Items that were never claimed are taken by advancing their partition's
 * cursor at the version that was read, so only one consumer can get them.
 *
 * <p>Levels of priority are stored as partitions, and a level is planned only once all above it are known to be used up.
 *
 * <p>An ordered partition must have at most one claim, and that of its oldest items. A look reads the cursors, then the
 * claims, then the returned ranges, and every claim of an ordered partition writes its cursor. So if the transaction
 * applies, nobody has claimed since the cursor was read. A claim that was open then has shown up in one of the two
 * listings, unless all its items were finished. On the loop.
 */
final class ClaimPlanner {
    /** A claim takes no more than this many reads, so that on a slow link it soon starts and leaves items for others. */
    private static final int READS_PER_CLAIM = 2;
    /** An ordered range is short, so that a consumer soon gets round to the other partitions. */
    private static final int ORDERED_RANGE = 32;

    /** A range to claim, and a size that none of its items passes. */
    record Planned(ItemRange range, int itemBytes, boolean fresh) {}

    /** What a look found. With no ranges, there is nothing to claim now. */
    static final class Plan {
        final List<Planned> ranges = new ArrayList<>();
        final List<Op> ops = new ArrayList<>();
        int items;
        /** An upper bound. */
        long bytes;
        /** Until the first backoff ends. */
        long waitMillis = Long.MAX_VALUE;
        /** Items of a dead consumer were passed over, since this consumer holds one such item already. */
        boolean leftSuspects;
        /** If the queue was empty, a plan that claims the next item with no look, should that be all that happens. */
        @Nullable
        Plan nextItem;

        /** One for each segment that was outdated or unknown. Each is done once the next look can do better. */
        private final List<CompletableFuture<?>> corrections = new ArrayList<>();
    }

    /** How much the consumer can take: items, or partitions of an ordered queue. */
    record Demand(int amount, boolean takesSuspect) {}

    /** What a look read: a cursor and a segment for each partition, and the partitions that may not be claimed. */
    private record View(List<Result<Request.Node>> nodes, Set<Integer> closed, List<ItemRange> returned) {}

    private final QueueNodes queue;
    private final Layout layout;
    private final FollowedState state;
    private final boolean ordered;
    private final Backoffs backoffs;
    private final ItemSink sink;
    private final String owner;
    /** For each partition, a segment such that all items of earlier ones have been claimed. */
    private final long[] segments;

    /** The item sizes that the segments of the last few returned ranges declare. */
    private final Map<String, Integer> itemBytes = new HashMap<>();

    private int nextPartition;

    ClaimPlanner(QueueNodes queue, FollowedState state, ItemSink sink, String owner) {
        this.queue = queue;
        this.layout = queue.layout();
        Settings settings = state.current().settings();
        this.state = state;
        this.ordered = settings.isOrdered();
        this.backoffs = new Backoffs(queue);
        this.sink = sink;
        this.owner = owner;
        this.segments = new long[settings.storedPartitions()];
        this.nextPartition = queue.core().random().nextInt(segments.length);
    }

    /** The demand may change during the round trip, so it is asked for once the answers are in. */
    CompletableFuture<Plan> look(boolean watchSignal, Supplier<Demand> demand) {
        List<String> paths = new ArrayList<>();
        for (int partition = 0; partition < segments.length; partition++) {
            paths.add(layout.partition(partition));
            paths.add(layout.segment(partition, segments[partition]));
        }
        List<CompletableFuture<Boolean>> lost = new ArrayList<>();
        Supplier<Stat> signal =
                watchSignal ? sendOnce(new Request.Exists(layout.readySignal(), true), lost) : Stat::new;
        Supplier<List<Result<Request.Node>>> heads = sendOnce(new Request.GetMany(paths), lost);
        Supplier<List<ItemRange>> claims = ordered ? listOnce(layout.claims(), lost) : List::of;
        Supplier<List<ItemRange>> returned = listOnce(layout.returned(), lost);
        return atOnce(lost, reply -> reply).thenCompose(losses -> {
            if (losses.contains(true)) {
                return look(watchSignal, demand);
            }
            // Throws if the watch could not be armed.
            int signalVersion = signal.get().getVersion();
            Set<Integer> closed = new HashSet<>();
            claims.get().forEach(range -> closed.add(range.partition()));
            View view = new View(heads.get(), closed, returned.get());
            return backoffs.see(view.returned(), state.current().settings()).thenCompose(seen -> {
                Plan plan = plan(view, demand.get());
                boolean looksAgain = plan.ranges.isEmpty() && !plan.corrections.isEmpty();
                if (watchSignal && plan.ranges.isEmpty() && !looksAgain) {
                    plan.nextItem = planNextItem(view, signalVersion);
                }
                return atOnce(plan.corrections, step -> step.thenApply(result -> true))
                        .thenCompose(corrected -> looksAgain ? look(watchSignal, demand) : done(plan));
            });
        });
    }

    /**
     * Sends a read with no retry, since retries could change the order of a look's reads.
     *
     * @param lost gets a future that tells whether the reply was lost with the connection
     * @return the answer, to be asked for once that future is done
     */
    private <T> Supplier<T> sendOnce(Request<T> request, List<CompletableFuture<Boolean>> lost) {
        CompletableFuture<Result<T>> reply = queue.askOnce(request);
        lost.add(reply.thenApply(result -> result.is(Code.CONNECTIONLOSS)));
        return () -> queue.needed(request, reply.join());
    }

    private Supplier<List<ItemRange>> listOnce(String path, List<CompletableFuture<Boolean>> lost) {
        Supplier<Request.Children> children = sendOnce(new Request.GetChildren(path, false), lost);
        return () -> ItemRange.parseAll(children.get().names(), segments.length);
    }

    private Plan plan(View view, Demand demand) {
        Plan plan = new Plan();
        if (demand.amount() > 0) {
            plan.ops.add(state.current().guard());
            if (ordered) {
                planPartitions(plan, view, demand);
            } else {
                planLevels(plan, view, demand);
            }
        }
        return plan;
    }

    private void planPartitions(Plan plan, View view, Demand demand) {
        int rangeLength = Math.min(1 + sink.lookahead(), ORDERED_RANGE);
        for (ItemRange range : view.returned()) {
            // Only the oldest range of an ordered partition may go, and nothing fresh may pass it.
            if (view.closed().add(range.partition()) && mayTake(plan, range, demand)) {
                takeReturned(plan, view, range, rangeLength);
                return;
            }
        }
        int first = nextPartition;
        for (int i = 0; i < segments.length && plan.ranges.size() < demand.amount() && hasRoom(plan); i++) {
            int partition = (first + i) % segments.length;
            if (!view.closed().contains(partition)) {
                takeFresh(plan, view, partition, rangeLength);
            }
        }
    }

    private void planLevels(Plan plan, View view, Demand demand) {
        for (int level = segments.length - 1; level >= 0; level--) {
            int wanted = demand.amount() - plan.items;
            for (ItemRange range : view.returned()) {
                if (range.partition() == level && mayTake(plan, range, demand)) {
                    takeReturned(plan, view, range, wanted);
                    return;
                }
            }
            if (!takeFresh(plan, view, level, wanted) || plan.items == demand.amount() || !hasRoom(plan)) {
                return;
            }
        }
    }

    /**
     * Its transaction applies only if the ready signal has been written exactly once since this look, and the item at the
     * cursor exists. That write was then the item's put, so nothing has been returned that should go first.
     */
    private @Nullable Plan planNextItem(View view, int signalVersion) {
        Request.Node segment = view.nodes().get(1).answer();
        if (ordered || segments.length > 1 || !view.returned().isEmpty() || segment == null) {
            return null;
        }
        Request.Node head = head(view, 0);
        Records.Cursor cursor = Records.cursor(layout.partition(0), head.data());
        int offset = cursor.offset();
        if (cursor.segment() != segments[0] || Segments.created(segment.stat()) > offset) {
            return null;
        }
        ItemRange range = new ItemRange(0, cursor.segment(), offset, offset + 1, 0, 0);
        Plan plan = new Plan();
        plan.ops.add(state.current().guard());
        plan.ops.add(Op.check(layout.readySignal(), signalVersion + 1));
        plan.ops.add(Op.check(layout.item(range, offset)));
        claimAtCursor(plan, head, range, Records.segment(layout.segment(0, cursor.segment()), segment.data()));
        return plan;
    }

    private boolean mayTake(Plan plan, ItemRange range, Demand demand) {
        long wait = backoffs.left(range);
        if (wait > 0) {
            plan.waitMillis = Math.min(plan.waitMillis, wait);
            return false;
        }
        boolean isOneSuspectTooMany = range.isSuspect() && !demand.takesSuspect();
        plan.leftSuspects |= isOneSuspectTooMany;
        return !isOneSuspectTooMany;
    }

    private boolean hasRoom(Plan plan) {
        return plan.bytes < claimBytes();
    }

    /** How many of so many items fit the plan. At least one does. */
    private int fitting(Plan plan, int items, int bytesEach) {
        return (int)
                Math.max(1, Math.min(Math.min(items, ItemRange.MAX_ITEMS), (claimBytes() - plan.bytes) / bytesEach));
    }

    private long claimBytes() {
        return Math.min(
                ItemRange.MAX_BYTES, (long) READS_PER_CLAIM * queue.session().replyBudget());
    }

    private void takeReturned(Plan plan, View view, ItemRange range, int most) {
        String segment = layout.segment(range.partition(), range.segment());
        Integer bytesEach = itemBytes.get(segment);
        if (bytesEach == null) {
            plan.corrections.add(learnItemBytes(segment));
            return;
        }
        if (ordered) {
            Request.Node head = head(view, range.partition());
            plan.ops.add(Op.setData(
                    layout.partition(range.partition()),
                    head.data(),
                    head.stat().getVersion()));
        }
        int end = range.from() + (range.isSuspect() ? 1 : fitting(plan, Math.min(most, range.size()), bytesEach));
        plan.ops.add(Op.delete(layout.returned(range)));
        if (end < range.to()) {
            plan.ops.add(QueueNodes.create(layout.returned(range.part(end, range.to())), Op.NO_DATA));
        }
        claim(plan, new Planned(range.part(range.from(), end), bytesEach, false));
    }

    private CompletableFuture<?> learnItemBytes(String segment) {
        return queue.find(new Request.GetData(segment, false)).thenAccept(node -> {
            if (itemBytes.size() > segments.length) {
                itemBytes.clear();
            }
            int bytes =
                    node.map(found -> Records.segment(segment, found.data())).orElse(Segments.LEAST_ITEM_BYTES);
            itemBytes.put(segment, bytes);
        });
    }

    /** Plans to claim items at the cursor. Gives true if the partition is known to have no more than those. */
    private boolean takeFresh(Plan plan, View view, int partition, int most) {
        Request.Node head = head(view, partition);
        Records.Cursor cursor = Records.cursor(layout.partition(partition), head.data());
        long number = segments[partition];
        if (cursor.segment() > number) {
            segments[partition] = cursor.segment();
            plan.corrections.add(done(true));
            return false;
        }
        String path = layout.segment(partition, number);
        Result<Request.Node> read = view.nodes().get(2 * partition + 1);
        Request.Node segment =
                queue.core().found(new Request.GetData(path, false), read).orElse(null);
        if (segment == null) {
            plan.corrections.add(skipRemoved(partition));
            return false;
        }
        int from = cursor.segment() == number ? cursor.offset() : 0;
        int available = Segments.created(segment.stat()) - from;
        boolean sealed = Segments.isSealed(segment.stat());
        if (available <= 0) {
            if (sealed) {
                Segments.removeIfFinishedLater(queue, partition, segments[partition]++);
                plan.corrections.add(done(true));
            }
            return !sealed;
        }
        int bytesEach = Records.segment(path, segment.data());
        int count = fitting(plan, Math.min(available, most), bytesEach);
        claimAtCursor(plan, head, new ItemRange(partition, number, from, from + count, 0, 0), bytesEach);
        nextPartition = (partition + 1) % segments.length;
        return count == available && !sealed;
    }

    private CompletableFuture<?> skipRemoved(int partition) {
        long removed = segments[partition];
        return queue.children(layout.partition(partition))
                .thenAccept(names -> segments[partition] = Layout.numbers(names).stream()
                        .filter(number -> number > removed)
                        .findFirst()
                        .orElseThrow(() -> layout.missing(layout.segment(partition, removed))));
    }

    private Request.Node head(View view, int partition) {
        Request.GetData request = new Request.GetData(layout.partition(partition), false);
        return queue.needed(request, view.nodes().get(2 * partition));
    }

    private void claimAtCursor(Plan plan, Request.Node head, ItemRange range, int bytesEach) {
        byte[] advanced = Records.cursor(new Records.Cursor(range.segment(), range.to()));
        plan.ops.add(Op.setData(
                layout.partition(range.partition()), advanced, head.stat().getVersion()));
        claim(plan, new Planned(range, bytesEach, true));
    }

    private void claim(Plan plan, Planned planned) {
        plan.ops.add(QueueNodes.create(layout.claim(planned.range(), owner), Op.NO_DATA));
        plan.ranges.add(planned);
        plan.items += planned.range().size();
        plan.bytes += (long) planned.range().size() * planned.itemBytes();
    }
}
