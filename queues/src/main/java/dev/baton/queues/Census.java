package dev.baton.queues;

import dev.baton.queues.internal.Counts;
import dev.baton.queues.internal.Settings;
import dev.baton.session.internal.wire.Request;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.apache.zookeeper.data.Stat;

/** Counts a queue's items from the child counts of its segments and bins, without listing any item. */
final class Census {
    private final Tree tree;
    private final Layout layout;
    private final int partitions;

    Census(Tree tree, Settings settings) {
        this.tree = tree;
        this.layout = tree.layout();
        this.partitions = settings.storedPartitions();
    }

    /**
     * The partitions are read before the shelves, so only an item that enters a partition can be missed. That rings the
     * bell, and then a count of nothing is taken again.
     */
    CompletableFuture<QueueStats> take() {
        return rings().thenCompose(before -> count().thenCompose(counts -> counts.isEmpty()
                ? rings().thenCompose(after -> after.equals(before) ? Tree.<QueueStats>done(counts) : take())
                : Tree.<QueueStats>done(counts)));
    }

    private CompletableFuture<Long> rings() {
        return tree.need(new Request.Exists(layout.bell(), false)).thenApply(Stat::getMzxid);
    }

    private CompletableFuture<Counts> count() {
        return tree.children(layout.returned())
                .thenApply(names -> Run.parseAll(names, partitions))
                .thenCompose(returned -> Tree.each(
                        IntStream.range(0, partitions).boxed().toList(),
                        partition -> count(
                                partition,
                                returned.stream()
                                        .filter(run -> run.partition() == partition)
                                        .toList())))
                .thenCompose(each -> Shelf.delayed(layout)
                        .count(tree)
                        .thenCombine(
                                Shelf.dead(layout).count(tree),
                                (delayed, dead) -> each.stream()
                                        .reduce(new Counts(0, 0, delayed, dead, Duration.ZERO), Counts::plus)));
    }

    private CompletableFuture<Counts> count(int partition, List<Run> returned) {
        String path = layout.partition(partition);
        return tree.need(new Request.GetData(path, false))
                .thenCompose(head -> tree.children(path).thenCompose(names -> {
                    Records.Cursor cursor = Records.cursor(path, head.data());
                    List<Long> numbers = Layout.numbers(names);
                    return Tree.each(
                                    numbers,
                                    number -> tree.find(new Request.Exists(layout.segment(partition, number), false)))
                            .thenCompose(segments -> {
                                List<Run> waiting = new ArrayList<>(returned);
                                long stored = 0;
                                for (int i = 0; i < numbers.size(); i++) {
                                    long number = numbers.get(i);
                                    Stat segment = segments.get(i).orElseGet(Stat::new);
                                    int from = number == cursor.segment() ? cursor.offset() : 0;
                                    stored += segment.getNumChildren();
                                    if (number >= cursor.segment() && Segments.created(segment) > from) {
                                        waiting.add(new Run(partition, number, from, Segments.created(segment), 0, 0));
                                    }
                                }
                                return divide(stored, waiting);
                            });
                }));
    }

    /** What is stored and not waiting is in flight. */
    private CompletableFuture<Counts> divide(long stored, List<Run> waiting) {
        long unclaimed = Math.min(stored, waiting.stream().mapToLong(Run::size).sum());
        if (unclaimed == 0) {
            return Tree.done(new Counts(0, stored, 0, 0, Duration.ZERO));
        }
        long now = tree.core().loop().wallMillis();
        Run first = waiting.get(0);
        int backingOff = first.notBefore() > now ? 1 : 0;
        return tree.find(new Request.Exists(layout.item(first, first.from()), false))
                .thenApply(oldest -> {
                    long age = unclaimed == backingOff
                            ? 0
                            : Math.max(0, now - oldest.map(Stat::getCtime).orElse(now));
                    return new Counts(
                            unclaimed - backingOff, stored - unclaimed, backingOff, 0, Duration.ofMillis(age));
                });
    }
}
