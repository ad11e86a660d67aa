package dev.baton.queues.internal.zk.control;

import static dev.baton.queues.internal.zk.store.Steps.until;

import dev.baton.queues.internal.Item;
import dev.baton.queues.internal.zk.store.ItemRange;
import dev.baton.queues.internal.zk.store.QueueNodes;
import dev.baton.queues.internal.zk.store.Records;
import dev.baton.queues.internal.zk.store.TimeIndex;
import dev.baton.session.internal.wire.Paths;
import dev.baton.session.internal.wire.Request;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.IntStream;

/** An item's node as it was read. */
record StoredItem(String path, Request.Node node) {
    /** Those of the range's items that exist, in order. */
    static CompletableFuture<List<StoredItem>> read(QueueNodes queue, ItemRange range, int itemBytes) {
        List<String> paths = range.paths(queue.layout());
        return queue.nodes(paths, itemBytes).thenApply(nodes -> existing(paths, nodes));
    }

    /** Gives the range's items to the visitor, one read at a time, until it gives true. */
    static CompletableFuture<Boolean> untilPart(
            QueueNodes queue,
            ItemRange range,
            int itemBytes,
            Function<List<StoredItem>, CompletableFuture<Boolean>> visitor) {
        return until(
                range.inParts(queue.nodesPerRead(itemBytes)),
                part -> read(queue, part, itemBytes).thenCompose(visitor));
    }

    /** Those of the entries that exist, in order. The caller bounds their total size. */
    static CompletableFuture<List<StoredItem>> read(QueueNodes queue, List<TimeIndex.Entry> entries) {
        List<String> paths = TimeIndex.paths(entries);
        return queue.nodes(entries).thenApply(nodes -> existing(paths, nodes));
    }

    private static List<StoredItem> existing(List<String> paths, List<Optional<Request.Node>> nodes) {
        return IntStream.range(0, paths.size())
                .filter(i -> nodes.get(i).isPresent())
                .mapToObj(i -> new StoredItem(paths.get(i), nodes.get(i).orElseThrow()))
                .toList();
    }

    Item item() {
        return Records.itemOrForeign(path, node);
    }

    /** For an item in a segment. */
    int offset() {
        return Integer.parseInt(Paths.name(path));
    }
}
