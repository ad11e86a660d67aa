package dev.baton.queues.internal.zk.put;

import static dev.baton.queues.internal.zk.store.Steps.atOnce;
import static dev.baton.queues.internal.zk.store.Steps.done;
import static java.util.Objects.requireNonNull;

import dev.baton.queues.internal.zk.store.Layout;
import dev.baton.queues.internal.zk.store.QueueNodes;
import dev.baton.queues.internal.zk.store.Records;
import dev.baton.queues.internal.zk.store.Segments;
import dev.baton.queues.internal.zk.store.WriterNode;
import dev.baton.session.internal.wire.Op;
import dev.baton.session.internal.wire.Paths;
import dev.baton.session.internal.wire.Request;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.apache.zookeeper.CreateMode;

/**
 * Remembers each partition's open segment, so that a put needs no read first. Another producer may have sealed it since,
 * so every transaction checks that it is still open. If that check fails, the partition's segments are listed again.
 */
final class OpenSegments {
    private static final int ITEMS_BEFORE_SHRINKING = 64;
    private static final int SHRINKING_FACTOR = 16;

    private record OpenSegment(long segment, int itemBytes, int created) {}

    /** A partition's open segment if the transaction under way applies, and the index of its last create there. */
    private record Expected(int partition, OpenSegment open, int lastCreate) {}

    private final QueueNodes queue;
    private final Layout layout;
    private final int partitions;
    private final Map<Integer, OpenSegment> known = new HashMap<>();
    private final List<Expected> expected = new ArrayList<>();

    OpenSegments(QueueNodes queue, int partitions) {
        this.queue = queue;
        this.layout = queue.layout();
        this.partitions = partitions;
    }

    boolean areKnown() {
        return known.size() == partitions;
    }

    CompletableFuture<?> locate() {
        List<Integer> unknown = IntStream.range(0, partitions)
                .boxed()
                .filter(partition -> !known.containsKey(partition))
                .toList();
        return atOnce(unknown, partition -> locate(partition, -1));
    }

    private CompletableFuture<Boolean> locate(int partition, long sealed) {
        return queue.children(layout.partition(partition)).thenCompose(names -> {
            long last = Layout.numbers(names).stream().reduce(-1L, Math::max);
            if (last <= sealed) {
                throw layout.missing(layout.segment(partition, sealed + 1));
            }
            String path = layout.segment(partition, last);
            return queue.find(new Request.GetData(path, false)).thenCompose(node -> {
                if (node.isEmpty() || Segments.isSealed(node.get().stat())) {
                    return locate(partition, last);
                }
                int itemBytes = Records.segment(path, node.get().data());
                int created = Segments.created(node.get().stat());
                known.put(partition, new OpenSegment(last, itemBytes, created));
                return done(true);
            });
        });
    }

    /** Adds the operations that append records to a partition, in a new segment wherever the open one will not do. */
    void append(int partition, List<byte[]> records, List<Op> ops) {
        OpenSegment open = requireNonNull(known.get(partition));
        String segment = layout.segment(partition, open.segment());
        ops.add(Op.check(segment, Segments.OPEN));
        int created = open.created();
        String prefix = segment + "/";
        for (int i = 0; i < records.size(); i++) {
            boolean isFull = i == 0 && created >= Segments.ITEMS;
            if (isFull || !suits(open.itemBytes(), created, records, i)) {
                ops.add(Op.setData(segment, Records.segment(open.itemBytes()), Segments.OPEN));
                open = new OpenSegment(open.segment() + 1, sizeFrom(records, i), 0);
                segment = layout.segment(partition, open.segment());
                ops.add(QueueNodes.create(segment, Records.segment(open.itemBytes())));
                created = 0;
                prefix = segment + "/";
            }
            ops.add(Op.create(prefix, records.get(i), CreateMode.PERSISTENT_SEQUENTIAL));
            created++;
        }
        expected.add(new Expected(partition, open, ops.size() - 1));
    }

    /**
     * Consumers size their claims by what a segment declares, so small items do not stay in a segment for large ones.
     * They leave only once it has some items, or sizes that alternate would make a segment for each.
     */
    private static boolean suits(int itemBytes, int created, List<byte[]> records, int next) {
        int bytes = records.get(next).length;
        boolean isFarTooLarge = created >= ITEMS_BEFORE_SHRINKING
                && Segments.itemBytesFor(bytes) * SHRINKING_FACTOR <= itemBytes
                && sizeFrom(records, next) * SHRINKING_FACTOR <= itemBytes;
        return bytes <= itemBytes && !isFarTooLarge;
    }

    /** What a segment that starts with this record declares. */
    private static int sizeFrom(List<byte[]> records, int first) {
        List<byte[]> ahead = records.subList(first, Math.min(records.size(), first + ITEMS_BEFORE_SHRINKING));
        return Segments.itemBytesFor(
                ahead.stream().mapToInt(record -> record.length).max().orElseThrow());
    }

    /** Takes in how the transaction ended. True if it failed because another producer had sealed a segment. */
    boolean learn(WriterNode.Outcome outcome) {
        boolean outdated = false;
        for (Expected each : expected) {
            int partition = each.partition();
            OpenSegment open = each.open();
            if (outcome instanceof WriterNode.Applied applied
                    && !applied.results().isEmpty()) {
                String lastItem = applied.results().get(each.lastCreate()).path();
                int last = Integer.parseInt(Paths.name(lastItem));
                known.put(partition, new OpenSegment(open.segment(), open.itemBytes(), last + 1));
            } else if (!(outcome instanceof WriterNode.Refused refused)) {
                known.remove(partition);
            } else if (refused.isStale() && Paths.parent(refused.op().path()).equals(layout.partition(partition))) {
                known.remove(partition);
                outdated = true;
            }
        }
        expected.clear();
        return outdated;
    }
}
