package dev.baton.spring.internal.queues;

import static java.util.Objects.requireNonNull;

import dev.baton.queues.DeadLetters;
import dev.baton.queues.PolledDelivery;
import dev.baton.queues.PutOptions;
import dev.baton.queues.PutResult;
import dev.baton.queues.QueueConsumer;
import dev.baton.queues.QueueControl;
import dev.baton.queues.QueueSettings;
import dev.baton.queues.QueueStats;
import dev.baton.queues.WorkQueue;
import dev.baton.session.InvalidInputException;
import dev.baton.session.internal.runtime.Futures;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import io.micrometer.observation.transport.Kind;
import io.micrometer.observation.transport.ReceiverContext;
import io.micrometer.observation.transport.SenderContext;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/**
 * A queue that the application shares. Each put, and each call of a blocking handler, is an observation, and the trace goes
 * from one to the other in the item's headers. Thread-safe.
 *
 * @param traceHeaders whether puts add the headers. Released consumers cannot read an item that has any
 */
record ObservedQueue<T>(
        String name, WorkQueue<T> queue, Supplier<ObservationRegistry> observations, boolean traceHeaders)
        implements WorkQueue<T> {

    /** A put that has begun, and the options that carry its trace. */
    private record Put(Observation observation, PutOptions options) {}

    private interface BlockingPut<R> {
        R with(PutOptions options) throws InterruptedException;
    }

    private Put begin(PutOptions options) {
        Map<String, String> headers = new HashMap<>();
        SenderContext<Map<String, String>> context =
                new SenderContext<>((carrier, key, value) -> headers.put(key, value), Kind.PRODUCER);
        context.setCarrier(headers);
        Observation observation = observation("put", context).start();
        // The caller's own headers win.
        headers.keySet().removeAll(options.headers().keySet());
        try {
            return new Put(observation, traceHeaders ? options.withHeaders(headers) : options);
        } catch (InvalidInputException tooLarge) {
            // A trace that does not fit must not cost the item.
            return new Put(observation, options);
        }
    }

    private <R> R observe(PutOptions options, BlockingPut<R> action) throws InterruptedException {
        Put put = begin(options);
        try {
            return action.with(put.options());
        } catch (InterruptedException | RuntimeException e) {
            put.observation().error(e);
            throw e;
        } finally {
            put.observation().stop();
        }
    }

    private Observation observation(String what, Observation.Context context) {
        return Observation.createNotStarted("baton.spring." + what, () -> context, observations.get())
                .contextualName(what + " " + name)
                .lowCardinalityKeyValue("queue", name);
    }

    @Override
    public String put(T item, PutOptions options, Duration timeout) throws InterruptedException {
        return observe(options, traced -> queue.put(item, traced, timeout));
    }

    @Override
    public PutResult putIfAbsent(T item, PutOptions options, Duration timeout) throws InterruptedException {
        return observe(options, traced -> queue.putIfAbsent(item, traced, timeout));
    }

    @Override
    public List<String> putAll(Collection<? extends T> items, PutOptions options, Duration timeout)
            throws InterruptedException {
        return observe(options, traced -> queue.putAll(items, traced, timeout));
    }

    @Override
    public CompletableFuture<String> putAsync(T item, PutOptions options) {
        requireNonNull(item, "item");
        Put put = begin(options);
        CompletableFuture<String> stored = queue.putAsync(item, put.options());
        Futures.onDone(
                stored,
                id -> put.observation().stop(),
                error -> put.observation().error(error).stop());
        return stored;
    }

    @Override
    public QueueConsumer consume(int concurrency, Handler<T> handler) {
        requireNonNull(handler, "handler");
        return queue.consume(concurrency, delivery -> {
            ReceiverContext<Map<String, String>> context = new ReceiverContext<>(Map::get, Kind.CONSUMER);
            context.setCarrier(delivery.headers());
            observation("delivery", context)
                    .highCardinalityKeyValue("item", delivery.id())
                    .highCardinalityKeyValue("attempt", Integer.toString(delivery.attempt()))
                    .observeChecked(() -> handler.handle(delivery));
        });
    }

    @Override
    public QueueConsumer consumeAsync(int concurrency, AsyncHandler<T> handler) {
        return queue.consumeAsync(concurrency, handler);
    }

    @Override
    public boolean cancel(String id, Duration timeout) throws InterruptedException {
        return queue.cancel(id, timeout);
    }

    @Override
    public Optional<PolledDelivery<T>> poll(Duration timeout) throws InterruptedException {
        return queue.poll(timeout);
    }

    @Override
    public Optional<PolledDelivery<T>> tryPoll(Duration timeout) throws InterruptedException {
        return queue.tryPoll(timeout);
    }

    @Override
    public QueueStats stats(Duration timeout) throws InterruptedException {
        return queue.stats(timeout);
    }

    @Override
    public QueueSettings settings(Duration timeout) throws InterruptedException {
        return queue.settings(timeout);
    }

    @Override
    public DeadLetters deadLetters() {
        return queue.deadLetters();
    }

    @Override
    public QueueControl control() {
        return queue.control();
    }

    /** Other beans use it too. */
    @Override
    public void close() {}

    void closeForGood() {
        queue.close();
    }

    @Override
    public String toString() {
        return queue.toString();
    }
}
