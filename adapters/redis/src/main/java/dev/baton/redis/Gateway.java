package dev.baton.redis;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.baton.queues.internal.Host;
import dev.baton.session.BatonException;
import dev.baton.session.ClosedException;
import dev.baton.session.DeadlineExceededException;
import dev.baton.session.internal.runtime.Backoff;
import dev.baton.session.internal.runtime.Deadline;
import dev.baton.session.internal.runtime.Futures;
import io.lettuce.core.ScriptOutputType;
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
 * Setback} or a {@link BatonException}.
 *
 * <p>A script may run more than once and out of order, since Lettuce repeats unanswered commands after a reconnect and
 * follows redirects one command at a time. The scripts are written for that.
 */
final class Gateway {
    static final Backoff RESEND = new Backoff(Duration.ofMillis(10), Duration.ofMillis(500));

    private static final Logger LOG = LoggerFactory.getLogger(Gateway.class);
    private static final long WARNING_PAUSE = SECONDS.toNanos(30);

    /** Something that closing has to end. */
    private record Pending(CompletableFuture<?> future) {}

    private final Host host;
    private final Driver driver;
    private final Set<Pending> unanswered = new LinkedHashSet<>();
    private @Nullable CompletableFuture<Driver.Connection> connection;
    private long quietUntil;
    private volatile String lastSetback = "no answer yet";
    private volatile boolean closed;

    Gateway(Host host, Driver driver) {
        this.host = host;
        this.driver = driver;
        this.quietUntil = host.loop().now();
    }

    /** One try at connecting, unless there is a connection. From then on Lettuce keeps it up. */
    CompletableFuture<Driver.Connection> connect() {
        if (connection == null || connection.isCompletedExceptionally()) {
            connection = call(driver::connect);
        }
        return connection;
    }

    /** One try. */
    CompletableFuture<Reply> run(Script script, byte[][] keys, byte[][] arguments) {
        return connect()
                .thenCompose(made -> call(() -> made.scripts()
                        .<List<Object>>evalsha(script.digest, ScriptOutputType.MULTI, keys, arguments)
                        .exceptionallyCompose(error -> Errors.code(error).equals("NOSCRIPT")
                                ? made.scripts().eval(script.source, ScriptOutputType.MULTI, keys, arguments)
                                : CompletableFuture.failedFuture(error))
                        .thenApply(Reply::new)));
    }

    /** Brings a call of Lettuce's, and its result, under this class's rules. */
    <R> CompletableFuture<R> call(Supplier<? extends CompletionStage<? extends R>> call) {
        if (closed) {
            return CompletableFuture.failedFuture(closedError());
        }
        CompletableFuture<R> result = new CompletableFuture<>();
        Pending pending = new Pending(result);
        unanswered.add(pending);
        Consumer<Throwable> fail = error -> host.loop().execute(() -> {
            if (unanswered.remove(pending)) {
                result.completeExceptionally(noted(error));
            }
        });
        try {
            Futures.onDone(
                    call.get(),
                    value -> host.loop().execute(() -> {
                        unanswered.remove(pending);
                        result.complete(value);
                    }),
                    fail);
        } catch (RuntimeException e) {
            fail.accept(e);
        }
        return result;
    }

    private RuntimeException noted(Throwable error) {
        RuntimeException sorted = Errors.sort(error, driver.isCluster());
        if (sorted instanceof Setback) {
            lastSetback = String.valueOf(sorted.getMessage());
            if (host.loop().now() - quietUntil >= 0) {
                quietUntil = host.loop().now() + WARNING_PAUSE;
                LOG.warn("Redis is unavailable, and Baton keeps trying: {}", lastSetback);
            }
            String code = Errors.code(error);
            if (code.isEmpty()) {
                driver.doubtTopology(host.loop());
            } else if (code.equals("READONLY") && !driver.isCluster()) {
                reconnect();
            }
        }
        return sorted;
    }

    /** The server has become a replica, and its name may lead to the new master by now. */
    private void reconnect() {
        if (connection != null && connection.isDone()) {
            Futures.onDone(connection, old -> Futures.logFailure(old.handle().closeAsync()), error -> {});
            connection = null;
        }
    }

    /** Repeats a try after each setback, until it has a result or that is cancelled. */
    <R> CompletableFuture<R> insist(Supplier<CompletableFuture<R>> attempt) {
        CompletableFuture<R> result = new CompletableFuture<>();
        insist(attempt, result, 1);
        return result;
    }

    private <R> void insist(Supplier<CompletableFuture<R>> attempt, CompletableFuture<R> result, int number) {
        if (result.isCancelled()) {
            return;
        }
        Futures.onDone(attempt.get(), result::complete, error -> {
            if (error instanceof Setback) {
                afterPause(number, () -> insist(attempt, result, number + 1));
            } else {
                result.completeExceptionally(error);
            }
        });
    }

    /** Insists for a caller who waits, and stops when that caller does. Not on the loop. */
    <R> R await(Supplier<CompletableFuture<R>> attempt, Deadline deadline, String failure) throws InterruptedException {
        CompletableFuture<R> result = new CompletableFuture<>();
        host.loop().execute(() -> insist(attempt, result, 1));
        try {
            if (!deadline.await(result)) {
                throw new DeadlineExceededException(failure + " within " + deadline + ": " + lastSetback);
            }
            return Futures.valueOf(result);
        } finally {
            result.cancel(false);
        }
    }

    /** Runs the action after the backoff for so many failures, or on closing, when its next command fails for good. */
    void afterPause(int failures, Runnable action) {
        if (closed) {
            host.loop().execute(action);
            return;
        }
        CompletableFuture<Void> pause = new CompletableFuture<>();
        Pending pending = new Pending(pause);
        unanswered.add(pending);
        Futures.onDone(pause, action);
        host.loop().schedule(RESEND.nanosAfter(failures, host.random()), () -> {
            unanswered.remove(pending);
            pause.complete(null);
        });
    }

    /** Changes whenever a socket is lost. */
    long epoch() {
        return driver.disconnects();
    }

    /** Thread-safe. */
    String lastSetback() {
        return lastSetback;
    }

    /** Thread-safe. */
    void checkOpen() {
        if (closed) {
            throw closedError();
        }
    }

    static ClosedException closedError() {
        return new ClosedException("The Redis store has been closed");
    }

    CompletableFuture<Void> close() {
        closed = true;
        List<Pending> cut = List.copyOf(unanswered);
        unanswered.clear();
        cut.forEach(pending -> pending.future().completeExceptionally(closedError()));
        return driver.close();
    }
}
