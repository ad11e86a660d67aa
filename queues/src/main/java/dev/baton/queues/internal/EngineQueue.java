package dev.baton.queues.internal;

import static java.util.Objects.requireNonNull;

import dev.baton.queues.Codec;
import dev.baton.queues.DeadLetters;
import dev.baton.queues.PolledDelivery;
import dev.baton.queues.PutOptions;
import dev.baton.queues.PutResult;
import dev.baton.queues.QueueConsumer;
import dev.baton.queues.QueueControl;
import dev.baton.queues.QueueSettings;
import dev.baton.queues.QueueStats;
import dev.baton.queues.WorkQueue;
import dev.baton.session.BatonException;
import dev.baton.session.InvalidInputException;
import dev.baton.session.LimitExceededException;
import dev.baton.session.internal.runtime.Deadline;
import dev.baton.session.internal.runtime.Futures;
import dev.baton.session.internal.runtime.RateLimitedLog;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The {@link WorkQueue} of every engine. */
final class EngineQueue<T> implements WorkQueue<T> {
    /** How long closing waits for the store. */
    static final Duration CLOSE_LIMIT = Duration.ofSeconds(5);

    private static final int MOST_CONSUMERS = 10_000;

    private final QueueRuntime runtime;
    private final String path;
    private final Codec<T> codec;
    private final QueueMeters meters;
    private final Outbox outbox;
    final Engine engine;
    private final CheckedControl control;
    private final Dispatcher.Context<T> context;
    private final Set<Dispatcher<T>> consumers = new LinkedHashSet<>();
    private @Nullable Pollers<T> pollers;
    private volatile boolean closed;

    EngineQueue(QueueOptions options, Codec<T> codec, Engine.Factory engines) {
        this.runtime = engines.runtime();
        this.path = options.path();
        this.codec = codec;
        this.meters = new QueueMeters(runtime, path, this::count);
        this.outbox = new Outbox(runtime, path, this::putsWaiting, meters.puts::increment, meters.repeats::increment);
        this.engine = engines.create().apply(options, outbox);
        this.control = new CheckedControl(this, runtime, engine, path);
        this.context = new Dispatcher.Context<>(
                runtime, options, codec, engine, meters, new RateLimitedLog(WorkQueue.class, runtime.loop()::now));
    }

    private void putsWaiting() {
        meters.queueUsed();
        engine.putsWaiting();
    }

    private CompletableFuture<QueueStats> count() {
        return engine.stats();
    }

    @Override
    public String put(T item, PutOptions options, Duration timeout) throws InterruptedException {
        return Futures.valueOf(
                store(List.of(requireNonNull(item, "item")), options, timeout).get(0).result);
    }

    @Override
    public PutResult putIfAbsent(T item, PutOptions options, Duration timeout) throws InterruptedException {
        if (options.deduplicationId().isEmpty()) {
            throw new InvalidInputException("putIfAbsent needs options with a de-duplication id");
        }
        Put put = store(List.of(requireNonNull(item, "item")), options, timeout).get(0);
        return new PutResult(Futures.valueOf(put.result), put.repeat);
    }

    @Override
    public List<String> putAll(Collection<? extends T> items, PutOptions options, Duration timeout)
            throws InterruptedException {
        if (options.deduplicationId().isPresent()) {
            throw new InvalidInputException(
                    "putAll takes no de-duplication id, since all but its first item would be repeats; use putAsync for each");
        }
        return store(items, options, timeout).stream()
                .map(put -> Futures.valueOf(put.result))
                .toList();
    }

    /** Returns the puts once all have succeeded. */
    private List<Put> store(Collection<? extends T> items, PutOptions options, Duration timeout)
            throws InterruptedException {
        Deadline deadline = Deadline.after(timeout);
        checkOpen();
        List<Put> puts = new ArrayList<>(items.size());
        for (T item : items) {
            puts.add(encode(item, options, false));
        }
        Deadline.checkInterrupt();
        if (!puts.isEmpty()) {
            outbox.store(puts, deadline);
        }
        return puts;
    }

    @Override
    public CompletableFuture<String> putAsync(T item, PutOptions options) {
        try {
            checkOpen();
            Put put = encode(item, options, true);
            outbox.addAsync(put);
            return put.result;
        } catch (BatonException e) {
            return CompletableFuture.failedFuture(e);
        }
    }

