package dev.baton.registry.internal.table;

import dev.baton.registry.Balancing;
import dev.baton.registry.Endpoint;
import dev.baton.registry.EndpointSelector;
import dev.baton.registry.ServiceRoute;
import dev.baton.registry.internal.model.Instance;
import dev.baton.registry.internal.model.RouteIndex;
import dev.baton.session.InvalidInputException;
import dev.baton.session.internal.runtime.Deadline;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Picks from arrays that are prepared once for each state of the route and of the reported failures. */
public final class BalancingSelector implements EndpointSelector {
    private static final Duration DEFAULT_SKIP = Duration.ofSeconds(30);

    private final RouteIndex index;
    private final String service;
    private final Balancing balancing;
    private final LongSupplier clock;
    private final AtomicLong turn = new AtomicLong();
    private final Map<String, Skip> skips = new HashMap<>();
    private volatile @Nullable Prepared prepared;

    /** A reported failure, which counts against one registration of an instance. */
    private record Skip(long nodeZxid, long until) {}

    /** The choices for one route. If they leave out a failing endpoint, they hold only until the given time. */
    private record Prepared(@Nullable ServiceRoute route, PickableEndpoints choices, boolean lapses, long until) {}

    public BalancingSelector(RouteIndex index, String service, Balancing balancing, LongSupplier clock) {
        this.index = index;
        this.service = service;
        this.balancing = balancing;
        this.clock = clock;
    }

    @Override
    public Optional<Endpoint> pick() {
        if (balancing == Balancing.CONSISTENT_HASH) {
            throw new InvalidInputException("A consistent hash needs a key; call pick(key)");
        }
        return pick("");
    }

    @Override
    public Optional<Endpoint> pick(String key) {
        Prepared now = prepared;
        PickableEndpoints choices = (now != null && holds(now) ? now : prepare()).choices();
        if (choices.isEmpty()) {
            return Optional.empty();
        }
        return switch (balancing) {
            case ROUND_ROBIN -> choices.inTurn(turn.getAndIncrement());
            case WEIGHTED_RANDOM -> choices.byWeight(ThreadLocalRandom.current());
            case CONSISTENT_HASH -> choices.onRing(key);
        };
    }

    @SuppressWarnings("ReferenceEquality") // Comparing content would cost more than the pick.
    private boolean holds(Prepared known) {
        return known.route() == index.find(service) && !(known.lapses() && clock.getAsLong() - known.until() >= 0);
    }

    private synchronized Prepared prepare() {
        Prepared known = prepared;
        if (known != null && holds(known)) {
            return known;
        }
        long now = clock.getAsLong();
        // First, so that a registration that comes after the check below also makes these choices out of date.
        ServiceRoute route = index.find(service);
        skips.entrySet().removeIf(skip -> isOver(skip.getKey(), skip.getValue(), now));
        long soonest = skips.values().stream()
                .mapToLong(skip -> skip.until() - now)
                .min()
                .orElse(0);
        List<Endpoint> usable = (route == null ? List.<Endpoint>of() : route.endpoints())
                .stream()
                        .filter(each -> !each.isDraining() && each.weight() > 0 && !skips.containsKey(each.id()))
                        .toList();
        known = new Prepared(route, new PickableEndpoints(usable, balancing), soonest > 0, now + soonest);
        prepared = known;
        return known;
    }

    private boolean isOver(String id, Skip skip, long now) {
        Instance instance = index.find(new Instance.Key(service, id));
        return now - skip.until() >= 0 || instance == null || instance.nodeZxid() != skip.nodeZxid();
    }

    @Override
    public void reportFailure(Endpoint endpoint) {
        reportFailure(endpoint, DEFAULT_SKIP);
    }

    @Override
    public synchronized void reportFailure(Endpoint endpoint, Duration skipFor) {
        long until = clock.getAsLong() + Deadline.nanos(skipFor);
        Instance instance = index.find(new Instance.Key(service, endpoint.id()));
        if (instance == null) {
            return;
        }
        Skip earlier = skips.put(endpoint.id(), new Skip(instance.nodeZxid(), until));
        // Many requests report one failure; only the first needs new choices.
        if (earlier == null || until - earlier.until() < 0) {
            prepared = null;
        }
    }
}
