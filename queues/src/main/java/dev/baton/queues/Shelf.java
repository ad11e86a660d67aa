package dev.baton.queues;

import dev.baton.session.BatonException;
import dev.baton.session.internal.wire.Op;
import dev.baton.session.internal.wire.Paths;
import dev.baton.session.internal.wire.Request;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException.Code;
import org.jspecify.annotations.Nullable;

/**
 * Items filed by a time, for delays and dead letters: {@code <root>/<bay>/<bin>/<time>-<id>-<bytes>}. Bays and bins are
 * containers named for the time at which they start, which keeps listings short. Used on the loop.
 */
final class Shelf {
    private static final int BINS_PER_BAY = 500;
    /** A writer moves on to the next of a period's bins after so many entries, in case very many share one time. */
    private static final int ENTRIES_PER_TURN = 2_000;

    private static final int BINS_PER_PERIOD = 16;
    private static final int REMEMBERED_BINS = 1_000;
    private static final int READ_BYTES = 2 << 20;
    private static final Pattern ENTRY = Pattern.compile("(\\d{1,18})-([0-9a-f]{24})-(\\d{1,7})");

    record Entry(String path, long time, String id, int bytes) {}

    /** A bay or a bin. */
    record Place(String path, long start) {}

    private final String root;
    private final long periodMillis;
    private final Set<String> made = new HashSet<>();
    private @Nullable BatonException refusal;
    private int firstBin;
    private long filed;

    private Shelf(String root, long periodMillis) {
        this.root = root;
        this.periodMillis = periodMillis;
    }

    static Shelf delayed(Layout layout) {
        return new Shelf(layout.delayed(), 10_000);
    }

    static Shelf dead(Layout layout) {
        return new Shelf(layout.dead(), 60_000);
    }

    /**
     * The operation that files a record. Its bin is made by requests that are sent now, ahead of it.
     *
     * @param ttlMillis -1 for none
     */
    Op file(Tree tree, long time, String id, byte[] record, long ttlMillis) {
        if (filed == 0) {
            // Ids are random, so writers that each file only a few do not all fill the same bin.
            firstBin = id.hashCode();
        }
        // A period's bins start a millisecond apart, which is all that tells them apart.
        long bin = time - time % periodMillis + Math.floorMod(firstBin + filed++ / ENTRIES_PER_TURN, BINS_PER_PERIOD);
        long bay = time - time % (periodMillis * BINS_PER_BAY);
        String path = root + "/" + bay + "/" + bin + "/" + time + "-" + id + "-" + record.length;
        makeBin(tree, Paths.parent(path));
        return new Op.Create(
                path, record, ttlMillis < 0 ? CreateMode.PERSISTENT : CreateMode.PERSISTENT_WITH_TTL, ttlMillis);
    }

    private void makeBin(Tree tree, String bin) {
        if (made.size() > REMEMBERED_BINS) {
            made.clear();
        }
        if (!made.add(bin)) {
            return;
        }
        for (String path : List.of(Paths.parent(bin), bin)) {
            Request.Write create = Request.write(Op.create(path, Op.NO_DATA, CreateMode.CONTAINER));
            tree.session().retrying(create, result -> {
                boolean bayReaped = result.is(Code.NONODE) && path.equals(bin);
                if (!result.isOk()
                        && !result.is(Code.NODEEXISTS)
                        && !bayReaped
                        && !tree.session().hasEnded()) {
                    refusal = result.is(Code.NONODE)
                            ? tree.layout().missing(root)
                            : tree.core().error(create, result);
                }
            });
        }
    }

    /** Whether the refusal is that of filing in a bin that has been removed, or could not be made. */
    boolean lacksBin(Receipt.Refused refused) {
        return refused.code() == Code.NONODE && holds(refused.op());
    }

    private boolean holds(Op op) {
        return op instanceof Op.Create && op.path().startsWith(root + "/");
    }

    /** Makes the bins of these operations again, or gives the reason why that is no use. */
    Optional<BatonException> remakeBins(Tree tree, List<Op> ops) {
        Optional<BatonException> error = Optional.ofNullable(refusal);
        refusal = null;
        made.clear();
        if (error.isEmpty()) {
            ops.stream().filter(this::holds).forEach(op -> makeBin(tree, Paths.parent(op.path())));
        }
        return error;
    }

    /** The start of the period that a bin belongs to. */
    long periodOf(Place bin) {
        return bin.start() - bin.start() % periodMillis;
    }

    CompletableFuture<List<Place>> bays(Tree tree) {
        return places(tree, root);
    }

    /** The places below a node, earliest first. */
    static CompletableFuture<List<Place>> places(Tree tree, String parent) {
        return tree.childrenIfAny(parent)
                .thenApply(names -> Layout.numbers(names).stream()
                        .map(start -> new Place(parent + "/" + start, start))
                        .toList());
    }

    /** Every bin, earliest first. */
    CompletableFuture<List<Place>> bins(Tree tree) {
        return bays(tree)
                .thenCompose(bays -> Tree.each(bays, bay -> places(tree, bay.path())))
                .thenApply(bins -> bins.stream().flatMap(List::stream).toList());
    }

    /** The bins in groups that share a period. */
    List<List<Place>> byPeriod(List<Place> bins) {
        return List.copyOf(bins.stream()
                .collect(Collectors.groupingBy(this::periodOf, TreeMap::new, Collectors.toList()))
                .values());
    }

    static Optional<Entry> parse(Place bin, String name) {
        Matcher parts = ENTRY.matcher(name);
        return parts.matches()
                ? Optional.of(new Entry(
                        bin.path() + "/" + name,
                        Long.parseLong(parts.group(1)),
                        parts.group(2),
                        Integer.parseInt(parts.group(3))))
                : Optional.empty();
    }

    /** Splits entries into groups that are each small enough for one request and its reply. */
    static List<List<Entry>> inReads(List<Entry> entries) {
        List<List<Entry>> reads = new ArrayList<>();
        List<Entry> read = new ArrayList<>();
        long bytes = 0;
        for (Entry entry : entries) {
            if (read.isEmpty()) {
                reads.add(read);
            }
            read.add(entry);
            bytes += entry.bytes();
            if (bytes > READ_BYTES || read.size() == Run.MAX_ITEMS) {
                read = new ArrayList<>();
                bytes = 0;
            }
        }
        return reads;
    }

    static List<String> paths(List<Entry> entries) {
        return entries.stream().map(Entry::path).toList();
    }

    CompletableFuture<Long> count(Tree tree) {
        return bins(tree)
                .thenCompose(bins -> Tree.each(bins, bin -> tree.find(new Request.Exists(bin.path(), false))))
                .thenApply(stats -> stats.stream()
                        .flatMap(Optional::stream)
                        .mapToLong(stat -> stat.getNumChildren())
                        .sum());
    }
}
