package dev.baton.registry.internal.table;

import static java.util.Objects.requireNonNull;

import dev.baton.registry.Balancing;
import dev.baton.registry.EndpointSelector;
import dev.baton.registry.InstanceChange;
import dev.baton.registry.RouteDelta;
import dev.baton.registry.RouteEvent;
import dev.baton.registry.RouteTable;
import dev.baton.registry.ServiceRoute;
import dev.baton.registry.internal.RegistryMeters;
import dev.baton.registry.internal.model.ApiAccess;
import dev.baton.registry.internal.model.Instance;
import dev.baton.registry.internal.model.RegistryOptions;
import dev.baton.registry.internal.model.RouteIndex;
import dev.baton.session.ClosedException;
import dev.baton.session.LimitExceededException;
import dev.baton.session.Subscription;
import dev.baton.session.internal.client.Core;
import dev.baton.session.internal.recipe.Names;
import dev.baton.session.internal.recipe.UserListener;
import dev.baton.session.internal.runtime.Futures;
import dev.baton.session.internal.runtime.Subscribers;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The route table that users hold: its routes, listeners, change log and long polls. A {@link TableFollower} writes to it on
 * the loop, and any thread reads.
 */
public final class LiveRouteTable implements RouteTable {
    /** About the memory of a waiting long poll. */
    private static final int POLL_BYTES = 500;

    /** So that a table full of polls that all fall due leaves room for blocking calls. */
    private static final int TASK_BYTES = POLL_BYTES / 4;

    private record Poll(String cursor, CompletableFuture<RouteDelta> answer) {}

    private final Core core;
    private final RegistryMeters meters;
    private final ApiAccess api;
    private final String base;
    private final RouteIndex index;
    private final Map<String, Long> keptSince = new ConcurrentHashMap<>();
    private final TableFollower follower;
    private volatile @Nullable Long staleSince;
    private volatile boolean closed;

    // On the loop.
    private final Subscribers<Consumer<RouteEvent>> listeners = new Subscribers<>();
    private List<Subscription> gauges = List.of();

    /** Makes the index, the log and the polls move together. The loop takes it too, so callers only copy under it. */
    private final Object lock = new Object();

    private final ChangeLog log;
    private final Set<Poll> polls = new LinkedHashSet<>();

    public LiveRouteTable(
            Core core, ApiAccess api, RegistryOptions options, RegistryMeters meters, WatchedServices watched) {
        this.core = core;
        this.meters = meters;
        this.api = api;
        this.base = options.base();
        this.index = new RouteIndex(api);
        this.log = new ChangeLog(api, options.retention(), options.logCapacity());
        KnownNodes knownNodes = new KnownNodes(
                this, new VanishedEndpoints(core, this, options.keepVanished()), meters, core.log(KnownNodes.class));
        this.follower = new TableFollower(core, watched, this, knownNodes);
    }

    /** Completes on the loop once the table is loaded. */
    public CompletableFuture<Void> open() {
        return Futures.onLoop(core.loop(), () -> {
            gauges = meters.gauges(index::size, this::worstStaleness);
            fellBehind();
            follower.start();
            return follower.loaded;
        });
    }

    void apply(String service, Map<String, @Nullable Instance> edits) {
        long now = core.loop().now();
        Optional<RouteEvent> event;
        synchronized (lock) {
            event = index.apply(service, edits, step -> log.add(step, now));
        }
        if (event.isPresent() && follower.loaded.isDone()) {
            listeners.forEach(listener -> listener.accept(event.get()));
            meters.count(event.get());
        }
        index.updateDigest();
        answerPolls();
    }

    void restartLog() {
        String id = core.uniqueId();
        synchronized (lock) {
            log.restart(id);
        }
        answerPolls();
    }

    void fellBehind() {
        if (staleSince == null) {
            staleSince = core.loop().now();
        }
    }

    void caughtUp() {
        staleSince = null;
    }

    void keepingVanished(String service, boolean keepingVanished) {
        if (keepingVanished) {
            keptSince.put(service, core.loop().now());
        } else {
            keptSince.remove(service);
        }
    }

    void closed() {
        closed = true;
        gauges.forEach(Subscription::close);
        answerPolls();
    }

    private void answerPolls() {
        List<Poll> due;
        synchronized (lock) {
            // The oldest cursors come first.
            due = polls.stream()
                    .takeWhile(poll -> closed || !poll.cursor().equals(log.cursor()))
                    .toList();
            due.forEach(polls::remove);
        }
        due.forEach(this::answerLater);
    }

