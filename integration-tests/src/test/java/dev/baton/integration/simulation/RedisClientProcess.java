package dev.baton.integration.simulation;

import dev.baton.queues.Codec;
import dev.baton.queues.Delivery;
import dev.baton.queues.PutOptions;
import dev.baton.queues.QueueConsumer;
import dev.baton.queues.RetryLaterException;
import dev.baton.queues.WorkQueue;
import dev.baton.queues.internal.EngineControl;
import dev.baton.queues.internal.QueueBuilder;
import dev.baton.queues.internal.QueueDriver;
import dev.baton.queues.internal.QueueRuntime;
import dev.baton.redis.internal.StoreContext;
import dev.baton.session.ClosedException;
import dev.baton.session.OutcomeUnknownException;
import dev.baton.session.internal.client.Admission;
import dev.baton.session.internal.runtime.Futures;
import dev.baton.session.internal.runtime.Meters;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.Function;

/** One process with the real engine for Redis. It puts bursts of items, and its consumer is slow, fails, stops and starts again. */
final class RedisClientProcess {
    final Host host;

    private final RedisSimulation run;
    private final World world;
    private final RedisChecker checker;
    private final VirtualLoop loop;
    private final WorkQueue<String> queue;
    private QueueConsumer consumer;
    private int unanswered;
    private boolean putInCalm;
    private boolean closed;

    RedisClientProcess(RedisSimulation run, String name) {
        this.run = run;
        this.world = run.world;
        this.checker = run.checker;
        this.host = new Host(world, name);
        this.loop = new VirtualLoop(world, host);
        Executor callbacks = host::soon;
        var runtime = new QueueRuntime(
                loop, callbacks, world.random().split(), new Meters(Stage.noMeters(), name), new Admission(callbacks));
        var store = new StoreContext(
                runtime, new RedisLink(run, host), Duration.ofNanos(run.timeout), name, run.hasReplica ? 1 : 0);
        var builder = new QueueBuilder<>("mail", Codec.utf8(), store.engines())
                .maxAttempts(3)
                .backoff(Duration.ofMillis(20), Duration.ofSeconds(1))
                .acceptStoredSettings();
        RedisChecker.Rules rules = run.rules;
        if (rules.partitions() > 0) {
            builder.partitions(rules.partitions());
        } else {
            builder.priorities(rules.levels());
        }
        if (rules.capacity() != Integer.MAX_VALUE) {
            builder.capacity(rules.capacity());
        }
        if (rules.window() > 0) {
            builder.deduplicationWindow(Duration.ofNanos(rules.window()));
        }
        this.queue = builder.build();
    }

    void start() {
        host.after(run.userTime(), this::produce);
        host.after(run.userTime(), this::consume);
    }

    <R> CompletableFuture<R> control(Function<EngineControl, CompletableFuture<R>> call) {
        return Futures.onLoop(loop, () -> call.apply(QueueDriver.control(queue)));
    }

    boolean isServed() {
        return unanswered == 0 && putInCalm;
    }

    /** Closes the queue in the midst of its work, and exits some time later. */
    void shutDown() {
        closed = true;
        host.soon(() -> {
            if (consumer != null) {
                consumer.stop();
            }
            Futures.logFailure(QueueDriver.close(queue));
            host.after(run.timeout, host::kill);
        });
    }

    private void produce() {
        if (closed) {
            return;
        }
        for (int i = run.isCalm() ? 1 : world.pick(List.of(1, 1, 1, 2, 4)); i > 0; i--) {
            put();
        }
        putInCalm = run.isCalm();
        if (!putInCalm) {
            host.after(world.chance(0.5) ? world.upTo(3 * world.latency()) : world.upTo(run.timeout), this::produce);
        }
    }

    private void put() {
        RedisChecker.Rules rules = run.rules;
        int kind = world.between(1, 3);
        String key = rules.partitions() > 0 ? "key" + kind : "";
        String deduplicationId = rules.window() > 0 && world.chance(0.6) ? "id" + kind : "";
        long delay = world.chance(0.2) ? World.MILLISECOND + run.userTime() : 0;
        int priority = world.between(0, rules.levels() - 1);
        PutOptions options = (key.isEmpty() ? PutOptions.NONE : PutOptions.ofKey(key))
                .withDelay(Duration.ofNanos(delay))
                .withPriority(priority);
        RedisChecker.Item item = checker.newItem(host, key, priority, deduplicationId, delay);
        long putAt = world.now();
        unanswered++;
        CompletableFuture<String> stored = queue.putAsync(
                item.toString(), deduplicationId.isEmpty() ? options : options.withDeduplicationId(deduplicationId));
        Futures.onDone(stored, () -> unanswered--);
        Futures.onDone(stored, id -> checker.putAnswered(item, putAt, id), error -> {
            if (closed && error instanceof ClosedException) {
                checker.putRefused(item);
            } else if (!(error instanceof CancellationException
                    || (closed && error instanceof OutcomeUnknownException))) {
                run.failed("The put of " + item, error);
            }
        });
        if (world.chance(0.1)) {
            host.after(run.userTime(), () -> stored.cancel(false));
        }
    }

    private void consume() {
        if (closed) {
            return;
        }
        consumer = queue.consumeAsync(world.between(1, 3), this::handle);
        Futures.onDone(consumer.whenStopped(), none -> host.after(run.userTime(), this::consume), error -> {
            if (!closed) {
                run.failed("A consumer on " + host, error);
            }
        });
        if (!run.isCalm() && world.chance(0.4)) {
            host.after(world.upTo(run.storm - world.now()), consumer::stop);
        }
    }

    private CompletionStage<?> handle(Delivery<String> delivery) {
        loop.requireOffLoop("A queue's handler");
        RedisChecker.Item item = checker.itemIn(delivery.item());
        world.trace(() -> host + " handles " + item);
        RedisChecker.Handling handling = checker.delivered(item, () -> !host.isDead() && delivery.isValid());
        boolean succeeds = item.number % 17 != 5 && world.chance(0.9);
        CompletableFuture<Void> work = new CompletableFuture<>();
        host.after(world.chance(0.5) ? 0 : run.userTime(), () -> {
            checker.finished(handling, succeeds);
            if (succeeds) {
                work.complete(null);
            } else if (world.chance(0.2)) {
                work.completeExceptionally(new RetryLaterException(Duration.ofNanos(run.userTime())));
            } else {
                work.completeExceptionally(new IOException("The handler fails on purpose"));
            }
        });
        return work;
    }
}
