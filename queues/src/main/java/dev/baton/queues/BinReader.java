package dev.baton.queues;

import dev.baton.session.internal.wire.Op;
import dev.baton.session.internal.wire.Request;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import org.apache.zookeeper.data.Stat;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds the earliest entries in a {@link Shelf}'s bins. However many there are, it holds one bin's names at a time, and
 * asks for no listing that would drop the connection. Used on the loop.
 */
final class BinReader {
    /** With names of at most 55 bytes, such a listing stays well below the largest reply that a session takes. */
    private static final int LARGEST_BIN = 1_000_000;

    private static final Logger LOG = LoggerFactory.getLogger(BinReader.class);
    private static final Comparator<Shelf.Entry> EARLIEST_FIRST =
            Comparator.comparingLong(Shelf.Entry::time).thenComparing(Shelf.Entry::id);

    private final int largestBin;
    private final Set<String> reported = new HashSet<>();

    BinReader() {
        this(LARGEST_BIN);
    }

    BinReader(int largestBin) {
        this.largestBin = largestBin;
    }

    /** Up to so many of the wanted entries, earliest first. Bins that turn out empty are removed. */
    CompletableFuture<List<Shelf.Entry>> earliest(
            Tree tree, List<Shelf.Place> bins, Predicate<Shelf.Entry> wanted, int most) {
        Queue<Shelf.Entry> kept = new PriorityQueue<>(EARLIEST_FIRST.reversed());
        return Tree.inTurn(
                        bins,
                        bin -> names(tree, bin).thenAccept(names -> {
                            for (String name : names) {
                                Shelf.parse(bin, name).filter(wanted).ifPresent(kept::add);
                                if (kept.size() > most) {
                                    kept.remove();
                                }
                            }
                        }))
                .thenApply(listed -> kept.stream().sorted(EARLIEST_FIRST).toList());
    }

    private CompletableFuture<List<String>> names(Tree tree, Shelf.Place bin) {
        return tree.find(new Request.Exists(bin.path(), false)).thenCompose(stat -> {
            int size = stat.map(Stat::getNumChildren).orElse(0);
            if (size == 0) {
                tree.deleteIfEmpty(bin.path(), Op.ANY_VERSION);
            } else if (size <= largestBin) {
                return tree.childrenIfAny(bin.path());
            } else if (reported.add(bin.path())) {
                LOG.error(
                        "{} holds {} items, and no more than {} can be listed; they stay there",
                        bin.path(),
                        size,
                        largestBin);
            }
            return Tree.done(List.of());
        });
    }
}
