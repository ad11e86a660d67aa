package dev.baton.queues;

import static java.util.Objects.requireNonNull;

import dev.baton.session.internal.wire.Op;
import dev.baton.session.internal.wire.Paths;
import dev.baton.session.internal.wire.Request;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.apache.zookeeper.CreateMode;

/** What a producer believes each partition's open segment to be. Every transaction checks the belief. */
final class Tails {
    private record Tail(long segment, int itemBytes, int created) {}

    private final Tree tree;
    private final int partitions;
    private final Map<Integer, Tail> known = new HashMap<>();
    /** The tails as they will be if the transaction under way applies, by the index of its last create in each. */
    private final Map<Integer, Map.Entry<Integer, Tail>> expected = new HashMap<>();

    Tails(Tree tree, int partitions) {
        this.tree = tree;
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
        return Tree.each(unknown, partition -> locate(partition, -1));
    }

    private CompletableFuture<Boolean> locate(int partition, long sealed) {
        Layout layout = tree.layout();
        return tree.children(layout.partition(partition)).thenCompose(names -> {
            long last = Layout.numbers(names).stream().reduce(-1L, Math::max);
            if (last <= sealed) {
                throw layout.missing(layout.segment(partition, sealed + 1));
            }
            String path = layout.segment(partition, last);
            return tree.find(new Request.GetData(path, false)).thenCompose(node -> {
                if (node.isEmpty() || Segments.isSealed(node.get().stat())) {
                    return locate(partition, last);
                }
                int itemBytes = Records.segment(path, node.get().data());
                known.put(
                        partition,
                        new Tail(last, itemBytes, Segments.created(node.get().stat())));
                return Tree.done(true);
            });
        });
    }

    /** Adds the operations that append records to a partition, in a new segment if the open one will not do. */
    void append(int partition, List<byte[]> records, List<Op> ops) {
        Layout layout = tree.layout();
        Tail tail = requireNonNull(known.get(partition));
        int largest = records.stream().mapToInt(record -> record.length).max().orElseThrow();
        String segment = layout.segment(partition, tail.segment());
        if (tail.created() >= Segments.ITEMS || largest > tail.itemBytes()) {
            ops.add(Op.setData(segment, Records.segment(tail.itemBytes()), Segments.OPEN));
            tail = new Tail(tail.segment() + 1, Segments.itemBytesFor(largest), 0);
            segment = layout.segment(partition, tail.segment());
            ops.add(Tree.create(segment, Records.segment(tail.itemBytes())));
        } else {
            ops.add(Op.check(segment, Segments.OPEN));
        }
        String prefix = segment + "/";
        records.forEach(record -> ops.add(Op.create(prefix, record, CreateMode.PERSISTENT_SEQUENTIAL)));
        expected.put(ops.size() - 1, Map.entry(partition, tail));
    }

    /** Takes in how the transaction ended. True if it failed because another producer had sealed a segment. */
    boolean learn(Receipt.Outcome outcome) {
        boolean outdated = false;
        for (Map.Entry<Integer, Map.Entry<Integer, Tail>> each : expected.entrySet()) {
            int partition = each.getValue().getKey();
            Tail tail = each.getValue().getValue();
            if (outcome instanceof Receipt.Applied applied && !applied.results().isEmpty()) {
                int last = Integer.parseInt(
                        Paths.name(applied.results().get(each.getKey()).path()));
                known.put(partition, new Tail(tail.segment(), tail.itemBytes(), last + 1));
            } else if (!(outcome instanceof Receipt.Refused refused)) {
                known.remove(partition);
            } else if (refused.isStale()
                    && Paths.parent(refused.op().path()).equals(tree.layout().partition(partition))) {
                known.remove(partition);
                outdated = true;
            }
        }
        expected.clear();
        return outdated;
    }
}
