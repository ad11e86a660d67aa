package dev.baton.queues.internal.zk.store;

import static dev.baton.queues.internal.zk.store.Steps.atOnce;

import dev.baton.queues.internal.ItemIds;
import dev.baton.session.BatonException;
import dev.baton.session.internal.wire.Op;
import dev.baton.session.internal.wire.Paths;
import dev.baton.session.internal.wire.Request;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException.Code;
import org.jspecify.annotations.Nullable;

/**
 * Items stored under a time: when a delayed item is due, or when a dead letter died. A path is {@code
 * <root>/<group>/<bucket>/<time>-<id>-<bytes>}.
 *
 * <p>The two levels keep listings short. Time is cut into periods, and each period has up to 16 buckets. A group holds
 * the buckets of 500 periods. Both are containers, named for the time at which they start. On the loop.
 */
public final class TimeIndex {
    private static final int PERIODS_PER_GROUP = 500;
    /** A writer moves on to the next of a period's buckets after so many entries, in case very many share one time. */
    private static final int ENTRIES_IN_A_ROW = 2_000;

    private static final int BUCKETS_PER_PERIOD = 16;
    private static final int REMEMBERED_BUCKETS = 1_000;
    private static final Pattern ENTRY = Pattern.compile("(\\d{1,18})-([0-9a-f]{24})-(\\d{1,7})");

    /** One stored item. Its record takes at most so many bytes. */
    public record Entry(String path, long time, String id, int bytes) {}

    /** A group or a bucket. */
    public record Folder(String path, long start) {}

    private final String root;
    private final long periodMillis;
    private final Set<String> made = new HashSet<>();
    private @Nullable BatonException refusal;
    private int firstBucket;
    private long filed;

    private TimeIndex(String root, long periodMillis) {
        this.root = root;
        this.periodMillis = periodMillis;
    }

    public static TimeIndex delayed(Layout layout) {
        return new TimeIndex(layout.delayed(), 10_000);
    }

    public static TimeIndex dead(Layout layout) {
        return new TimeIndex(layout.dead(), 60_000);
    }

    /**
     * The operation that files a record. Its bucket is made by requests that are sent now, ahead of it.
     *
     * @param ttlMillis -1 for none
     */
    public Op file(QueueNodes queue, long time, String id, byte[] record, long ttlMillis) {
        if (filed == 0) {
            // Ids are random, so writers that each file only a few do not all fill the same bucket.
            firstBucket = id.hashCode();
        }
        int bucket = Math.floorMod(firstBucket + filed++ / ENTRIES_IN_A_ROW, BUCKETS_PER_PERIOD);
        return file(queue, entry(time, bucket, id, record.length), record, ttlMillis);
    }

    /** As above, in a place that the caller has chosen. */
    public Op file(QueueNodes queue, Entry entry, byte[] record, long ttlMillis) {
        makeBucket(queue, Paths.parent(entry.path()));
        CreateMode mode = ttlMillis < 0 ? CreateMode.PERSISTENT : CreateMode.PERSISTENT_WITH_TTL;
        return new Op.Create(entry.path(), record, mode, ttlMillis);
    }

    /** Where a delayed item waits until it is first due, which its id says. For any other id, nothing is there. */
    public Entry firstPlace(String id) {
        int bucket = (int) (ItemIds.count(id) / ENTRIES_IN_A_ROW % BUCKETS_PER_PERIOD);
        return entry(ItemIds.dueAt(id), bucket, id, ItemIds.sizeBound(id));
    }

    /** @param bucket which of its period's buckets */
    private Entry entry(long time, int bucket, String id, int bytes) {
        // A period's buckets start a millisecond apart, which is all that tells them apart.
        long start = time - time % periodMillis + bucket;
        long group = time - time % (periodMillis * PERIODS_PER_GROUP);
        return new Entry(root + "/" + group + "/" + start + "/" + time + "-" + id + "-" + bytes, time, id, bytes);
    }

