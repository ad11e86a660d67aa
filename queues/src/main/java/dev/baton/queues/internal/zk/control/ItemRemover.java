package dev.baton.queues.internal.zk.control;

import static dev.baton.queues.internal.zk.store.Steps.done;
import static dev.baton.queues.internal.zk.store.Steps.until;

import dev.baton.queues.internal.zk.store.Backlog;
import dev.baton.queues.internal.zk.store.ItemRange;
import dev.baton.queues.internal.zk.store.Layout;
import dev.baton.queues.internal.zk.store.QueueNodes;
import dev.baton.queues.internal.zk.store.QueueState;
import dev.baton.queues.internal.zk.store.Records;
import dev.baton.queues.internal.zk.store.Segments;
import dev.baton.queues.internal.zk.store.TimeIndex;
import dev.baton.session.internal.wire.Op;
import dev.baton.session.internal.wire.Request;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Removes one waiting item by its id. The transaction deletes a delayed item's node, as its move into line would, so only
 * one of the two applies.
 *
 * <p>A ready item is cut out of its returned range. If it has never been claimed, the cursor first passes it, and all
 * the items that it passes become returned ranges, which keep their order and go first. So no range ever has a hole, and
 * every client's counts stay exact. On the loop.
 */
final class ItemRemover {
    private final QueueNodes queue;
    private final Layout layout;
    private final QueueState state;
    private final Operator operator;
    private final TimeIndex delayed;
    private final String id;

    /** Where the search found the item. */
    private TimeIndex.@Nullable Entry foundDelayed;

    private @Nullable ItemRange foundReady;

    ItemRemover(QueueNodes queue, QueueState state, Operator operator, String id) {
        this.queue = queue;
        this.layout = queue.layout();
        this.state = state;
        this.operator = operator;
        this.delayed = TimeIndex.delayed(layout);
        this.id = id;
    }

    /** Looks only in the place that the id names. */
    CompletableFuture<Boolean> cancel() {
        TimeIndex.Entry place = delayed.firstPlace(id);
        return queue.stat(place.path()).thenCompose(stat -> stat.isEmpty() ? done(false) : removeDelayed(place));
    }

    /** Delayed items are searched first, so that one that falls due meanwhile is found among the ready ones. */
    CompletableFuture<Boolean> remove() {
        List<Supplier<CompletableFuture<Boolean>>> ways = List.of(this::cancel, this::searchDelayed, this::searchReady);
        return until(ways, Supplier::get);
    }

    private CompletableFuture<Boolean> searchDelayed() {
        return Listings.untilEntry(queue, delayed, entries -> {
                    foundDelayed = entries.stream()
                            .filter(entry -> entry.id().equals(id))
                            .findAny()
                            .orElse(null);
                    return done(foundDelayed != null);
                })
                .thenCompose(any -> foundDelayed == null ? done(false) : removeDelayed(foundDelayed));
    }

    private CompletableFuture<Boolean> removeDelayed(TimeIndex.Entry entry) {
        return operator.join(queue)
                .thenCompose(joined -> StoredItem.read(queue, List.of(entry)))
                .thenCompose(items -> items.isEmpty()
                        ? done(false)
                        : remove(List.of(), items).thenCompose(applied -> applied ? done(true) : removeDelayed(entry)));
    }

    private CompletableFuture<Boolean> searchReady() {
        return Backlog.read(queue, state.settings())
                .thenCompose(backlog -> until(
                        backlog.partitions(),
                        partition -> until(
                                partition.waiting(),
                                range -> StoredItem.untilPart(queue, range, partition.itemBytes(range), items -> {
                                    items.stream()
                                            .filter(stored -> stored.item().id().equals(id))
                                            .forEach(stored ->
                                                    foundReady = range.part(stored.offset(), stored.offset() + 1));
                                    return done(foundReady != null);
                                }))))
                .thenCompose(any -> foundReady == null ? done(false) : removeReady(foundReady));
    }

    /** @param item a range of that one item */
    private CompletableFuture<Boolean> removeReady(ItemRange item) {
        return operator.join(queue)
                .thenCompose(joined -> Backlog.read(queue, state.settings()))
                .thenCompose(backlog -> {
                    Backlog.Partition partition = backlog.partition(item.partition());
                    if (partition.fresh().stream().anyMatch(range -> range.contains(item))) {
                        return operator.write(passFresh(partition, item)).thenCompose(applied -> removeReady(item));
                    }
                    return partition.returned().stream()
                            .filter(range -> range.contains(item))
                            .findAny()
                            .map(range -> cutOut(item, range, partition.itemBytes(range)))
                            .orElse(done(false));
                });
    }

    /** Moves the cursor towards the end of the item, as far as one transaction can. */
    private List<Op> passFresh(Backlog.Partition partition, ItemRange item) {
        List<ItemRange> passed = partition.fresh().stream()
                .filter(range -> range.segment() <= item.segment())
                .map(range -> range.contains(item) ? range.part(range.from(), item.to()) : range)
                .flatMap(range -> range.inParts(ItemRange.mostItems(partition.itemBytes(range))).stream())
                .limit(queue.itemsPerWrite(1))
                .toList();
        ItemRange last = passed.get(passed.size() - 1);
        byte[] cursor = Records.cursor(new Records.Cursor(last.segment(), last.to()));
        List<Op> ops = new ArrayList<>();
        ops.add(Op.setData(layout.partition(partition.number()), cursor, partition.cursorVersion()));
        passed.forEach(range -> ops.add(QueueNodes.create(layout.returned(range), Op.NO_DATA)));
        return ops;
    }

    private CompletableFuture<Boolean> cutOut(ItemRange item, ItemRange range, int itemBytes) {
        return queue.find(new Request.GetData(layout.returned(range), false)).thenCompose(node -> {
            List<Op> taking = new ArrayList<>(List.of(Op.delete(layout.returned(range))));
            if (range.from() < item.from()) {
                ItemRange before = range.part(range.from(), item.from(), range.crashes(), range.notBefore());
                taking.add(QueueNodes.create(
                        layout.returned(before), node.map(Request.Node::data).orElse(Op.NO_DATA)));
            }
            if (item.to() < range.to()) {
                taking.add(QueueNodes.create(layout.returned(range.part(item.to(), range.to())), Op.NO_DATA));
            }
            // The item may have been holding up an ordered partition.
            taking.add(layout.signalReady());
            return StoredItem.read(queue, item, itemBytes).thenCompose(items -> {
                boolean stillThere =
                        items.stream().anyMatch(stored -> stored.item().id().equals(id));
                return stillThere
                        ? remove(taking, items).thenCompose(applied -> applied ? removed(item) : removeReady(item))
                        : done(false);
            });
        });
    }

    private CompletableFuture<Boolean> removed(ItemRange item) {
        Segments.removeIfFinishedLater(queue, item.partition(), item.segment());
        return done(true);
    }

    private CompletableFuture<Boolean> remove(List<Op> taking, List<StoredItem> items) {
        return Removal.prepare(queue, state, items).thenCompose(removal -> operator.write(removal.of(taking, items)));
    }
}
