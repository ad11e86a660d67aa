package dev.baton.integration.simulation;

import dev.baton.session.Subscription;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Virtual time, the one source of chance, and the record of a run. Everything happens on the caller's thread. */
final class World {
    static final long MICROSECOND = 1_000;
    static final long MILLISECOND = 1_000_000;
    static final long SECOND = 1_000_000_000;
    static final long NEVER = Long.MAX_VALUE / 4;

    private static final long WALL_ORIGIN = 1_700_000_000_000L;

    /** A broken promise, and the name of the check that saw it. */
    record Violation(String check, String detail) {
        @Override
        public String toString() {
            return "[" + check + "] " + detail;
        }
    }

    private static final class Event implements Comparable<Event>, Subscription {
        final long at;
        final long order;
        Runnable action;

        Event(long at, long order, Runnable action) {
            this.at = at;
            this.order = order;
            this.action = action;
        }

        @Override
        public int compareTo(Event other) {
            return at != other.at ? Long.compare(at, other.at) : Long.compare(order, other.order);
        }

        @Override
        public void close() {
            action = null;
        }
    }

    private final PriorityQueue<Event> events = new PriorityQueue<>();
    private final Map<String, Long> counts = new HashMap<>();
    private final SplittableRandom random;
    private final Consumer<String> trace;
    private long usualLatency = MILLISECOND;
    private long now;
    private long scheduled;
    private long steps;
    private long fingerprint;
    private Violation violation;

    /** The trace may be null. */
    World(long seed, Consumer<String> trace) {
        this.random = new SplittableRandom(seed);
        this.trace = trace;
    }

    long now() {
        return now;
    }

    long wallMillis() {
        return WALL_ORIGIN + now / MILLISECOND;
    }

    Subscription at(long time, Runnable action) {
        Event event = new Event(Math.max(time, now), scheduled++, action);
        events.add(event);
        return event;
    }

    Subscription after(long delay, Runnable action) {
        return at(now + Math.min(delay, NEVER), action);
    }

    /** Runs the next event. If none is due by the limit, moves the clock there and returns false. */
    boolean step(long limit) {
        while (!events.isEmpty() && events.peek().at <= limit) {
            Event event = events.remove();
            if (event.action != null) {
                now = event.at;
                steps++;
                note(now);
                event.action.run();
                return true;
            }
        }
        now = Math.max(now, limit);
        return false;
    }

    long steps() {
        return steps;
    }

    SplittableRandom random() {
        return random;
    }

    boolean chance(double probability) {
        return random.nextDouble() < probability;
    }

    /** From the first to the last, both included. */
    int between(int first, int last) {
        return random.nextInt(first, last + 1);
    }

    long upTo(long limit) {
        return random.nextLong(limit + 1);
    }

    /** A time in which every order of magnitude is as likely as the next. */
    long spread(long shortest, long longest) {
        return (long) (shortest * StrictMath.pow((double) longest / shortest, random.nextDouble()));
    }

    <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    <T> List<T> shuffled(Collection<T> items) {
        List<T> copy = new ArrayList<>(items);
        for (int i = copy.size() - 1; i > 0; i--) {
            Collections.swap(copy, i, random.nextInt(i + 1));
        }
        return copy;
    }

    void setUsualLatency(long nanos) {
        usualLatency = nanos;
    }

    /** One hop on the network, now and then a slow one. */
    long latency() {
        long hop = usualLatency / 2 + upTo(usualLatency);
        return (hop & 31) == 0 ? hop * 8 : hop;
    }

    /** Only the first counts, since what follows it may be its effect. */
    void violation(String check, String detail) {
        if (violation == null) {
            violation = new Violation(check, detail);
            trace(() -> "VIOLATION " + violation);
        }
    }

    Optional<Violation> violation() {
        return Optional.ofNullable(violation);
    }

    boolean isSound() {
        return violation == null;
    }

    void count(String what) {
        counts.merge(what, 1L, Long::sum);
    }

    Map<String, Long> counts() {
        return counts;
    }

    /** Adds to the fingerprint, which two runs share only if they did the same things at the same times. */
    void note(long fact) {
        fingerprint = fingerprint * 1_000_003 + fact;
    }

    long fingerprint() {
        return fingerprint;
    }

    /** The supplier must change nothing, or a traced run would differ from the one that it replays. */
    void trace(Supplier<String> line) {
        if (trace != null) {
            trace.accept(String.format(Locale.ROOT, "%11.6f %s", (double) now / SECOND, line.get()));
        }
    }
}
