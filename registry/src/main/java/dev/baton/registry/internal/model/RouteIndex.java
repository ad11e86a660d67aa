package dev.baton.registry.internal.model;

import dev.baton.registry.RouteEvent;
import dev.baton.registry.Routes;
import dev.baton.registry.ServiceRoute;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The content of a table or a replica. Look-ups take no lock. Thread-safe. */
public final class RouteIndex implements Routes {
    private final ApiAccess api;
    private final Map<String, ServiceRoute> byId = new ConcurrentHashMap<>();
    private final Map<String, List<String>> idsByPath = new ConcurrentHashMap<>();
    /** The steps that the digest does not cover yet, so that a change is visible before it is hashed. */
    private final List<Step> unhashed = new ArrayList<>();

    private long digest;
    private int size;

    /** One instance before and after; null where there was or is none. */
    public record Step(
            Instance.Key key,
            @Nullable Instance before,
            @Nullable Instance after) {}

    public RouteIndex(ApiAccess api) {
        this.api = api;
    }

    /**
     * Changes one service in one step.
     *
     * @param edits instances by id, with null for a removal
     * @return the event, unless the route looks as it did
     */
    public synchronized Optional<RouteEvent> apply(
            String service, Map<String, @Nullable Instance> edits, Consumer<Step> onStep) {
        ServiceRoute old = byId.get(service);
        InstanceTree tree = old == null ? null : api.instancesOf(old);
        boolean changed = false;
        boolean endpointsDiffer = false;
        for (Map.Entry<String, @Nullable Instance> edit : edits.entrySet()) {
            Instance before = InstanceTree.get(tree, edit.getKey());
            Instance after = edit.getValue();
            if (!Objects.equals(before, after)) {
                tree = InstanceTree.with(tree, edit.getKey(), after);
                size += before == null ? 1 : after == null ? -1 : 0;
                endpointsDiffer |=
                        before == null || after == null || !before.endpoint().equals(after.endpoint());
                changed = true;
                Step step = new Step(new Instance.Key(service, edit.getKey()), before, after);
                unhashed.add(step);
                onStep.accept(step);
            }
        }
        if (!changed) {
            return Optional.empty(); // A new route object would make every selector prepare its choices again.
        }
        ServiceRoute next = tree == null ? null : api.route(tree);
        if (next == null) {
            byId.remove(service);
        } else {
            byId.put(service, next);
        }
        movePath(service, pathKey(old), pathKey(next));
        boolean differs = endpointsDiffer
                || (old != null && next != null && !old.descriptor().equals(next.descriptor()));
        return differs ? Optional.of(api.event(service, old, next)) : Optional.empty();
    }

    private void movePath(String service, @Nullable String from, @Nullable String to) {
        if (Objects.equals(from, to)) {
            return;
        }
        if (to != null) {
            idsByPath.merge(
                    to,
                    List.of(service),
                    (ids, added) ->
                            Stream.concat(ids.stream(), added.stream()).sorted().toList());
        }
        if (from != null) {
            idsByPath.computeIfPresent(
                    from,
                    (path, ids) -> ids.size() == 1
                            ? null
                            : ids.stream().filter(id -> !id.equals(service)).toList());
        }
    }

    private static @Nullable String pathKey(@Nullable ServiceRoute route) {
        return route == null
                ? null
                : route.descriptor().routePath().map(RouteIndex::pathKey).orElse(null);
    }

    private static String pathKey(String routePath) {
        String path = routePath.strip();
        String rest = path.startsWith("/") ? path.substring(1) : path;
        return rest.endsWith("/") ? rest.substring(0, rest.length() - 1) : rest;
    }

    public @Nullable ServiceRoute find(String serviceId) {
        return byId.get(serviceId);
    }

    public @Nullable Instance find(Instance.Key key) {
        ServiceRoute route = byId.get(key.service());
        return route == null ? null : InstanceTree.get(api.instancesOf(route), key.id());
    }

    @Override
    public Optional<ServiceRoute> route(String serviceId) {
        return Optional.ofNullable(find(serviceId));
    }

    @Override
    public Optional<ServiceRoute> routeByPath(String routePath) {
        String key = pathKey(routePath);
        for (String id : idsByPath.getOrDefault(key, List.of())) {
            ServiceRoute route = byId.get(id);
            // The route may have moved between the two look-ups.
            if (key.equals(pathKey(route))) {
                return Optional.ofNullable(route);
            }
        }
        return Optional.empty();
    }

    @Override
    public List<ServiceRoute> routes() {
        return sorted(unsortedRoutes());
    }

    /** The routes at one moment. Sorting them takes far longer, and would hold up the writer. */
    public synchronized List<ServiceRoute> unsortedRoutes() {
        return new ArrayList<>(byId.values());
    }

    public static List<ServiceRoute> sorted(List<ServiceRoute> routes) {
        return routes.stream()
                .sorted(Comparator.comparing(route -> route.descriptor().id()))
                .toList();
    }

    @Override
    public String digest() {
        return Digest.text(sum());
    }

    public synchronized long sum() {
        updateDigest();
        return digest;
    }

    public synchronized void updateDigest() {
        for (Step step : unhashed) {
            digest += Digest.of(step.after()) - Digest.of(step.before());
        }
        unhashed.clear();
    }

    public synchronized int size() {
        return size;
    }

    public List<Instance> instancesOf(List<ServiceRoute> routes) {
        List<Instance> all = new ArrayList<>();
        routes.forEach(route -> InstanceTree.forEach(api.instancesOf(route), all::add));
        return all;
    }
}
