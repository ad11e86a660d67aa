package dev.baton.redis.internal;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.baton.queues.internal.QueueRuntime;
import dev.baton.session.BatonException;
import dev.baton.session.ClosedException;
import dev.baton.session.DeadlineExceededException;
import dev.baton.session.internal.client.Admission;
import dev.baton.session.internal.runtime.Backoff;
import dev.baton.session.internal.runtime.Deadline;
import dev.baton.session.internal.runtime.Futures;
import dev.baton.session.internal.runtime.Retry;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs scripts on one store's connection. Used on the loop, where its futures complete too: with a reply, a {@link
 * TransientFailure} or a {@link BatonException}.
 */
final class ScriptRunner {
    private static final Backoff RESEND = new Backoff(Duration.ofMillis(10), Duration.ofMillis(500));

    private static final Logger LOG = LoggerFactory.getLogger(ScriptRunner.class);
    private static final long WARNING_PAUSE = SECONDS.toNanos(30);

    /** A command or a delay that is under way, which closing has to end. */
    private record Pending(CompletableFuture<?> future) {}

    private final QueueRuntime runtime;
    private final Wire wire;
    private final Set<Pending> unanswered = new LinkedHashSet<>();
    private @Nullable CompletableFuture<Wire.Connection> connection;
    private long quietUntil;
    private volatile String lastFailure = "no answer yet";
    private volatile boolean closed;

    ScriptRunner(QueueRuntime runtime, Wire wire) {
        this.runtime = runtime;
        this.wire = wire;
        this.quietUntil = runtime.loop().now();
    }

    /** One try at connecting, unless there is a connection. From then on the wire keeps it up. */
    CompletableFuture<Wire.Connection> connect() {
        if (closed) {
            return CompletableFuture.failedFuture(closedError());
        }
        if (connection == null || connection.isCompletedExceptionally()) {
            wire.followSentinels(runtime.loop(), this::reconnect);
            connection = call(wire::connect);
        }
        return connection;
    }

    /** One try. */
    CompletableFuture<ScriptReply> run(Script script, byte[][] keys, byte[][] arguments) {
        return connect().thenCompose(made -> run(made, script, keys, arguments));
    }

    CompletableFuture<ScriptReply> run(Wire.Connection on, Script script, byte[][] keys, byte[][] arguments) {
        return call(() -> on.run(script, keys, arguments).thenApply(ScriptReply::new));
    }

    /** Makes a call on the wire. Its result arrives on the loop, its error is classified, and closing fails it. */
    <R> CompletableFuture<R> call(Supplier<? extends CompletionStage<? extends R>> call) {
        if (closed) {
            return CompletableFuture.failedFuture(closedError());
        }
        CompletableFuture<R> result = new CompletableFuture<>();
        Pending pending = new Pending(result);
        unanswered.add(pending);
        // Its caller may give up, and the command then still takes memory.
        Futures.onDone(result, runtime.admission().count(Admission.CALL_BYTES)::close);
        Consumer<Throwable> fail = error -> runtime.loop().execute(() -> {
            if (unanswered.remove(pending)) {
                result.completeExceptionally(classifyAndReact(error));
            }
        });
        try {
            Futures.onDone(
                    call.get(),
                    value -> runtime.loop().execute(() -> {
                        unanswered.remove(pending);
                        result.complete(value);
                    }),
                    fail);
        } catch (RuntimeException e) {
            fail.accept(e);
        }
        return result;
    }

    private RuntimeException classifyAndReact(Throwable error) {
        RuntimeException classified = RedisErrors.classify(error, wire.isCluster());
        if (classified instanceof TransientFailure) {
            noteFailure(String.valueOf(classified.getMessage()));
            String code = RedisErrors.code(error);
            if (code.isEmpty()) {
                wire.refreshTopology(runtime.loop());
            } else if (code.equals("READONLY") && !wire.isCluster() && connection != null && connection.isDone()) {
                reconnect();
            }
        }
        return classified;
    }

    /** Keeps the reason for messages, and logs it now and then. */
    TransientFailure noteFailure(String why) {
        lastFailure = why;
        if (runtime.loop().now() - quietUntil >= 0) {
            quietUntil = runtime.loop().now() + WARNING_PAUSE;
            LOG.warn("Redis is unavailable, and Baton keeps trying: {}", why);
        }
        return new TransientFailure(why);
    }

    /** The server is no longer the master, and its name may lead to the new master by now. */
    private void reconnect() {
        if (connection != null) {
            Futures.onDone(connection, Wire.Connection::close, error -> {});
            connection = null;
        }
    }

    /** Repeats the call after each transient failure, until there is a result or the returned future is cancelled. */
    <R> CompletableFuture<R> retrying(Supplier<CompletableFuture<R>> call) {
        CompletableFuture<R> result = new CompletableFuture<>();
        retrying(call, result, newRetry());
        return result;
    }

    private <R> void retrying(Supplier<CompletableFuture<R>> call, CompletableFuture<R> result, Retry retry) {
        if (result.isCancelled()) {
            return;
        }
        Futures.onDone(call.get(), result::complete, error -> {
            if (error instanceof TransientFailure) {
                retryLater(retry, () -> retrying(call, result, retry));
            } else {
                result.completeExceptionally(error);
            }
        });
    }

    /** As {@link #retrying}, for a caller who blocks. The retries stop when that caller gives up. Not on the loop. */
    <R> R await(Supplier<CompletableFuture<R>> call, Deadline deadline, String failure) throws InterruptedException {
        CompletableFuture<R> result = new CompletableFuture<>();
        runtime.admit(deadline, "Redis", () -> retrying(call, result, newRetry()));
        try {
            return deadline.valueOf(
                    result, () -> new DeadlineExceededException(failure + " within " + deadline + ": " + lastFailure));
        } finally {
            result.cancel(false);
        }
    }

    Retry newRetry() {
        return new Retry(runtime.loop(), runtime.random(), RESEND);
    }

    /** Counts a failure, and runs the action after its delay. Closing runs it early, so that it fails for good. */
    void retryLater(Retry retry, Runnable action) {
        long delay = retry.nextDelay();
        if (closed) {
            runtime.loop().execute(action);
            return;
        }
        CompletableFuture<Void> pause = new CompletableFuture<>();
        Pending pending = new Pending(pause);
        unanswered.add(pending);
        Futures.onDone(pause, action);
        runtime.loop().schedule(delay, () -> {
            unanswered.remove(pending);
            pause.complete(null);
        });
    }

    /** How many sockets have been lost so far. What was learnt before the count last changed may be stale. */
    long disconnects() {
        return wire.disconnects();
    }

    /** Thread-safe. */
    String lastFailure() {
        return lastFailure;
    }

    /** Thread-safe. */
    void checkOpen() {
        if (closed) {
            throw closedError();
        }
    }

    private static ClosedException closedError() {
        return new ClosedException("The Redis store has been closed");
    }

    CompletableFuture<Void> close() {
        closed = true;
        List<Pending> cut = List.copyOf(unanswered);
        unanswered.clear();
        cut.forEach(pending -> pending.future().completeExceptionally(closedError()));
        return wire.close();
    }
}
