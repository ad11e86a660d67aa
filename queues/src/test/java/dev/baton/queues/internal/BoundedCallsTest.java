package dev.baton.queues.internal;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.queues.Codec;
import dev.baton.queues.ItemState;
import dev.baton.queues.QueueConsumer;
import dev.baton.queues.WorkQueue;
import dev.baton.session.LimitExceededException;
import dev.baton.session.Subscription;
import dev.baton.session.internal.client.Admission;
import dev.baton.session.internal.runtime.Loop;
import dev.baton.session.internal.runtime.Meters;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.NavigableMap;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What callers in a loop can leave waiting for a loop that is busy, and what a scrape costs. */
class BoundedCallsTest {
    /** Runs nothing until it is told to. */
    private static final class HeldLoop implements Loop {
        final Deque<Runnable> events = new ArrayDeque<>();
        final NavigableMap<Long, Runnable> timers = new TreeMap<>();
        long now;

        @Override
        public long now() {
            return now;
        }

        @Override
        public long wallMillis() {
            return 1;
        }

        @Override
        public void execute(Runnable event) {
            events.add(event);
        }

        @Override
        public Subscription schedule(long delayNanos, Runnable event) {
            long at = now + delayNanos;
            timers.put(at, event);
            return () -> timers.remove(at);
        }

        void runFor(Duration time) {
            long end = now + time.toNanos();
            while (!events.isEmpty() || (!timers.isEmpty() && timers.firstKey() <= end)) {
                if (events.isEmpty()) {
                    now = timers.firstKey();
                    events.add(timers.pollFirstEntry().getValue());
                }
                events.remove().run();
            }
            now = end;
        }
    }

    private final HeldLoop loop = new HeldLoop();
    private final SimpleMeterRegistry registry = new SimpleMeterRegistry();
    private final QueueRuntime runtime = new QueueRuntime(
            loop, Runnable::run, new Random(1), new Meters(registry, "test"), new Admission(Runnable::run));

    /** Its engine is never reached, since the loop never runs. */
    private WorkQueue<String> queue() {
        Engine engine = (Engine) Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {Engine.class},
                (self, method, arguments) -> CompletableFuture.completedFuture(true));
        return new QueueBuilder<>("/q", Codec.utf8(), new Engine.Factory(runtime, (options, outbox) -> engine)).build();
    }

    @Test
    void callsThatTimeOutAtOnceStopAddingToTheLoop() {
        WorkQueue<String> queue = queue();
        QueueConsumer consumer = queue.consume(1, delivery -> {});
        List<Callable<?>> calls = List.of(
                () -> queue.put("x", Duration.ZERO),
                () -> queue.putAsync("x").cancel(false),
                () -> queue.poll(Duration.ZERO),
                () -> queue.tryPoll(Duration.ZERO),
                () -> queue.stats(Duration.ZERO),
                () -> queue.settings(Duration.ZERO),
                () -> queue.cancel("0".repeat(24), Duration.ZERO),
                () -> queue.control().purge(Duration.ZERO),
                () -> queue.control().peek(ItemState.READY, 1, Duration.ZERO),
                () -> registry.get("baton.queue.items").gauge().value(),
                Executors.callable(consumer::stop));
        Runnable round = () -> calls.forEach(call -> new FutureTask<>(call).run());
        IntStream.range(0, 6_000).forEach(n -> round.run());
        int waiting = loop.events.size();

        round.run();
        assertThat(loop.events.size()).isEqualTo(waiting);
    }

    @Test
    void consumersOfOneInstanceAreLimited() {
        WorkQueue<String> queue = queue();
        IntStream.range(0, 10_000).forEach(n -> queue.consume(1, delivery -> {}).stop());

        assertThatThrownBy(() -> queue.consume(1, delivery -> {})).isInstanceOf(LimitExceededException.class);
    }

    @Test
    void itemsAreCountedOnceForEachScrapeAndJustAheadOfIt() {
        AtomicInteger counts = new AtomicInteger();
        new QueueMeters(runtime, "/q", () -> {
                    counts.incrementAndGet();
                    return CompletableFuture.completedFuture(
                            new Counts(NANOSECONDS.toSeconds(loop.now), 0, 0, 0, Duration.ZERO));
                })
                .queueUsed();
        Gauge countedAtSecond =
                registry.get("baton.queue.items").tag("state", "ready").gauge();
        List<Double> ages = new ArrayList<>();
        for (int minute = 0; minute < 10; minute++) {
            ages.add(60 * minute - countedAtSecond.value());
            registry.get("baton.queue.items").gauges().forEach(Gauge::value);
            loop.runFor(Duration.ofMinutes(1));
        }
        loop.runFor(Duration.ofHours(1));

        assertThat(counts).hasValue(11);
        assertThat(ages.subList(2, 10)).containsOnly(2.0);
    }
}