    private Put encode(T item, PutOptions options, boolean exposed) {
        requireNonNull(item, "item");
        byte[] bytes;
        try {
            bytes = requireNonNull(codec.encode(item), "The codec returned null");
        } catch (Exception e) {
            throw new InvalidInputException("Cannot encode an item for " + path + ": " + e, e);
        }
        if (bytes.length > MAX_ITEM_BYTES) {
            throw new LimitExceededException("An item for " + path + " takes " + bytes.length
                    + " bytes, and the limit is " + MAX_ITEM_BYTES + "; store it elsewhere and put a reference");
        }
        return Put.of(bytes, options, runtime.loop().wallMillis(), exposed);
    }

    @Override
    public boolean cancel(String id, Duration timeout) throws InterruptedException {
        boolean cancelled = control.cancel(id, timeout);
        if (cancelled) {
            meters.cancels.increment();
        }
        return cancelled;
    }

    @Override
    public QueueConsumer consume(int concurrency, Handler<T> handler) {
        return start(new Handlers<>(context, concurrency, requireNonNull(handler, "handler"), null));
    }

    @Override
    public QueueConsumer consumeAsync(int concurrency, AsyncHandler<T> handler) {
        return start(new Handlers<>(context, concurrency, null, requireNonNull(handler, "handler")));
    }

    private QueueConsumer start(Handlers<T> handlers) {
        register(handlers);
        handlers.start();
        return handlers;
    }

    private synchronized void register(Dispatcher<T> consumer) {
        checkOpen();
        if (consumers.size() >= MOST_CONSUMERS) {
            throw new LimitExceededException(this + " has " + MOST_CONSUMERS
                    + " consumers that have not ended; raise one's concurrency instead");
        }
        consumers.add(consumer);
        Futures.onDone(consumer.ended, () -> {
            synchronized (this) {
                consumers.remove(consumer);
            }
        });
    }

    @Override
    public Optional<PolledDelivery<T>> poll(Duration timeout) throws InterruptedException {
        return pollers().poll(Deadline.after(timeout), true);
    }

    @Override
    public Optional<PolledDelivery<T>> tryPoll(Duration timeout) throws InterruptedException {
        return pollers().poll(Deadline.after(timeout), false);
    }

    private synchronized Pollers<T> pollers() {
        checkOpen();
        if (pollers == null || pollers.isStopping()) {
            pollers = new Pollers<>(context);
            register(pollers);
        }
        return pollers;
    }

    @Override
    public QueueStats stats(Duration timeout) throws InterruptedException {
        QueueStats stats = ask(engine::stats, timeout);
        meters.saw(stats);
        return stats;
    }

    @Override
    public QueueSettings settings(Duration timeout) throws InterruptedException {
        return ask(engine::open, timeout);
    }

    private <R> R ask(Supplier<CompletableFuture<R>> question, Duration timeout) throws InterruptedException {
        checkOpen();
        meters.queueUsed();
        BlockingRead read = new BlockingRead(runtime, path, Deadline.after(timeout));
        read.await(engine.whenReachable());
        return read.run(question);
    }

    @Override
    public DeadLetters deadLetters() {
        checkOpen();
        return engine.deadLetters();
    }

    @Override
    public QueueControl control() {
        checkOpen();
        return control;
    }

    void checkOpen() {
        if (closed) {
            throw outbox.closedError();
        }
        engine.checkOpen();
    }

    @Override
    public void close() {
        List<Dispatcher<T>> open;
        synchronized (this) {
            open = List.copyOf(consumers);
        }
        // Puts stay open so far, since a handler that is finishing may need one.
        Dispatcher.closeAll(open);
        synchronized (this) {
            if (closed) {
                return;
            }
            closed = true;
            open = List.copyOf(consumers);
        }
        open.forEach(Dispatcher::stop);
        Deadline deadline = Deadline.after(CLOSE_LIMIT);
        deadline.awaitUninterruptibly(outbox.whenRested());
        deadline.awaitUninterruptibly(closeEngine());
    }

    /** The last step of closing, which fails the puts that still wait. */
    CompletableFuture<Void> closeEngine() {
        return Futures.onLoop(runtime.loop(), () -> {
            meters.close();
            outbox.close();
            return engine.close();
        });
    }

    @Override
    public String toString() {
        return "WorkQueue[" + path + "]";
    }
}
