package dev.baton.queues.internal.zk;

import static dev.baton.queues.internal.zk.store.Steps.atOnce;
import static dev.baton.queues.internal.zk.store.Steps.done;

import dev.baton.queues.QueueStats;
import dev.baton.queues.internal.Counts;
import dev.baton.queues.internal.zk.store.ItemRange;
import dev.baton.queues.internal.zk.store.Layout;
import dev.baton.queues.internal.zk.store.QueueNodes;
import dev.baton.queues.internal.zk.store.Records;
import dev.baton.queues.internal.zk.store.Segments;
import dev.baton.queues.internal.zk.store.Steps;
import dev.baton.queues.internal.zk.store.TimeIndex;
import dev.baton.session.internal.wire.Request;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.apache.zookeeper.data.Stat;

/** Counts a queue's items from the child counts of its segments and buckets, without listing any item. */
record ItemCounter(QueueNodes queue, Layout layout, int partitions) {
    /**
     * The count is not one snapshot, but it never calls a queue empty that was not. Partitions are read before delayed
     * items and dead letters, so only an item that moves into a partition meanwhile can be missed. Such a move writes the
     * ready signal, so a count of nothing is taken again if the signal has changed.
     */
    CompletableFuture<QueueStats> take() {
        return lastSignal()
                .thenCompose(before -> count().thenCompose(counts -> counts.isEmpty()
                        ? lastSignal()
                                .thenCompose(after -> after.equals(before) ? Steps.<QueueStats>done(counts) : take())
                        : Steps.<QueueStats>done(counts)));
    }

    private CompletableFuture<Long> lastSignal() {
        return queue.need(new Request.Exists(layout.readySignal(), false)).thenApply(Stat::getMzxid);
    }

    private CompletableFuture<Counts> count() {
        List<Integer> all = IntStream.range(0, partitions).boxed().toList();
        return queue.children(layout.returned())
                .thenApply(names -> ItemRange.parseAll(names, partitions))
                .thenCompose(returned -> atOnce(all, partition -> countPartition(partition, returned)))
                .thenCompose(each ->
                        countIndexes().thenApply(indexed -> each.stream().reduce(indexed, Counts::plus)));
    }

    private CompletableFuture<Counts> countIndexes() {
        CompletableFuture<Long> delayed = TimeIndex.delayed(layout).count(queue);
        CompletableFuture<Long> dead = TimeIndex.dead(layout).count(queue);
        return delayed.thenCombine(dead, (waiting, letters) -> new Counts(0, 0, waiting, letters, Duration.ZERO));
    }

    private CompletableFuture<Counts> countPartition(int partition, List<ItemRange> returned) {
        String path = layout.partition(partition);
        return queue.need(new Request.GetData(path, false))
                .thenCompose(head -> queue.children(path)
                        .thenCompose(names -> countSegments(
                                partition, Records.cursor(path, head.data()), Layout.numbers(names), returned)));
    }

    private CompletableFuture<Counts> countSegments(
            int partition, Records.Cursor cursor, List<Long> numbers, List<ItemRange> returned) {
        return atOnce(numbers, number -> queue.stat(layout.segment(partition, number)))
                .thenCompose(segments -> {
                    List<ItemRange> waiting = new ArrayList<>(returned);
                    waiting.removeIf(range -> range.partition() != partition);
                    long stored = 0;
                    for (int i = 0; i < numbers.size(); i++) {
                        long number = numbers.get(i);
                        Stat segment = segments.get(i).orElseGet(Stat::new);
                        int from = number == cursor.segment() ? cursor.offset() : 0;
                        stored += segment.getNumChildren();
                        if (number >= cursor.segment() && Segments.created(segment) > from) {
                            waiting.add(new ItemRange(partition, number, from, Segments.created(segment), 0, 0));
                        }
                    }
                    return divide(stored, waiting);
                });
    }

    /** What is stored and not waiting is in flight. */
    private CompletableFuture<Counts> divide(long stored, List<ItemRange> waiting) {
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
