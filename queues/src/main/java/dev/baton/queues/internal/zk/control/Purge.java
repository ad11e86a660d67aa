package dev.baton.queues.internal.zk.control;

import static dev.baton.queues.internal.zk.store.Steps.done;
import static dev.baton.queues.internal.zk.store.Steps.oneByOne;

import dev.baton.queues.internal.zk.store.Backlog;
import dev.baton.queues.internal.zk.store.ItemRange;
import dev.baton.queues.internal.zk.store.Layout;
import dev.baton.queues.internal.zk.store.QueueNodes;
import dev.baton.queues.internal.zk.store.QueueState;
import dev.baton.queues.internal.zk.store.Records;
import dev.baton.queues.internal.zk.store.Segments;
import dev.baton.queues.internal.zk.store.Steps;
import dev.baton.queues.internal.zk.store.TimeIndex;
import dev.baton.session.internal.wire.Op;
import dev.baton.session.internal.wire.Request;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Removes a queue's delayed items, and then the ready ones that it finds at that time, a few hundred in each transaction.
 *
 * <p>It takes ready items as a consumer claims them: by deleting their returned range, or by advancing the cursor at its
 * version. So an item is either purged or claimed, never both. It creates no node, and so works at a quota. On the loop.
 */
final class Purge {
    private final QueueNodes queue;
    private final Layout layout;
    private final QueueState state;
    private final AtomicLong removed;
    private final int itemsPerWrite;

    private Purge(QueueNodes queue, QueueState state, AtomicLong removed) {
        this.queue = queue;
        this.layout = queue.layout();
        this.state = state;
        this.removed = removed;
        this.itemsPerWrite = queue.itemsPerWrite(Removal.OPS_PER_ITEM);
    }

    /** @param removed is raised with each transaction, so that the count outlasts a session */
    static CompletableFuture<?> run(QueueNodes queue, QueueState state, AtomicLong removed) {
        Purge purge = new Purge(queue, state, removed);
        // Delayed items go first, so that one that falls due meanwhile is found among the ready ones.
        return Listings.untilEntry(queue, TimeIndex.delayed(queue.layout()), purge::removeDelayed)
                .thenCompose(none -> Backlog.read(queue, state.settings()))
                .thenCompose(backlog -> oneByOne(backlog.partitions(), purge::removeFresh)
                        .thenCompose(none -> purge.removeReturned(backlog)));
    }

    private CompletableFuture<Boolean> removeDelayed(List<TimeIndex.Entry> entries) {
        return oneByOne(
                        queue.inReads(entries, TimeIndex.Entry::bytes),
                        read -> oneByOne(Steps.inParts(read, itemsPerWrite), this::removeEntries))
                .thenApply(removedAll -> false);
    }

    private CompletableFuture<Boolean> removeEntries(List<TimeIndex.Entry> entries) {
        return StoredItem.read(queue, entries)
                .thenCompose(items -> items.isEmpty() ? done(true) : remove(List.of(), items))
                .thenCompose(applied -> applied ? done(true) : removeEntries(entries));
    }

    private CompletableFuture<?> removeFresh(Backlog.Partition partition) {
        return oneByOne(partition.fresh(), range -> {
            int itemBytes = partition.itemBytes(range);
            List<ItemRange> parts = range.inParts(Math.min(itemsPerWrite, queue.nodesPerRead(itemBytes)));
            return oneByOne(parts, part -> removeAtCursor(part, itemBytes))
                    .thenCompose(none -> Segments.removeIfFinished(queue, range.partition(), range.segment()));
        });
    }

    /** All items before the range have been claimed or purged. Consumers may be claiming its first ones meanwhile. */
    private CompletableFuture<Boolean> removeAtCursor(ItemRange range, int itemBytes) {
        return StoredItem.read(queue, range, itemBytes)
                .thenCompose(items -> Removal.prepare(queue, state, items)
                        .thenCompose(removal -> advanceCursor(range, items, removal)))
                .thenCompose(over -> over ? done(true) : removeAtCursor(range, itemBytes));
    }

    /** The cursor is read last and the write follows at once, or busy consumers would always move it first. */
    private CompletableFuture<Boolean> advanceCursor(ItemRange range, List<StoredItem> items, Removal removal) {
        String head = layout.partition(range.partition());
        return queue.need(new Request.GetData(head, false)).thenCompose(node -> {
            Records.Cursor cursor = Records.cursor(head, node.data());
            if (cursor.isPast(range.segment(), range.to() - 1)) {
                return done(true);
            }
            List<StoredItem> unclaimed = items.stream()
                    .filter(item -> !cursor.isPast(range.segment(), item.offset()))
                    .toList();
            byte[] advanced = Records.cursor(new Records.Cursor(range.segment(), range.to()));
            Op taking = Op.setData(head, advanced, node.stat().getVersion());
            return write(removal.of(List.of(taking), unclaimed), unclaimed.size());
        });
    }

    /** Consumers may go on giving back items that were there at the start, so it looks until none of those is left. */
    private CompletableFuture<Boolean> removeReturned(Backlog start) {
        return Backlog.read(queue, state.settings()).thenCompose(backlog -> {
            List<ItemRange> ranges = backlog.partitions().stream()
                    .flatMap(partition -> partition.returned().stream())
                    .filter(range -> existedIn(start.partition(range.partition()), range))
                    .toList();
            return ranges.isEmpty()
                    ? done(true)
                    : oneByOne(
                                    ranges,
                                    range -> removeStart(
                                            range,
                                            backlog.partition(range.partition()).itemBytes(range)))
                            .thenCompose(none -> removeReturned(start));
        });
    }

    private static boolean existedIn(Backlog.Partition start, ItemRange range) {
        Backlog.Segment segment = start.segments().get(range.segment());
        return segment != null && range.from() < segment.created();
    }

    /** Removes a returned range, or as much of it as one transaction holds. */
    private CompletableFuture<?> removeStart(ItemRange range, int itemBytes) {
        ItemRange start = range.inParts(itemsPerWrite).get(0);
        List<Op> taking = new ArrayList<>(List.of(Op.delete(layout.returned(range))));
        if (start.to() < range.to()) {
            taking.add(QueueNodes.create(layout.returned(range.part(start.to(), range.to())), Op.NO_DATA));
        }
        // The range may have been holding up an ordered partition.
        taking.add(layout.signalReady());
        return StoredItem.read(queue, start, itemBytes)
                .thenCompose(items -> remove(taking, items))
                .thenCompose(applied -> Segments.removeIfFinished(queue, range.partition(), range.segment()));
    }

    private CompletableFuture<Boolean> remove(List<Op> taking, List<StoredItem> items) {
        return Removal.prepare(queue, state, items)
                .thenCompose(removal -> write(removal.of(taking, items), items.size()));
    }

    /** Gives false if someone else was quicker. */
    private CompletableFuture<Boolean> write(List<Op> ops, int items) {
        Request.Write write = new Request.Write(ops);
        return queue.ask(write).thenApply(result -> {
            boolean lostRace = Removal.lostRace(ops.get(result.failedOp()), result.code());
            if (!lostRace) {
                queue.needed(write, result);
            }
            // After a lost reply, the one who was quicker is most likely the first try.
            removed.addAndGet(result.isOk() || result.inDoubt() ? items : 0);
            return !lostRace;
        });
    }
}
