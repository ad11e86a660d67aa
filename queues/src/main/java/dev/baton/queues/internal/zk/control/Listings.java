package dev.baton.queues.internal.zk.control;

import static dev.baton.queues.internal.zk.store.Steps.atOnce;
import static dev.baton.queues.internal.zk.store.Steps.until;

import dev.baton.queues.internal.zk.store.BucketReader;
import dev.baton.queues.internal.zk.store.ItemRange;
import dev.baton.queues.internal.zk.store.QueueNodes;
import dev.baton.queues.internal.zk.store.Steps;
import dev.baton.queues.internal.zk.store.TimeIndex;
import dev.baton.session.LimitExceededException;
import dev.baton.session.internal.wire.Paths;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.apache.zookeeper.data.Stat;

/** Lists many folders of unknown size in few round trips, holding only so many names at a time. */
final class Listings {
    private static final int NAMES_AT_A_TIME = 10_000;
    /** Each folder counts as this many names more, which bounds the requests that go out together. */
    private static final int FOLDER_WEIGHT = 50;

    private record Folder(String path, int children) {}

    private Listings() {}

    /**
     * Gives the paths of the folders' children to the visitor, some at a time, until it gives true. Folders that are gone
     * are skipped.
     */
    static CompletableFuture<Boolean> untilChild(
            QueueNodes queue,
            List<String> folders,
            int atATime,
            Function<List<String>, CompletableFuture<Boolean>> visitor) {
        return until(
                Steps.inParts(folders, NAMES_AT_A_TIME / FOLDER_WEIGHT),
                some -> atOnce(some, path -> size(queue, path))
                        .thenApply(sized -> sized.stream()
                                .filter(folder -> folder.children() > 0)
                                .toList())
                        .thenCompose(filled -> until(
                                Steps.inParts(filled, folder -> folder.children() + FOLDER_WEIGHT, NAMES_AT_A_TIME),
                                together -> visit(queue, together, atATime, visitor))));
    }

    private static CompletableFuture<Folder> size(QueueNodes queue, String path) {
        return queue.stat(path).thenApply(stat -> {
            int children = stat.map(Stat::getNumChildren).orElse(0);
            if (children > BucketReader.LARGEST_BUCKET) {
                throw new LimitExceededException(path + " has " + children + " children, and no more than "
                        + BucketReader.LARGEST_BUCKET + " can be listed");
            }
            return new Folder(path, children);
        });
    }

    /** A path takes several times the memory of a name, so paths are made only for the part that is being visited. */
    private static CompletableFuture<Boolean> visit(
            QueueNodes queue,
            List<Folder> folders,
            int atATime,
            Function<List<String>, CompletableFuture<Boolean>> visitor) {
        return atOnce(folders, folder -> queue.childrenIfAny(folder.path())).thenCompose(listings -> {
            List<Map.Entry<String, String>> children = new ArrayList<>();
            for (int i = 0; i < folders.size(); i++) {
                String folder = folders.get(i).path();
                listings.get(i).forEach(name -> children.add(Map.entry(folder, name)));
            }
            return until(
                    Steps.inParts(children, atATime),
                    some -> visitor.apply(some.stream()
                            .map(child -> Paths.child(child.getKey(), child.getValue()))
                            .toList()));
        });
    }

    /** As {@link #untilChild}, for all the entries of an index. Earlier groups come first; there is no other order. */
    static CompletableFuture<Boolean> untilEntry(
            QueueNodes queue, TimeIndex index, Function<List<TimeIndex.Entry>, CompletableFuture<Boolean>> visitor) {
        return index.untilGroup(
                queue,
                buckets -> untilChild(
                        queue,
                        buckets.stream().map(TimeIndex.Folder::path).toList(),
                        ItemRange.MAX_ITEMS,
                        paths -> visitor.apply(paths.stream()
                                .flatMap(path -> TimeIndex.parse(path).stream())
                                .toList())));
    }
}
