package dev.baton.queues.internal.zk.consume;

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
 * Finds out, in one round trip, what a consumer could claim, and plans the transaction that claims it. Returned ranges come
 * first; fresh items are taken by advancing their partition's cursor at the version read.
 *
 * <p>Every claim of an ordered partition writes its cursor, and cursors are read before claims, and claims before
 * returned ranges. So if the transaction applies, no claim was open and no returned range was missed.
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
        /** Suspect items wait, and this consumer has one already. */
        boolean leftSuspects;
        /** Reads to finish before the look is repeated, since it was of the wrong segment. */
        private final List<CompletableFuture<?>> corrections = new ArrayList<>();
    }

    /** How much the consumer can take: items, or partitions of an ordered queue. */
    record Demand(int amount, boolean takesSuspect) {}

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

    /** The demand is asked for once the answers are in. */
    CompletableFuture<Plan> look(boolean watchSignal, Supplier<Demand> demand) {
        List<String> paths = new ArrayList<>();
        for (int partition = 0; partition < segments.length; partition++) {
            paths.add(layout.partition(partition));
            paths.add(layout.segment(partition, segments[partition]));
        }
        Request.Exists readySignal = new Request.Exists(layout.readySignal(), true);
        Request.GetMany heads = new Request.GetMany(paths);
        Request.GetChildren claims = new Request.GetChildren(layout.claims(), false);
        Request.GetChildren returned = new Request.GetChildren(layout.returned(), false);
        List<Request<?>> reads = new ArrayList<>();
        if (watchSignal) {
            reads.add(readySignal);
        }
        reads.add(heads);
        if (settings.isOrdered()) {
            reads.add(claims);
        }
        reads.add(returned);
        // Sent once each, since retrying could change their order.
        return QueueNodes.each(reads, this::once).thenCompose(results -> {
            if (results.stream().anyMatch(result -> result.is(Code.CONNECTIONLOSS))) {
                return look(watchSignal, demand);
            }
            if (watchSignal) {
                answer(readySignal, reads, results);
            }
            Set<Integer> closed = new HashSet<>();
            if (settings.isOrdered()) {
                ItemRange.parseAll(answer(claims, reads, results).names(), segments.length)
                        .forEach(range -> closed.add(range.partition()));
            }
            List<ItemRange> ranges =
                    ItemRange.parseAll(answer(returned, reads, results).names(), segments.length);
            Plan plan = plan(new View(answer(heads, reads, results), closed, ranges), demand.get());
            return plan.corrections.isEmpty()
                    ? QueueNodes.done(plan)
                    : QueueNodes.each(plan.corrections, step -> step.thenApply(result -> true))
                            .thenCompose(corrected ->
                                    plan.ranges.isEmpty() ? look(watchSignal, demand) : QueueNodes.done(plan));
        });
    }

    private CompletableFuture<Result<?>> once(Request<?> request) {
        CompletableFuture<Result<?>> result = new CompletableFuture<>();
        queue.session().send(request, result::complete);
        return result;
    }

    @SuppressWarnings("unchecked") // A result has the type of the request at its index.
    private <T> T answer(Request<T> request, List<Request<?>> reads, List<Result<?>> results) {
        return queue.needed(request, (Result<T>) results.get(reads.indexOf(request)));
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

    /** Returns the most bytes that it has added to the read. */
    private int takeFresh(Plan plan, View view, int partition, int most, int bytesLeft) {
        Request.Node head = head(view, partition);
        Records.Cursor cursor = Records.cursor(layout.partition(partition), head.data());
        long number = segments[partition];
        if (cursor.segment() > number) {
            segments[partition] = cursor.segment();
            plan.corrections.add(QueueNodes.done(true));
            return 0;
        }
        String path = layout.segment(partition, number);
        Request.Node segment = queue.found(
                        new Request.GetData(path, false), view.nodes().get(2 * partition + 1))
                .orElse(null);
        if (segment == null) {
            plan.corrections.add(skipRemoved(partition));
            return 0;
        }
        int from = cursor.segment() == number ? cursor.offset() : 0;
        int available = Segments.created(segment.stat()) - from;
        if (available <= 0) {
            if (Segments.isSealed(segment.stat())) {
                Futures.logFailure(Segments.removeIfFinished(queue, partition, segments[partition]++));
                plan.corrections.add(QueueNodes.done(true));
            }
            return 0;
        }
        int itemBytes = Records.segment(path, segment.data());
        int count =
                Math.min(Math.min(available, most), Math.min(ItemRange.MAX_ITEMS, Math.max(1, bytesLeft / itemBytes)));
        plan.ops.add(Op.setData(
                layout.partition(partition),
                Records.cursor(new Records.Cursor(number, from + count)),
                head.stat().getVersion()));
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
        return queue.needed(
                new Request.GetData(layout.partition(partition), false),
                view.nodes().get(2 * partition));
    }

    private void claim(Plan plan, ItemRange range) {
        plan.ops.add(QueueNodes.create(layout.claim(range, owner), Op.NO_DATA));
        plan.ranges.add(range);
    }
}
