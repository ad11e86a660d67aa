package dev.baton.session.internal.runtime;

import dev.baton.session.Subscription;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.DoubleSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One manager's meters. It bounds their number, and removes them when the manager closes. Thread-safe. */
public final class Meters {
    /** How many paths of one recipe get a tag of their own. The rest share {@code other}. */
    static final int PATHS_PER_RECIPE = 32;

    private static final Duration[] BUCKETS = Stream.of(1, 5, 25, 100, 500, 2_500, 10_000, 60_000, 600_000)
            .map(Duration::ofMillis)
            .toArray(Duration[]::new);

    /** A registry keeps the first gauge of a name and ignores later ones, so managers that share it need distinct tags. */
    private static final Map<MeterRegistry, Set<String>> NAMES_IN_USE = new WeakHashMap<>();

    /** How recipes that share a gauge's tags are combined. */
    public enum Merge {
        SUM,
        MAX
    }

    private final MeterRegistry registry;
    private final String name;
    private final Map<String, Set<String>> taggedPaths = new HashMap<>();
    private final Map<List<Object>, Set<DoubleSupplier>> gaugeSources = new ConcurrentHashMap<>();
    private final Set<Meter> registered = new HashSet<>();
    private boolean closed;

    public Meters(MeterRegistry registry, String wantedName) {
        this.registry = registry;
        synchronized (NAMES_IN_USE) {
            Set<String> taken = NAMES_IN_USE.computeIfAbsent(registry, key -> new HashSet<>());
            String free = wantedName;
            for (int n = 2; !taken.add(free); n++) {
                free = wantedName + "-" + n;
            }
            this.name = free;
        }
    }

    /** The {@code path} tag for one instance of a recipe, such as "lock". */
    public synchronized Tags pathTag(String recipe, String path) {
        Set<String> tagged = taggedPaths.computeIfAbsent(recipe, key -> new HashSet<>());
        if (tagged.size() < PATHS_PER_RECIPE) {
            tagged.add(path);
        }
        return Tags.of("path", tagged.contains(path) ? path : "other");
    }

    /** Look a meter up once and keep it: this is too slow for a hot path. */
    public Counter counter(String name, String description, Tags tags) {
        return keep(
                Counter.builder(name).description(description).tags(own(tags)).register(registry));
    }

    /** A timer with histogram buckets from 1 ms to 10 minutes. */
    public Timer timer(String name, String description, Tags tags) {
        return keep(Timer.builder(name)
                .description(description)
                .tags(own(tags))
                .serviceLevelObjectives(BUCKETS)
                .register(registry));
    }

    /** Adds a source to a gauge until closed. It is read on any thread. A gauge without sources reads 0. */
    public Subscription gauge(String name, String description, Tags tags, Merge merge, DoubleSupplier source) {
        return gauge(name, null, description, tags, merge, source);
    }

    /** As {@link #gauge}, for a source that gives seconds. The largest counts. */
    public Subscription secondsGauge(String name, String description, Tags tags, DoubleSupplier source) {
        return gauge(name, "seconds", description, tags, Merge.MAX, source);
    }

    private Subscription gauge(
            String name, @Nullable String unit, String description, Tags tags, Merge merge, DoubleSupplier source) {
        Set<DoubleSupplier> fresh = ConcurrentHashMap.newKeySet();
        Set<DoubleSupplier> earlier = gaugeSources.putIfAbsent(List.of(name, tags), fresh);
        Set<DoubleSupplier> sources = earlier == null ? fresh : earlier;
        sources.add(source);
        // Micrometer logs a warning when a gauge is registered again.
        if (earlier == null) {
            keep(Gauge.builder(name, () -> read(sources, merge))
                    .description(description)
                    .baseUnit(unit)
                    .tags(own(tags))
                    .register(registry));
        }
        return () -> sources.remove(source);
    }

    private static double read(Set<DoubleSupplier> sources, Merge merge) {
        var values = sources.stream().mapToDouble(DoubleSupplier::getAsDouble);
        return merge == Merge.SUM ? values.sum() : values.max().orElse(0);
    }

    private Tags own(Tags tags) {
        return tags.and("session", name);
    }

    private <M extends Meter> M keep(M meter) {
        synchronized (this) {
            if (!closed) {
                registered.add(meter);
                return meter;
            }
        }
        registry.remove(meter);
        return meter;
    }

    /** Removes every meter. That calls the registry's listeners, so never on the loop. Safe to repeat. */
    public void close() {
        synchronized (this) {
            if (closed) {
                return;
            }
            closed = true;
        }
        registered.forEach(meter -> CallbackPool.runLogged(() -> registry.remove(meter)));
        synchronized (NAMES_IN_USE) {
            NAMES_IN_USE.getOrDefault(registry, new HashSet<>()).remove(name);
        }
    }
}
