package dev.baton.registry.internal.admin;

import dev.baton.registry.Endpoint;
import dev.baton.registry.ServiceRoute;
import dev.baton.registry.internal.model.ApiAccess;
import dev.baton.registry.internal.model.Instance;
import dev.baton.registry.internal.model.InstanceJson;
import dev.baton.registry.internal.model.Json;
import dev.baton.registry.internal.model.RouteIndex;
import dev.baton.registry.internal.provider.ObservedNodes;
import dev.baton.session.BatonException;
import dev.baton.session.OutcomeUnknownException;
import dev.baton.session.internal.client.BlockingClient;
import dev.baton.session.internal.client.Core;
import dev.baton.session.internal.wire.Op;
import dev.baton.session.internal.wire.Paths;
import dev.baton.session.internal.wire.Request;
import dev.baton.session.internal.wire.Result;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Predicate;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.data.Stat;

/**
 * Lists and removes instances across the whole registry for operators, on the caller's thread. It leaves alone any
 * node that is not an instance record.
 */
public record InstanceAdmin(Core core, String base, BlockingClient client) {
    private static final int REMOVALS_PER_WRITE = 50;

    private record Found(String path, Stat stat, Instance instance) {}

    public List<ServiceRoute> routes(ApiAccess api) throws InterruptedException {
        RouteIndex index = new RouteIndex(api);
        for (Found found : read(allPaths())) {
            Instance instance = found.instance();
            index.apply(instance.service(), Collections.singletonMap(instance.id(), instance), step -> {});
        }
        return index.routes();
    }

    public int remove(Predicate<Endpoint> which) throws InterruptedException {
        List<String> paths = allPaths();
        int removed = 0;
        try {
            for (int from = 0; from < paths.size(); from += REMOVALS_PER_WRITE) {
                removed += removeAmong(paths.subList(from, Math.min(paths.size(), from + REMOVALS_PER_WRITE)), which);
            }
        } catch (BatonException e) {
            if (removed == 0) {
                throw e;
            }
            throw new OutcomeUnknownException("Stopped after removing " + removed + " instances. " + e.getMessage(), e);
        }
        return removed;
    }

    /** A record that changes between the read and the write is judged again. */
    private int removeAmong(List<String> paths, Predicate<Endpoint> which) throws InterruptedException {
        while (true) {
            List<Found> matching = read(paths).stream()
                    .filter(found -> which.test(found.instance().endpoint()))
                    .toList();
            if (matching.isEmpty()) {
                return 0;
            }
            List<Op> ops = new ArrayList<>();
            matching.forEach(found -> ops.addAll(ObservedNodes.withdrawal(found.path(), found.stat())));
            Request.Write write = new Request.Write(ops);
            Result<List<Op.Applied>> result = client.write(write);
            if (result.isOk()) {
                return matching.size();
            }
            if (result.is(Code.NOTEMPTY)) {
                throw core.error(write, result);
            }
        }
    }

    private List<String> allPaths() throws InterruptedException {
        List<String> paths = new ArrayList<>();
        for (String service : client.synced().children(base)) {
            String folder = Paths.child(base, service);
            client.children(folder).forEach(name -> paths.add(Paths.child(folder, name)));
        }
        return paths;
    }

    private List<Found> read(List<String> paths) throws InterruptedException {
        List<Found> records = new ArrayList<>();
        client.nodes(paths, Json.RECORD_BYTES).forEach((path, node) -> {
            try {
                records.add(new Found(path, node.stat(), InstanceJson.read(path, node.data())));
            } catch (BatonException notARecord) {
                // Not ours to list or remove.
            }
        });
        return records;
    }
}
