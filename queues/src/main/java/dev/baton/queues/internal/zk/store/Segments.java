package dev.baton.queues.internal.zk.store;

import dev.baton.session.internal.runtime.Futures;
import dev.baton.session.internal.wire.Request;
import java.util.concurrent.CompletableFuture;
import org.apache.zookeeper.data.Stat;

/**
 * The rules of segments, which are the folders that hold a partition's items. Only the last is open for puts, and its
 * version is 0. One transaction seals it, by writing it, and creates the next. A sealed segment is removed once empty,
 * and its number is never used again.
 */
public final class Segments {
    public static final int OPEN = 0;
    /** A segment is sealed at this many items. Each producer may add one batch before it notices. */
    public static final int ITEMS = 8_192;

    public static final int LEAST_ITEM_BYTES = 1_024;

    private Segments() {}

    /** How many items were ever created in it: the next one's offset. The child version counts creates and deletes. */
    public static int created(Stat segment) {
        return (segment.getCversion() + segment.getNumChildren()) >>> 1;
    }

    public static boolean isSealed(Stat segment) {
        return segment.getVersion() != OPEN;
    }

    /** The size that a new segment declares for its items, so that consumers can bound a read beforehand. */
    public static int itemBytesFor(int largest) {
        return Math.max(LEAST_ITEM_BYTES, Integer.highestOneBit(largest - 1) << 1);
    }

    /** As {@link #removeIfFinished}, for a caller that does not wait. */
    public static void removeIfFinishedLater(QueueNodes queue, int partition, long segment) {
        Futures.logFailure(removeIfFinished(new QueueNodes(queue.session(), queue.layout()), partition, segment));
    }

    /** Completes once the delete, if any, is on its way. */
    public static CompletableFuture<?> removeIfFinished(QueueNodes queue, int partition, long segment) {
        String path = queue.layout().segment(partition, segment);
        return queue.ask(new Request.Exists(path, false)).thenAccept(stat -> {
            if (stat.isOk() && isSealed(stat.value()) && stat.value().getNumChildren() == 0) {
                queue.deleteIfEmpty(path, stat.value().getVersion());
            }
        });
    }
}
