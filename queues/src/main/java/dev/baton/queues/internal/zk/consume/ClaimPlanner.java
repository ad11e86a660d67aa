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
import dev.baton.session.internal.runtime.Futures;
import dev.baton.session.internal.wire.Op;
import dev.baton.session.internal.wire.Request;
import dev.baton.session.internal.wire.Result;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.apache.zookeeper.KeeperException.Code;

/**
 * Finds out what a consumer could claim, and plans the transaction that claims it. That is a look, and takes one round
 * trip. Ranges that were returned come first. Items that were never claimed are taken by advancing their partition's
 * cursor at the version that was read, so only one consumer can get them.
 *
 * <p>An ordered partition must have at most one claim, and that of its oldest items. A look reads the cursors, then the
 * claims, then the returned ranges, and every claim of an ordered partition writes its cursor. So if the transaction
 * applies, nobody has claimed since the cursor was read. A claim that was open then has shown up in one of the two
 * listings, unless all its items were finished. On the loop.
 */
final class ClaimPlanner {
    private static final int READ_BYTES = 8 << 20;
    /** An ordered range is short, so that a consumer soon gets round to the other partitions. */
    private static final int ORDERED_RANGE = 32;

    /** What a look found. With no ranges, there is nothing to claim now. */
    static final class Plan {
        final List<ItemRange> ranges = new ArrayList<>();
        final List<Op> ops = new ArrayList<>();
        /** When the first backoff ends, in milliseconds since the epoch. */
        long dueAt = Long.MAX_VALUE;
        /** Items of a dead consumer were passed over, since this consumer holds one such item already. */
        boolean leftSuspects;
        /** One for each partition whose outdated segment was read. Each is done once the right segment is known. */
        private final List<CompletableFuture<?>> corrections = new ArrayList<>();
    }

    /** How much the consumer can take: items, or partitions of an ordered queue. */
    record Demand(int amount, boolean takesSuspect) {}

    /** What a look read: a cursor and a segment for each partition, and the partitions that may not be claimed. */
    private record View(List<Result<Request.Node>> nodes, Set<Integer> closed, List<ItemRange> returned) {}

    private final QueueNodes queue;
    private final Layout layout;
    private final Settings settings;
    private final ItemSink sink;
    private final String owner;
    /** For each partition, a segment such that all items of earlier ones have been claimed. */
    private final long[] segments;

    private int nextPartition;

    ClaimPlanner(QueueNodes queue, Settings settings, ItemSink sink, String owner) {
        this.queue = queue;
        this.layout = queue.layout();
        this.settings = settings;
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
        Supplier<?> signal = watchSignal ? sendOnce(new Request.Exists(layout.readySignal(), true), lost) : () -> true;
        Supplier<List<Result<Request.Node>>> heads = sendOnce(new Request.GetMany(paths), lost);
        Supplier<List<ItemRange>> claims = settings.isOrdered() ? listOnce(layout.claims(), lost) : List::of;
        Supplier<List<ItemRange>> returned = listOnce(layout.returned(), lost);
        return atOnce(lost, reply -> reply).thenCompose(losses -> {
            if (losses.contains(true)) {
                return look(watchSignal, demand);
            }
            // Throws if the watch could not be armed.
            var unused = signal.get();
            Set<Integer> closed = new HashSet<>();
            claims.get().forEach(range -> closed.add(range.partition()));
            List<ItemRange> ranges = returned.get();
            Plan plan = plan(new View(heads.get(), closed, ranges), demand.get());
            boolean looksAgain = plan.ranges.isEmpty() && !plan.corrections.isEmpty();
            return atOnce(plan.corrections, step -> step.thenApply(result -> true))
                    .thenCompose(corrected -> looksAgain ? look(watchSignal, demand) : done(plan));
        });
    }

    /**
     * Sends a read with no retry, since retries could change the order of a look's reads.
     *
     * @param lost gets a future that tells whether the reply was lost with the connection
     * @return the answer, to be asked for once that future is done
     */
    private <T> Supplier<T> sendOnce(Request<T> request, List<CompletableFuture<Boolean>> lost) {
        CompletableFuture<Result<T>> reply = new CompletableFuture<>();
        queue.session().send(request, reply::complete);
        lost.add(reply.thenApply(result -> result.is(Code.CONNECTIONLOSS)));
        return () -> queue.needed(request, reply.join());
    }