    private void makeBucket(QueueNodes queue, String bucket) {
        if (made.size() > REMEMBERED_BUCKETS) {
            made.clear();
        }
        if (!made.add(bucket)) {
            return;
        }
        for (String path : List.of(Paths.parent(bucket), bucket)) {
            Request.Write create = Request.write(Op.create(path, Op.NO_DATA, CreateMode.CONTAINER));
            queue.session().retrying(create, result -> {
                boolean groupReaped = result.is(Code.NONODE) && path.equals(bucket);
                boolean stands = result.isOk() || result.is(Code.NODEEXISTS);
                if (!stands && !groupReaped && !queue.session().hasEnded()) {
                    refusal = result.is(Code.NONODE)
                            ? queue.layout().missing(root)
                            : queue.core().error(create, result);
                }
            });
        }
    }

    /** Whether the refusal is that of filing in a bucket that has been removed, or could not be made. */
    public boolean lacksBucket(WriterNode.Refused refused) {
        return refused.code() == Code.NONODE && holds(refused.op());
    }

    private boolean holds(Op op) {
        return op instanceof Op.Create && op.path().startsWith(root + "/");
    }

    /** Makes the buckets of these operations again, or gives the reason why that is no use. */
    public Optional<BatonException> remakeBuckets(QueueNodes queue, List<Op> ops) {
        Optional<BatonException> error = Optional.ofNullable(refusal);
        refusal = null;
        made.clear();
        if (error.isEmpty()) {
            ops.stream().filter(this::holds).forEach(op -> makeBucket(queue, Paths.parent(op.path())));
        }
        return error;
    }

    /** The start of the period that holds a time, or a bucket's start. */
    public long periodOf(long time) {
        return time - time % periodMillis;
    }

    public CompletableFuture<List<Folder>> groups(QueueNodes queue) {
        return folders(queue, root);
    }

    /** The folders below a node, earliest first. */
    public static CompletableFuture<List<Folder>> folders(QueueNodes queue, String parent) {
        return queue.childrenIfAny(parent)
                .thenApply(names -> Layout.numbers(names).stream()
                        .map(start -> new Folder(parent + "/" + start, start))
                        .toList());
    }

    /** Every bucket, earliest first. */
    public CompletableFuture<List<Folder>> buckets(QueueNodes queue) {
        return groups(queue)
                .thenCompose(groups -> atOnce(groups, group -> folders(queue, group.path())))
                .thenApply(buckets -> buckets.stream().flatMap(List::stream).toList());
    }

    /** The buckets of each period, earliest first. */
    public List<List<Folder>> byPeriod(List<Folder> buckets) {
        return List.copyOf(buckets.stream()
                .collect(Collectors.groupingBy(bucket -> periodOf(bucket.start()), TreeMap::new, Collectors.toList()))
                .values());
    }

    /** Visits the buckets of one group after another, earliest first, until the visitor gives true. */
    public CompletableFuture<Boolean> untilGroup(
            QueueNodes queue, Function<List<Folder>, CompletableFuture<Boolean>> visitor) {
        return groups(queue)
                .thenCompose(groups -> Steps.until(
                        groups, group -> folders(queue, group.path()).thenCompose(visitor)));
    }

    public static Optional<Entry> parse(Folder bucket, String name) {
        return parse(bucket.path() + "/" + name);
    }

    public static Optional<Entry> parse(String path) {
        Matcher parts = ENTRY.matcher(path).region(path.lastIndexOf('/') + 1, path.length());
        if (!parts.matches()) {
            return Optional.empty();
        }
        long time = Long.parseLong(parts.group(1));
        return Optional.of(new Entry(path, time, parts.group(2), Integer.parseInt(parts.group(3))));
    }

    public static List<String> paths(List<Entry> entries) {
        return entries.stream().map(Entry::path).toList();
    }

    public CompletableFuture<Long> count(QueueNodes queue) {
        AtomicLong count = new AtomicLong();
        return untilGroup(
                        queue,
                        buckets -> queue.nodes(
                                        buckets.stream().map(Folder::path).toList(), 0)
                                .thenApply(nodes -> {
                                    nodes.stream()
                                            .flatMap(Optional::stream)
                                            .forEach(node ->
                                                    count.addAndGet(node.stat().getNumChildren()));
                                    return false;
                                }))
                .thenApply(counted -> count.get());
    }
}