    /** The task is counted by itself, since its caller may give the poll up while it waits for a slow executor. */
    private void answerLater(Poll poll) {
        Subscription counted = core.admission().count(TASK_BYTES);
        core.callbacks().execute(() -> {
            try (counted) {
                answer(poll);
            }
        });
    }

    private void answer(Poll poll) {
        if (closed) {
            poll.answer().completeExceptionally(whyClosed());
        } else {
            poll.answer().complete(changesSince(poll.cursor()));
        }
    }

    @Override
    public CompletableFuture<RouteDelta> nextChangesSince(String cursor) {
        Poll poll = new Poll(cursor, new CompletableFuture<>());
        synchronized (lock) {
            if (!closed && cursor.equals(log.cursor())) {
                return keep(poll);
            }
        }
        answer(poll);
        return poll.answer();
    }

    private CompletableFuture<RouteDelta> keep(Poll poll) {
        LimitExceededException refusal = core.admission().refusal();
        if (refusal != null) {
            return CompletableFuture.failedFuture(refusal);
        }
        Subscription counted = core.admission().count(POLL_BYTES);
        polls.add(poll);
        Futures.onDone(poll.answer(), () -> {
            synchronized (lock) {
                polls.remove(poll);
            }
            counted.close();
        });
        return poll.answer();
    }

    @Override
    public RouteDelta changesSince(String cursor) {
        requireNonNull(cursor, "cursor");
        Optional<List<RouteIndex.Step>> steps;
        String next;
        String digest;
        synchronized (lock) {
            steps = log.since(cursor, core.loop().now());
            next = log.cursor();
            digest = index.digest();
        }
        if (steps.isEmpty()) {
            return snapshot();
        }
        meters.deltas.increment();
        return api.delta(cursor, next, digest, log.merge(steps.get()));
    }

    @Override
    public RouteDelta snapshot() {
        List<ServiceRoute> routes;
        String cursor;
        String digest;
        synchronized (lock) {
            routes = index.unsortedRoutes();
            cursor = log.cursor();
            digest = index.digest();
        }
        meters.fullFetches.increment();
        List<InstanceChange> changes = index.instancesOf(RouteIndex.sorted(routes)).stream()
                .map(instance -> api.change(InstanceChange.Type.REGISTER, instance))
                .toList();
        return api.delta(null, cursor, digest, changes);
    }

    @Override
    public Subscription addListener(Consumer<RouteEvent> target) {
        if (closed) {
            throw whyClosed();
        }
        return UserListener.ofChanges(core, "the routes at " + base, target, this::oneForEachService)
                .join(
                        listeners,
                        () -> routes().stream()
                                .map(route -> api.event(route.descriptor().id(), null, route))
                                .toList());
    }

    /** Each event leads from its service's first route to its last. A service that came and went has none. */
    private List<RouteEvent> oneForEachService(List<RouteEvent> events) {
        Map<String, List<RouteEvent>> byService = events.stream()
                .collect(Collectors.groupingBy(RouteEvent::serviceId, LinkedHashMap::new, Collectors.toList()));
        List<RouteEvent> merged = new ArrayList<>();
        byService.forEach((service, its) -> {
            Optional<ServiceRoute> first = its.get(0).oldRoute();
            Optional<ServiceRoute> last = its.get(its.size() - 1).newRoute();
            if (first.isPresent() || last.isPresent()) {
                merged.add(api.event(service, first.orElse(null), last.orElse(null)));
            }
        });
        return merged;
    }

    @Override
    public EndpointSelector selector(String serviceId, Balancing balancing) {
        return new BalancingSelector(
                index,
                Names.checked("service id", serviceId),
                requireNonNull(balancing, "balancing"),
                core.loop()::now);
    }

    @Override
    public Duration staleness() {
        return ageOf(staleSince);
    }

    @Override
    public Duration staleness(String serviceId) {
        return Collections.max(List.of(staleness(), ageOf(keptSince.get(serviceId))));
    }

    private Duration worstStaleness() {
        return keptSince.keySet().stream()
                .map(this::staleness)
                .max(Comparator.naturalOrder())
                .orElseGet(this::staleness);
    }

    /** Zero stands for "current", so a stale table never reports it. */
    private Duration ageOf(@Nullable Long since) {
        return since == null
                ? Duration.ZERO
                : Duration.ofNanos(Math.max(1, core.loop().now() - since));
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
    public List<ServiceRoute> routes() {
        return index.routes();
    }

    @Override
    public String digest() {
        return index.digest();
    }

    @Override
    public void close() {
        if (!closed) {
            closed = true;
            core.loop().execute(() -> follower.close(whyClosed()));
        }
    }

    private static ClosedException whyClosed() {
        return new ClosedException("The route table is closed");
    }
}
