package dev.baton.queues;

import dev.baton.session.internal.wire.Request;
import java.util.concurrent.CompletableFuture;
import org.apache.zookeeper.data.Stat;

/**
 * The rules of segments. A partition's last segment is open, at version 0. One transaction seals it, by writing it, and
 * creates the next. A sealed segment is removed once empty, and its number is never used again.
 */
final class Segments {
    static final int OPEN = 0;
    /** A segment is sealed at this many items. Each producer may add one batch before it notices. */
    static final int ITEMS = 8_192;

    static final int LEAST_ITEM_BYTES = 1_024;

    private Segments() {}

    /** How many items were ever created in it, which is the next one's offset. */
    static int created(Stat segment) {
        return (segment.getCversion() + segment.getNumChildren()) >>> 1;
    }

    static boolean isSealed(Stat segment) {
        return segment.getVersion() != OPEN;
    }

    /** The size that a new segment declares for its items, so that consumers can bound a read beforehand. */
    static int itemBytesFor(int largest) {
        return Math.max(LEAST_ITEM_BYTES, Integer.highestOneBit(largest - 1) << 1);
    }

    /** Completes once the delete, if any, is on its way. */
    static CompletableFuture<?> removeIfFinished(Tree tree, int partition, long segment) {
        String path = tree.layout().segment(partition, segment);
        return tree.ask(new Request.Exists(path, false)).thenAccept(stat -> {
            if (stat.isOk() && isSealed(stat.value()) && stat.value().getNumChildren() == 0) {
                tree.deleteIfEmpty(path, stat.value().getVersion());
            }
        });
    }
}
