package dev.baton.registry.internal;

import static java.util.Objects.requireNonNull;

import dev.baton.registry.RouteEvent;
import dev.baton.session.Subscription;
import dev.baton.session.internal.runtime.Meters;
import dev.baton.session.internal.runtime.Text;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Tags;
import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntSupplier;
import java.util.function.Supplier;

/** One registry's meters. Thread-safe. */
public final class RegistryMeters {
    public final Counter reregistrations;
    public final Counter recordsRead;
    public final Counter badRecords;
    public final Counter deltas;
    public final Counter fullFetches;

    private final Meters meters;
    private final Tags tags;
    private final Map<RouteEvent.Type, Counter> events = new EnumMap<>(RouteEvent.Type.class);

    public RegistryMeters(Meters meters, String base) {
        this.meters = meters;
        tags = meters.pathTag("registry", base);
        reregistrations =
                meters.counter("baton.registry.reregistrations", "Registrations made again after a loss", tags);
        recordsRead = meters.counter("baton.registry.records.read", "Instance records that tables fetched", tags);
        badRecords = meters.counter("baton.registry.records.bad", "Records that were skipped as unreadable", tags);
        deltas = meters.counter("baton.registry.deltas", "Cursors that were answered with a delta", tags);
        fullFetches = meters.counter("baton.registry.full.fetches", "Cursors that were answered with a snapshot", tags);
        for (RouteEvent.Type type : RouteEvent.Type.values()) {
            events.put(type, meters.counter("baton.registry.events", "Route events", tags.and("type", Text.tag(type))));
        }
    }

    public void count(RouteEvent event) {
        requireNonNull(events.get(event.type())).increment();
    }

    public List<Subscription> gauges(IntSupplier size, Supplier<Duration> staleness) {
        return List.of(
                meters.gauge(
                        "baton.registry.instances",
                        "Instances in the largest open table",
                        tags,
                        Meters.Merge.MAX,
                        size::getAsInt),
                meters.secondsGauge(
                        "baton.registry.staleness",
                        "How long the stalest open table or route of vanished endpoints has not been current",
                        tags,
                        () -> staleness.get().toMillis() / 1000.0));
    }
}
