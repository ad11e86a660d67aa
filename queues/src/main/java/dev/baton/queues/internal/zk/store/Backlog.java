package dev.baton.queues.internal.zk.store;

import static dev.baton.queues.internal.zk.store.Steps.atOnce;
import static dev.baton.queues.internal.zk.store.Steps.done;

import dev.baton.queues.internal.Settings;
import dev.baton.session.internal.wire.Request;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.zookeeper.data.Stat;

/**
 * Where a queue's ready items are, from its cursors, its returned ranges and its segments' child counts. No item is listed
 * or read. It is not one snapshot, so a change that rests on it must check the cursor or the returned range.
 *
 * @param partitions in the order in which consumers prefer them, if they have one: the most urgent first
 * @param signal the zxid of the ready signal before anything else was read
 */
public record Backlog(List<Partition> partitions, long signal) {
    /**
     * One segment's counts, and the size that none of its items passes.
     *
     * @param created how many items it has ever had, which is final unless it is the partition's last
     * @param stored how many it has now
     */
    public record Segment(int created, int stored, int itemBytes) {}

    /** One partition or level. Its returned ranges come oldest first. */
    public record Partition(
            int number,
            Records.Cursor cursor,
            int cursorVersion,
            NavigableMap<Long, Segment> segments,
            List<ItemRange> returned) {
        /** The items that were never claimed, as one range for each segment, however long. */
        public List<ItemRange> fresh() {
            List<ItemRange> ranges = new ArrayList<>();
            segments.tailMap(cursor.segment(), true).forEach((segment, counts) -> {
                int from = segment == cursor.segment() ? cursor.offset() : 0;
                if (counts.created() > from) {
                    ranges.add(new ItemRange(number, segment, from, counts.created(), 0, 0));
                }
            });
            return ranges;
        }

        /** All that no consumer holds, in the order in which they are handed out. */
        public List<ItemRange> waiting() {
            return Stream.concat(returned.stream(), fresh().stream()).toList();
        }

        /** The size that no item of the range passes. */
        public int itemBytes(ItemRange range) {
            Segment segment = segments.get(range.segment());
            return segment == null ? Segments.LEAST_ITEM_BYTES : segment.itemBytes();
        }
    }

    public static CompletableFuture<Backlog> read(QueueNodes queue, Settings settings) {
        Layout layout = queue.layout();
        int count = settings.storedPartitions();
        List<String> paths = new ArrayList<>();
        IntStream.range(0, count).forEach(partition -> paths.add(layout.partition(partition)));
        paths.addAll(List.of(layout.returned(), layout.readySignal()));
        List<Integer> order = IntStream.range(0, count)
                .mapToObj(i -> settings.isOrdered() ? i : count - 1 - i)
                .toList();
        return queue.fixedNodes(paths).thenCompose(nodes -> {
            boolean anyReturned = nodes.get(count).stat().getNumChildren() > 0;
            long signal = nodes.get(count + 1).stat().getMzxid();
            return (anyReturned ? queue.children(layout.returned()) : done(List.<String>of()))
                    .thenApply(names -> ItemRange.parseAll(names, count))
                    .thenCompose(returned -> partitions(queue, order, nodes, returned))
                    .thenApply(partitions -> new Backlog(partitions, signal));
        });
    }

    public Partition partition(int number) {
        return partitions.stream()
                .filter(each -> each.number() == number)
                .findAny()
                .orElseThrow();
    }

    /** A partition's only segment is usually the one at its cursor, so one read of those saves listing each. */
    private static CompletableFuture<List<Partition>> partitions(
            QueueNodes queue, List<Integer> order, List<Request.Node> heads, List<ItemRange> returned) {
        Layout layout = queue.layout();
        List<Records.Cursor> cursors = new ArrayList<>();
        List<String> guesses = new ArrayList<>();
        for (int number = 0; number < order.size(); number++) {
            cursors.add(
                    Records.cursor(layout.partition(number), heads.get(number).data()));
            guesses.add(layout.segment(number, cursors.get(number).segment()));
        }
        return queue.snapshot(guesses)
                .thenCompose(guessed -> atOnce(order, number -> {
                    Records.Cursor cursor = cursors.get(number);
                    Stat head = heads.get(number).stat();
                    // One that was claimed and given back since the cursor was read would otherwise count twice.
                    List<ItemRange> own = returned.stream()
                            .filter(range ->
                                    range.partition() == number && cursor.isPast(range.segment(), range.from()))
                            .toList();
                    CompletableFuture<NavigableMap<Long, Segment>> segments = head.getNumChildren() == 1
                                    && guessed.get(number).isPresent()
                            ? done(segments(layout, number, List.of(cursor.segment()), List.of(guessed.get(number))))
                            : listSegments(queue, number);
                    return segments.thenApply(found -> new Partition(number, cursor, head.getVersion(), found, own));
                }));
    }

    private static CompletableFuture<NavigableMap<Long, Segment>> listSegments(QueueNodes queue, int partition) {
        Layout layout = queue.layout();
        return queue.children(layout.partition(partition))
                .thenApply(Layout::numbers)
                .thenCompose(numbers -> {
                    List<String> paths = numbers.stream()
                            .map(number -> layout.segment(partition, number))
                            .toList();
                    return queue.nodes(paths, QueueNodes.SMALL_RECORD)
                            .thenApply(nodes -> segments(layout, partition, numbers, nodes));
                });
    }

    private static NavigableMap<Long, Segment> segments(
            Layout layout, int partition, List<Long> numbers, List<Optional<Request.Node>> nodes) {
        NavigableMap<Long, Segment> segments = new TreeMap<>();
        for (int i = 0; i < numbers.size(); i++) {
            long number = numbers.get(i);
            nodes.get(i).ifPresent(node -> {
                int itemBytes = Records.segment(layout.segment(partition, number), node.data());
                segments.put(
                        number,
                        new Segment(Segments.created(node.stat()), node.stat().getNumChildren(), itemBytes));
            });
        }
        return segments;
    }
}
