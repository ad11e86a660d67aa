package dev.baton.redis.internal;

import dev.baton.queues.DeadLetters;
import dev.baton.queues.QueueStats;
import dev.baton.queues.internal.Counts;
import dev.baton.queues.internal.Engine;
import dev.baton.queues.internal.EngineControl;
import dev.baton.queues.internal.ItemSink;
import dev.baton.queues.internal.ItemSource;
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

/**
 * One queue instance on Redis. Its {@link Producer} stores puts, and each of its consumers gets a {@link RedisItemSource}
 * with a {@link PartitionWorker} for every {@link Partition}.
 */
final class RedisEngine implements Engine {
    private final StoreContext store;
    private final Outbox outbox;
    private final QueueOpener opener;
    private final Producer producer;
    private final DeadLetters deadLetters;
    private final Set<RedisItemSource> sources = new LinkedHashSet<>();
    private final EngineControl control;
    private final SharedRead<Settings> settings;
    private final SharedRead<QueueStats> stats;
    private boolean closed;

    RedisEngine(StoreContext store, QueueOptions options, Outbox outbox) {
        this.store = store;
        this.outbox = outbox;

        this.opener = new QueueOpener(store.scripts, options);
        this.producer = new Producer(store, opener, outbox, options.path());
        this.deadLetters = new RedisDeadLetters(store, opener, outbox, options.path());
        this.control = new RedisControl(store, opener, options.path());
        this.settings = new SharedRead<>(() -> opener.retrying(() -> opener.readSettings(false)));
        this.stats = new SharedRead<>(() -> opener.retrying(opener::tryFind).thenCompose(this::count));
    }

    @Override
    public void checkOpen() {
        store.scripts.checkOpen();
    }

    @Override
    public CompletableFuture<Settings> open() {
        return settings.next();
    }

    @Override
    public void putsWaiting() {
        activate();
        producer.sendWaiting();
    }

    @Override
    public ItemSource newSource(ItemSink sink) {
        activate();
        RedisItemSource source = new RedisItemSource(store, opener, sink);
        sources.add(source);
        Futures.onDone(source.ended, () -> sources.remove(source));
        return source;
    }

    private void activate() {
        if (!closed) {
            store.active.add(this);
        }
    }

    @Override
    public CompletableFuture<QueueStats> stats() {
        return stats.next();
    }

    private CompletableFuture<QueueStats> count(List<Partition> partitions) {
        CompletableFuture<Counts> sum = CompletableFuture.completedFuture(Counts.NONE);
        for (Partition partition : partitions) {
            sum = sum.thenCombine(
                    opener.retrying(() -> partition.run(Script.STATS, List.of())),
                    (counts, reply) -> counts.plus(new Counts(
                            reply.number(0),
                            reply.number(1),
                            reply.number(2),
                            reply.number(3),
                            Duration.ofMillis(reply.number(4)),
                            reply.number(5) == 1)));
        }
        return sum.thenApply(counts -> counts);
    }

    @Override
    public EngineControl control() {
        return control;
    }

    @Override
    public DeadLetters deadLetters() {
        return deadLetters;
    }

    /** The store is closing. Completes once the puts and the outcomes that wait are stored. */
    CompletableFuture<Void> flush() {
        List<CompletableFuture<Void>> waits = new ArrayList<>(List.of(outbox.whenRested()));
        for (RedisItemSource source : List.copyOf(sources)) {
            source.close();
            waits.add(source.ended);
        }
        return Futures.allOf(waits);
    }

    @Override
    public CompletableFuture<Void> close() {
        closed = true;
        store.active.remove(this);
        opener.close();
        producer.close();
        return CompletableFuture.completedFuture(null);
    }
}
