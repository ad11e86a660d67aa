package dev.baton.registry;

import dev.baton.registry.internal.model.Digest;
import dev.baton.registry.internal.model.Instance;
import dev.baton.registry.internal.model.RouteIndex;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A copy of a table that is kept up by deltas, for a process that does not talk to ZooKeeper. Ask the table for the
 * changes since {@link #cursor()}, apply them, and repeat. It never takes on content that fails the digest, and is as
 * old as the last delta that it applied.
 *
 * <p>Thread-safe.
 */
public final class RouteReplica implements Routes {
    private volatile RouteIndex index = new RouteIndex(PackageAccess.API);
    private volatile String cursor = "";

    private RouteReplica() {}

    /** A replica with no routes, whose cursor asks for a full snapshot. */
    public static RouteReplica empty() {
        return new RouteReplica();
    }

    public String cursor() {
        return cursor;
    }

    /**
     * Applies a full snapshot, or a delta that starts at this replica's cursor.
     *
     * @return false if the delta starts elsewhere or the digest does not match. The routes are then unchanged; after a
     *     mismatch the cursor asks for a full snapshot.
     */
    public synchronized boolean apply(RouteDelta delta) {
        if (!delta.isFullSnapshot() && !cursor.equals(delta.since)) {
            return false;
        }
        RouteIndex target = delta.isFullSnapshot() ? new RouteIndex(PackageAccess.API) : index;
        Map<String, Map<String, @Nullable Instance>> edits = new LinkedHashMap<>();
        long sum = target.sum();
        for (InstanceChange change : delta.changes()) {
            Instance.Key key = change.instance.key();
            Instance after = change.type() == InstanceChange.Type.REMOVE ? null : change.instance;
            edits.computeIfAbsent(key.service(), service -> new LinkedHashMap<>())
                    .put(key.id(), after);
            sum += Digest.of(after) - Digest.of(target.find(key));
        }
        if (!Digest.text(sum).equals(delta.digest())) {
            cursor = "";
            return false;
        }
        for (String service : edits.keySet()) {
            target.apply(service, edits.get(service), step -> {});
        }
        index = target;
        cursor = delta.cursor();
        return true;
    }

    @Override
    public Optional<ServiceRoute> route(String serviceId) {
        return index.route(serviceId);
    }

    @Override
    public Optional<ServiceRoute> routeByPath(String routePath) {
        return index.routeByPath(routePath);
    }

    @Override
    public synchronized List<ServiceRoute> routes() {
        return index.routes();
    }

    @Override
    public synchronized String digest() {
        return index.digest();
    }
}
