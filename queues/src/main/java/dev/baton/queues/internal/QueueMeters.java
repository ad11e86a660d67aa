package dev.baton.queues.internal;

import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.baton.queues.QueueStats;
import dev.baton.session.Subscription;
import dev.baton.session.internal.runtime.Futures;
import dev.baton.session.internal.runtime.Loop;
import dev.baton.session.internal.runtime.Meters;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/**
 * One queue instance's meters. The gauges cost requests, so the items are counted about once for each scrape, and never while
 * nobody scrapes. A scrape does not wait: it gets the last count, which is taken just ahead of it once scrapes are regular.
 */
final class QueueMeters {
    private static final long FRESH_FOR = SECONDS.toNanos(5);
    private static final long AHEAD_OF_SCRAPE = SECONDS.toNanos(2);
    private static final long LONGEST_SCRAPE_PERIOD = MINUTES.toNanos(10);

    final Counter puts;
    final Counter repeats;
    final Counter cancels;
    final Counter acked;
    final Counter retried;
    final Counter postponed;
    final Counter dead;
    final Counter lost;
    final Counter redeliveries;
    final Timer handling;

    private final Meters meters;
    private final Tags tags;
    private final Loop loop;
    private final Supplier<CompletableFuture<QueueStats>> source;
    private final List<Subscription> gauges;
    private volatile @Nullable QueueStats latest;
    private final AtomicBoolean scrapeQueued = new AtomicBoolean();
    private volatile boolean used;
    private long scrapedAt;
    private long countedAt;
    private Subscription nextCount = () -> {};
    private boolean counting;
    private boolean closed;

    QueueMeters(QueueRuntime runtime, String path, Supplier<CompletableFuture<QueueStats>> source) {
        this.meters = runtime.meters();
        this.loop = runtime.loop();
        this.source = source;
        scrapedAt = loop.now() - LONGEST_SCRAPE_PERIOD;
        countedAt = scrapedAt;
        tags = meters.pathTag("queue", path);
        puts = meters.counter("baton.queue.puts", "Items stored", tags);
        repeats = meters.counter(
                "baton.queue.repeats", "Puts that stored nothing, since their de-duplication id was taken", tags);
        cancels = meters.counter("baton.queue.cancels", "Delayed items that were cancelled", tags);
        acked = outcome("acked");
        retried = outcome("retried");
        postponed = outcome("postponed");
        dead = outcome("dead");
        lost = outcome("lost");
        redeliveries = meters.counter("baton.queue.redeliveries", "Deliveries after an item's first", tags);
        handling = meters.timer("baton.queue.handling", "Time from the start of a delivery to its outcome", tags);
        gauges = List.of(
                items("ready", QueueStats::ready),
                items("in_flight", QueueStats::inFlight),
                items("delayed", QueueStats::delayed),
                items("dead", QueueStats::dead),
                meters.gauge(
                        "baton.queue.paused",
                        "1 while the queue is paused",
                        tags,
                        Meters.Merge.MAX,
                        () -> read(stats -> stats.isPaused() ? 1 : 0)),
                meters.secondsGauge(
                        "baton.queue.oldest.age",
                        "How long the oldest ready item has waited",
                        tags,
                        () -> read(stats -> stats.oldestAge().toMillis() / 1000.0)));
    }

    private Counter outcome(String outcome) {
        return meters.counter("baton.queue.deliveries", "Deliveries that have ended", tags.and("outcome", outcome));
    }

    private Subscription items(String state, ToDoubleFunction<QueueStats> count) {
        return meters.gauge(
                "baton.queue.items",
                "Items in the store",
                tags.and("state", state),
                Meters.Merge.MAX,
                () -> read(count));
    }

    private double read(ToDoubleFunction<QueueStats> figure) {
        if (used && !scrapeQueued.getAndSet(true)) {
            loop.execute(this::scraped);
        }
        QueueStats stats = latest;
        return stats == null ? 0 : figure.applyAsDouble(stats);
    }

    /** Readings that come close together are one scrape. */
    private void scraped() {
        scrapeQueued.set(false);
        long period = loop.now() - scrapedAt;
        if (period > FRESH_FOR) {
            scrapedAt = loop.now();
            nextCount.close();
            if (period < LONGEST_SCRAPE_PERIOD) {
                nextCount = loop.schedule(period - AHEAD_OF_SCRAPE, this::countUnlessFresh);
            }
        }
        countUnlessFresh();
    }

    private void countUnlessFresh() {
        if (counting || closed || loop.now() - countedAt < FRESH_FOR) {
            return;
        }
        counting = true;
        Futures.onDone(source.get(), this::counted, deletedOrDenied -> counted(null));
    }

    private void counted(@Nullable QueueStats stats) {
        counting = false;
        countedAt = loop.now();
        latest = stats;
    }

    /** Until now a scrape sends nothing, since that would create a queue that was only built. */
    void queueUsed() {
        used = true;
    }

    void saw(QueueStats stats) {
        latest = stats;
    }

    /** On the loop. */
    void close() {
        closed = true;
        nextCount.close();
        gauges.forEach(Subscription::close);
    }
}
