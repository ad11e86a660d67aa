package dev.baton.redis;

import dev.baton.queues.DeadLetters;
import dev.baton.queues.QueueStats;
import dev.baton.queues.internal.Counts;
import dev.baton.queues.internal.Engine;
import dev.baton.queues.internal.Feed;
import dev.baton.queues.internal.Intake;
import dev.baton.queues.internal.Outbox;
import dev.baton.queues.internal.QueueOptions;
import dev.baton.queues.internal.Settings;
import dev.baton.session.internal.runtime.Futures;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The work queue on Redis. A {@link Producer} stores puts, and each consumer has a {@link Seat} at every {@link Partition}. */
final class RedisEngine implements Engine {
    private final Backend backend;
    private final Outbox outbox;
    private final Setup setup;
    private final Producer producer;
    private final DeadLetters deadLetters;
    /** The store's engines that have something to finish when it closes. */
    private final Set<RedisEngine> active;

    private final Set<RedisFeed> feeds = new LinkedHashSet<>();
    private CompletableFuture<?> lastCount = CompletableFuture.completedFuture(null);
    private @Nullable CompletableFuture<QueueStats> nextCount;
    private boolean closed;

    RedisEngine(Backend backend, QueueOptions options, Outbox outbox, Set<RedisEngine> active) {
        this.backend = backend;
        this.outbox = outbox;
        this.active = active;
        this.setup = new Setup(backend.gateway(), options);
        this.producer = new Producer(backend, setup, outbox, options.path());
        this.deadLetters = new RedisDeadLetters(backend, setup, outbox, options.path());
    }

    @Override
    public void checkOpen() {
        backend.gateway().checkOpen();
    }

    @Override
    public CompletableFuture<Settings> open() {
        return setup.open().thenApply(Setup.Layout::settings);
    }

    @Override
    public void putsWaiting() {
        activate();
        producer.pump();
    }

    @Override
    public Feed feed(Intake intake) {
        activate();
        RedisFeed feed = new RedisFeed(backend, setup, intake);
        feeds.add(feed);
        Futures.onDone(feed.ended, () -> feeds.remove(feed));
        return feed;
    }

    private void activate() {
        if (!closed) {
            active.add(this);
        }
    }

    /** Callers that come during a count share the next one, so those that give up in an outage leave nothing behind. */
    @Override
    public CompletableFuture<QueueStats> stats() {
        if (nextCount != null) {
            return nextCount;
        }
        CompletableFuture<QueueStats> result = new CompletableFuture<>();
        CompletableFuture<?> earlier = lastCount;
        nextCount = result;
        lastCount = result;
        Futures.onDone(earlier, () -> {
            nextCount = null;
            Futures.onDone(setup.open().thenCompose(this::count), result::complete, result::completeExceptionally);
        });
        return result;
    }

    private CompletableFuture<Counts> count(Setup.Layout layout) {
        CompletableFuture<Counts> sum = CompletableFuture.completedFuture(Counts.NONE);
        for (Partition partition : layout.partitions()) {
            sum = sum.thenCombine(
                    setup.insist(() -> partition.run(Script.STATS, List.of())),
                    (counts, reply) -> counts.plus(new Counts(
                            reply.number(0),
                            reply.number(1),
                            reply.number(2),
                            reply.number(3),
                            Duration.ofMillis(reply.number(4)))));
        }
        return sum;
    }

    @Override
    public DeadLetters deadLetters() {
        return deadLetters;
    }

    /** The store is closing. Completes once the puts and the outcomes that wait are stored. */
    CompletableFuture<Void> flush() {
        List<CompletableFuture<Void>> waits = new ArrayList<>(List.of(outbox.whenRested()));
        for (RedisFeed feed : List.copyOf(feeds)) {
            feed.close();
            waits.add(feed.ended);
        }
        return CompletableFuture.allOf(waits.toArray(CompletableFuture<?>[]::new));
    }

    @Override
    public CompletableFuture<Void> close() {
        closed = true;
        active.remove(this);
        setup.close();
        producer.close();
        return CompletableFuture.completedFuture(null);
    }
}
