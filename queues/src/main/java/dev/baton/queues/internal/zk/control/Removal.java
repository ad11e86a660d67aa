package dev.baton.queues.internal.zk.control;

import static dev.baton.queues.internal.zk.store.Steps.done;

import dev.baton.queues.internal.Item;
import dev.baton.queues.internal.zk.store.Markers;
import dev.baton.queues.internal.zk.store.QueueNodes;
import dev.baton.queues.internal.zk.store.QueueState;
import dev.baton.session.internal.wire.Op;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.apache.zookeeper.KeeperException.Code;

/** The operations that remove items for good, and give back their places in the capacity and their markers. */
final class Removal {
    /** For the item, its place in the capacity, its marker and its marker's folder. */
    static final int OPS_PER_ITEM = 4;

    private final QueueState state;
    /** By the path of the item. A marker that a newer item has taken over is not among them. */
    private final Map<String, Markers.Marker> markers = new HashMap<>();

    private Removal(QueueState state) {
        this.state = state;
    }

    /** Reads what it takes to remove any of these items. */
    static CompletableFuture<Removal> prepare(QueueNodes queue, QueueState state, List<StoredItem> items) {
        Removal removal = new Removal(state);
        if (state.settings().deduplicationWindow().isEmpty()) {
            return done(removal);
        }
        Map<String, String> pathsById = new HashMap<>();
        Set<String> markerPaths = new LinkedHashSet<>();
        for (StoredItem stored : items) {
            Item item = stored.item();
            String deduplicationId = item.deduplicationId();
            if (deduplicationId != null) {
                pathsById.put(item.id(), stored.path());
                markerPaths.add(Markers.path(queue.layout(), deduplicationId));
            }
        }
        return Markers.read(queue, List.copyOf(markerPaths)).thenApply(found -> {
            for (Markers.Marker marker : found.values()) {
                String itemPath = pathsById.get(marker.itemId());
                if (itemPath != null) {
                    removal.markers.put(itemPath, marker);
                }
            }
            return removal;
        });
    }

    /** @param taking what keeps consumers from claiming the items, which goes first */
    List<Op> of(List<Op> taking, List<StoredItem> items) {
        List<Op> ops = new ArrayList<>(taking);
        items.forEach(item -> ops.add(Op.delete(item.path())));
        ops.addAll(state.countFinished(items.size()));
        ops.addAll(Markers.delete(items.stream()
                .flatMap(item -> Stream.ofNullable(markers.get(item.path())))
                .toList()));
        return ops;
    }

    /** Whether a refused operation only shows that someone else was quicker, so that looking again will help. */
    static boolean lostRace(Op op, Code code) {
        return code == Code.BADVERSION || (code == Code.NONODE && op instanceof Op.Delete);
    }
}
