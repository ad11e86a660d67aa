package dev.baton.queues.internal.zk.control;

import static dev.baton.queues.internal.zk.store.Steps.atOnce;
import static dev.baton.queues.internal.zk.store.Steps.done;

import dev.baton.queues.internal.Counts;
import dev.baton.queues.internal.zk.store.Backlog;
import dev.baton.queues.internal.zk.store.ItemRange;
import dev.baton.queues.internal.zk.store.Layout;
import dev.baton.queues.internal.zk.store.QueueNodes;
import dev.baton.queues.internal.zk.store.QueueState;
import dev.baton.queues.internal.zk.store.TimeIndex;
import dev.baton.session.internal.wire.Request;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.zookeeper.data.Stat;

/** Counts a queue's items from the child counts of its segments and buckets, without listing any item. */
final class ItemCounter {
    private final QueueNodes queue;
    private final Layout layout;
    private final QueueState state;

    ItemCounter(QueueNodes queue, QueueState state) {
        this.queue = queue;
        this.layout = queue.layout();
        this.state = state;
    }

    /**
     * The count is not one snapshot, but it never calls a queue empty that was not. Partitions are read before delayed
     * items and dead letters, so only an item that moves into a partition meanwhile can be missed. Such a move writes the
     * ready signal, so a count of nothing is taken again if the signal has changed.
     */
    CompletableFuture<Counts> take() {
        Counts none = new Counts(0, 0, 0, 0, Duration.ZERO, state.paused());
        return Backlog.read(queue, state.settings())
                .thenCompose(backlog -> atOnce(backlog.partitions(), this::count)
                        .thenApply(each -> each.stream().reduce(none, Counts::plus))
                        .thenCompose(inPartitions -> addIndexes(inPartitions, backlog.signal())));
    }

    private CompletableFuture<Counts> addIndexes(Counts inPartitions, long signalBefore) {
        return queue.fixedNodes(List.of(layout.delayed(), layout.dead(), layout.readySignal()))
                .thenCompose(nodes -> {
                    boolean anyFolder = nodes.get(0).stat().getNumChildren()
                                    + nodes.get(1).stat().getNumChildren()
                            > 0;
                    if (!anyFolder) {
                        return unlessMissed(
                                inPartitions, signalBefore, nodes.get(2).stat());
                    }
                    return countIndexes()
                            .thenCompose(indexed -> queue.need(new Request.Exists(layout.readySignal(), false))
                                    .thenCompose(
                                            signal -> unlessMissed(inPartitions.plus(indexed), signalBefore, signal)));
                });
    }

    private CompletableFuture<Counts> unlessMissed(Counts counts, long signalBefore, Stat signal) {
        return counts.isEmpty() && signal.getMzxid() != signalBefore ? take() : done(counts);
    }

    private CompletableFuture<Counts> countIndexes() {
        CompletableFuture<Long> delayed = TimeIndex.delayed(layout).count(queue);
        CompletableFuture<Long> dead = TimeIndex.dead(layout).count(queue);
        return delayed.thenCombine(dead, (waiting, letters) -> new Counts(0, 0, waiting, letters, Duration.ZERO));
    }

    /** What is stored and not waiting is in flight. */
    private CompletableFuture<Counts> count(Backlog.Partition partition) {
        List<ItemRange> waiting = partition.waiting();
        long stored = partition.segments().values().stream()
                .mapToLong(Backlog.Segment::stored)
                .sum();
        long unclaimed =
                Math.min(stored, waiting.stream().mapToLong(ItemRange::size).sum());
        if (unclaimed == 0) {
            return done(new Counts(0, stored, 0, 0, Duration.ZERO));
        }
        long now = queue.core().loop().wallMillis();
        ItemRange first = waiting.get(0);
        int backingOff = first.notBefore() > now ? 1 : 0;
        return queue.stat(layout.item(first, first.from())).thenApply(oldest -> {
            long age = unclaimed == backingOff
                    ? 0
                    : Math.max(0, now - oldest.map(Stat::getCtime).orElse(now));
            return new Counts(unclaimed - backingOff, stored - unclaimed, backingOff, 0, Duration.ofMillis(age));
        });
    }
}