    private Supplier<List<ItemRange>> listOnce(String path, List<CompletableFuture<Boolean>> lost) {
        Supplier<Request.Children> children = sendOnce(new Request.GetChildren(path, false), lost);
        return () -> ItemRange.parseAll(children.get().names(), segments.length);
    }

    private Plan plan(View view, Demand demand) {
        Plan plan = new Plan();
        if (demand.amount() <= 0) {
            return plan;
        }
        int rangeLength = settings.isOrdered() ? Math.min(1 + sink.lookahead(), ORDERED_RANGE) : demand.amount();
        for (ItemRange range : view.returned()) {
            // Only the oldest range of an ordered partition may go, and nothing fresh may pass it.
            if (settings.isOrdered() && !view.closed().add(range.partition())) {
                continue;
            }
            if (range.notBefore() > queue.core().loop().wallMillis()) {
                plan.dueAt = Math.min(plan.dueAt, range.notBefore());
            } else if (range.isSuspect() && !demand.takesSuspect()) {
                plan.leftSuspects = true;
            } else {
                takeReturned(plan, view, range, range.isSuspect() ? 1 : rangeLength);
                return plan;
            }
        }
        int bytesLeft = READ_BYTES;
        int first = nextPartition;
        for (int i = 0; i < segments.length && plan.ranges.size() < demand.amount() && bytesLeft > 0; i++) {
            int partition = (first + i) % segments.length;
            if (!view.closed().contains(partition)) {
                bytesLeft -= takeFresh(plan, view, partition, rangeLength, bytesLeft);
            }
        }
        return plan;
    }

    private void takeReturned(Plan plan, View view, ItemRange range, int most) {
        if (settings.isOrdered()) {
            Request.Node head = head(view, range.partition());
            plan.ops.add(Op.setData(
                    layout.partition(range.partition()),
                    head.data(),
                    head.stat().getVersion()));
        }
        int end = range.from() + Math.min(most, range.size());
        plan.ops.add(Op.delete(layout.returned(range)));
        if (end < range.to()) {
            plan.ops.add(QueueNodes.create(layout.returned(range.part(end, range.to())), Op.NO_DATA));
        }
        claim(plan, range.part(range.from(), end));
    }

    /** Plans to claim items at the cursor. Returns an upper bound of their size in bytes. */
    private int takeFresh(Plan plan, View view, int partition, int most, int bytesLeft) {
        Request.Node head = head(view, partition);
        Records.Cursor cursor = Records.cursor(layout.partition(partition), head.data());
        long number = segments[partition];
        if (cursor.segment() > number) {
            segments[partition] = cursor.segment();
            plan.corrections.add(done(true));
            return 0;
        }
        String path = layout.segment(partition, number);
        Result<Request.Node> read = view.nodes().get(2 * partition + 1);
        Request.Node segment =
                queue.core().found(new Request.GetData(path, false), read).orElse(null);
        if (segment == null) {
            plan.corrections.add(skipRemoved(partition));
            return 0;
        }
        int from = cursor.segment() == number ? cursor.offset() : 0;
        int available = Segments.created(segment.stat()) - from;
        if (available <= 0) {
            if (Segments.isSealed(segment.stat())) {
                Futures.logFailure(Segments.removeIfFinished(queue, partition, segments[partition]++));
                plan.corrections.add(done(true));
            }
            return 0;
        }
        int itemBytes = Records.segment(path, segment.data());
        int count =
                Math.min(Math.min(available, most), Math.min(ItemRange.MAX_ITEMS, Math.max(1, bytesLeft / itemBytes)));
        byte[] advanced = Records.cursor(new Records.Cursor(number, from + count));
        plan.ops.add(
                Op.setData(layout.partition(partition), advanced, head.stat().getVersion()));
        claim(plan, new ItemRange(partition, number, from, from + count, 0, 0));
        nextPartition = (partition + 1) % segments.length;
        return count * itemBytes;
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

    private void claim(Plan plan, ItemRange range) {
        plan.ops.add(QueueNodes.create(layout.claim(range, owner), Op.NO_DATA));
        plan.ranges.add(range);
    }
}
