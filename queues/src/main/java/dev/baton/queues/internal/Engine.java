package dev.baton.queues.internal;

import dev.baton.queues.DeadLetters;
import dev.baton.queues.QueueStats;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;

/** One queue instance's store. Methods are called on the loop and must not block, unless they say otherwise. */
public interface Engine {
    /** Makes an engine without contacting its store. */
    record Factory(QueueRuntime runtime, BiFunction<QueueOptions, Outbox, Engine> create) {}

    /** Throws if the store's client is closed for good. Thread-safe. */
    void checkOpen();

    /**
     * Completes when a read is worth starting. Callers wait for this on their own threads, so that those who give up in
     * an outage leave no request behind. Thread-safe.
     */
    default CompletableFuture<?> whenReachable() {
        return CompletableFuture.completedFuture(true);
    }

    /** Reads the stored settings, creating the queue if need be, and holds them against the options. */
    CompletableFuture<Settings> open();

    /** The outbox has changed. The engine takes its puts until {@link Outbox#rest} says that none is left. */
    void putsWaiting();

    /** A new consumer's supply of items. It does nothing before its first {@link ItemSource#demandChanged}. */
    ItemSource newSource(ItemSink sink);

    CompletableFuture<QueueStats> stats();

    /** Thread-safe, and its methods block. */
    DeadLetters deadLetters();

    EngineControl control();

    /** Lets go of whatever puts needed. The outbox is closed by now. */
    CompletableFuture<Void> close();
}
