package dev.baton.registry.internal.table;

import dev.baton.registry.internal.model.Instance;
import dev.baton.session.Subscription;
import dev.baton.session.internal.client.Core;
import dev.baton.session.internal.runtime.Deadline;
import dev.baton.session.internal.runtime.Text;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a service's last endpoints in the table for a while when all of them vanish without notice, which more likely
 * means that they lost ZooKeeper than that they died. Sessions that are cut off together expire one by one, so it
 * keeps all that vanished within one session timeout before the last. They go when the time is up, or as soon as any
 * instance of the service is present. On the loop.
 */
final class VanishedEndpoints {
    private record Vanished(Instance instance, long at) {}

    private static final class Service {
        final Set<String> present = new HashSet<>();
        final Map<String, Vanished> vanished = new LinkedHashMap<>();
        boolean lastWentUnannounced;
        List<String> kept = List.of();
        Subscription timer = () -> {};
    }

    private final Core core;
    private final LiveRouteTable table;
    private final long keepNanos;
    private final Map<String, Service> services = new HashMap<>();

    VanishedEndpoints(Core core, LiveRouteTable table, Duration keepFor) {
        this.core = core;
        this.table = table;
        this.keepNanos = Deadline.nanos(keepFor);
    }

    void present(Instance instance) {
        if (keepNanos > 0) {
            Service service = services.computeIfAbsent(instance.service(), id -> new Service());
            service.present.add(instance.id());
            service.vanished.remove(instance.id());
        }
    }

    void gone(Instance instance, boolean onPurpose) {
        Service service = services.get(instance.service());
        if (service == null) {
            return;
        }
        long now = core.loop().now();
        Iterator<Vanished> oldestFirst = service.vanished.values().iterator();
        while (oldestFirst.hasNext()
                && now - oldestFirst.next().at() > core.session().timeoutNanos()) {
            oldestFirst.remove();
        }
        service.present.remove(instance.id());
        service.lastWentUnannounced = !onPurpose && !instance.endpoint().isDraining();
        if (service.lastWentUnannounced) {
            service.vanished.put(instance.id(), new Vanished(instance, now));
        }
    }

    /** Adds to a service's edits the instances that are kept from now on, or no longer. */
    void addEdits(String id, Map<String, @Nullable Instance> edits) {
        Service service = services.get(id);
        if (service == null) {
            return;
        }
        release(id, service, edits);
        if (service.present.isEmpty() && service.lastWentUnannounced) {
            service.kept = List.copyOf(service.vanished.keySet());
            service.vanished.forEach((instanceId, last) -> edits.put(instanceId, last.instance()));
            service.timer = core.loop().schedule(keepNanos, () -> giveUp(id, service));
            table.keepingVanished(id, true);
            core.log(VanishedEndpoints.class)
                    .warn("All instances of {} vanished at once; the table keeps them for a while", Text.quote(id));
        } else if (service.present.isEmpty()) {
            services.remove(id);
        }
    }

    void close() {
        services.values().forEach(service -> service.timer.close());
    }

    private void giveUp(String id, Service service) {
        Map<String, @Nullable Instance> edits = new LinkedHashMap<>();
        release(id, service, edits);
        services.remove(id);
        table.apply(id, edits);
    }

    private void release(String id, Service service, Map<String, @Nullable Instance> edits) {
        service.kept.forEach(instanceId -> edits.putIfAbsent(instanceId, null));
        service.kept = List.of();
        service.timer.close();
        table.keepingVanished(id, false);
    }
}
