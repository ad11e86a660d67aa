package dev.baton.queues.internal.zk.store;

import static dev.baton.queues.internal.zk.store.Steps.done;
import static dev.baton.queues.internal.zk.store.Steps.oneByOne;

import dev.baton.session.internal.wire.Op;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.zookeeper.data.Stat;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds the earliest entries in the buckets of a {@link TimeIndex}. It holds one bucket's names at a time, and never
 * lists a bucket so large that the reply would drop the connection. On the loop.
 */
public final class BucketReader {
    /** With names of at most 55 bytes, such a listing stays well below the largest reply that a session takes. */
    public static final int LARGEST_BUCKET = 1_000_000;

    private static final Logger LOG = LoggerFactory.getLogger(BucketReader.class);
    private static final Comparator<TimeIndex.Entry> EARLIEST_FIRST =
            Comparator.comparingLong(TimeIndex.Entry::time).thenComparing(TimeIndex.Entry::id);

    private final int largestBucket;
    private final Set<String> reported = new HashSet<>();

    public BucketReader() {
        this(LARGEST_BUCKET);
    }

    public BucketReader(int largestBucket) {
        this.largestBucket = largestBucket;
    }

    /** Up to so many of the wanted entries, earliest first. Buckets that turn out empty are removed. */
    public CompletableFuture<List<TimeIndex.Entry>> earliest(
            QueueNodes queue, List<TimeIndex.Folder> buckets, Predicate<TimeIndex.Entry> wanted, int most) {
        Queue<TimeIndex.Entry> kept = new PriorityQueue<>(EARLIEST_FIRST.reversed());
        Function<TimeIndex.Folder, CompletableFuture<?>> read =
                bucket -> names(queue, bucket).thenAccept(names -> {
                    for (String name : names) {
                        TimeIndex.parse(bucket, name).filter(wanted).ifPresent(kept::add);
                        if (kept.size() > most) {
                            kept.remove();
                        }
                    }
                });
        return oneByOne(buckets, read)
                .thenApply(listed -> kept.stream().sorted(EARLIEST_FIRST).toList());
    }

    private CompletableFuture<List<String>> names(QueueNodes queue, TimeIndex.Folder bucket) {
        return queue.stat(bucket.path()).thenCompose(stat -> {
            int size = stat.map(Stat::getNumChildren).orElse(0);
            if (size == 0) {
                queue.deleteIfEmpty(bucket.path(), Op.ANY_VERSION);
            } else if (size <= largestBucket) {
                return queue.childrenIfAny(bucket.path());
            } else if (reported.add(bucket.path())) {
                LOG.error(
                        "{} holds {} items, and no more than {} can be listed; they stay there",
                        bucket.path(),
                        size,
                        largestBucket);
            }
            return done(List.of());
        });
    }
}
