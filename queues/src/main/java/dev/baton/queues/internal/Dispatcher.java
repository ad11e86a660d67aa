package dev.baton.queues.internal;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.baton.queues.Codec;
import dev.baton.session.BatonException;
import dev.baton.session.internal.runtime.Deadline;
import dev.baton.session.internal.runtime.Loop;
import dev.baton.session.internal.runtime.RateLimitedLog;
import dev.baton.session.internal.runtime.Text;
import io.micrometer.core.instrument.Counter;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One consumer, apart from how it reaches users' code, which {@link Handlers} and {@link Pollers} add. Claimed items wait
 * here until they are started or given back. The end of each attempt becomes an acknowledgement, a retry or, once the
 * attempts are used up, a dead letter: this is the retry policy of every engine.
 *
 * <p>A consumer runs until it is stopping, when it starts no more items and gives back those that wait. It is {@link
 * #drained} once no attempt runs, and has {@link #ended} once its source has stored the last outcomes.
 *
 * <p>Invariant: each attempt gets exactly one outcome. The waiting items are under this object's lock, so that handlers can
 * take them without going through the loop; all else is on the loop.
 */
abstract class Dispatcher<T> implements ItemSink {
    /** An item that could not be started for this long goes back, for a consumer that has time. */
    static final long LONGEST_WAIT = MILLISECONDS.toNanos(200);

    private static final Logger LOG = LoggerFactory.getLogger(Dispatcher.class);
    private static final long WAITING_BYTES = 8 << 20;
    private static final Duration EXIT_CHECK = Duration.ofMillis(250);

    /** What a queue instance gives each of its consumers. */
    record Context<T>(
            QueueRuntime runtime,
            QueueOptions options,
            Codec<T> codec,
            Engine engine,
            QueueMeters meters,
            RateLimitedLog log) {}

    private record Waiting(ClaimedItem claimed, long since) {}

    final Context<T> context;
    final Loop loop;
    /** Completes on the loop once stopping has begun and nothing runs. */
    final CompletableFuture<Void> drained = new CompletableFuture<>();
    /** Completes on the loop once the source has stopped too, with its error. */
    final CompletableFuture<Void> ended = new CompletableFuture<>();

    private final Deque<Waiting> waiting = new ArrayDeque<>();
    private final AtomicBoolean stopQueued = new AtomicBoolean();
    private long waitingBytes;
    private volatile boolean stopping;
    private @Nullable ItemSource source;
    private boolean sourceStopped;
    private volatile @Nullable BatonException failure;
    private boolean waitTimerSet;

    Dispatcher(Context<T> context) {
        this.context = context;
        this.loop = context.runtime().loop();
    }

    /** How many items it would like beyond those that it has. Under the lock. */
    abstract int itemsWanted(int waitingItems);

    /** Items have arrived. */
    abstract void dispatch();

    /** Whether any attempt is still in users' hands. */
    abstract boolean hasAttempts();

    /** The attempt has run out of time, and has been counted as failed. */
    abstract void takenBack(DeliveryAttempt<T> attempt);

    /** Items had to wait too long. */
    void fellBehind() {}

    /** Stopping has begun, with an error if the source gave up. */
    void stopping(@Nullable BatonException error) {}

    final void start() {
        loop.execute(this::progress);
    }

    final ItemSource source() {
        if (source == null) {
            context.meters().queueUsed();
            source = context.engine().newSource(this);
        }
        return source;
    }

    @Override
    public final synchronized int wanted() {
        return stopping || waitingBytes > WAITING_BYTES ? 0 : Math.max(0, itemsWanted(waiting.size()));
    }

    @Override
    public final void offer(List<ClaimedItem> items) {
        long now = loop.now();
        synchronized (this) {
            for (ClaimedItem claimed : items) {
                waiting.add(new Waiting(claimed, now));
                waitingBytes += claimed.item().bytes().length;
            }
        }
        offered();
    }

    @Override
    public final void offerFirst(ClaimedItem claimed) {
        synchronized (this) {
            waiting.addFirst(new Waiting(claimed, loop.now()));
            waitingBytes += claimed.item().bytes().length;
        }
        offered();
    }

    private void offered() {
        if (stopping) {
            releaseWaiting();
            return;
        }
        dispatch();
        if (!waitTimerSet) {
            checkOldestWaiting();
        }
    }

    private void checkOldestWaiting() {
        Waiting first;
        synchronized (this) {
            first = waiting.peek();
        }
        long left = first == null ? 0 : first.since() + LONGEST_WAIT - loop.now();
        waitTimerSet = left > 0;
        if (waitTimerSet) {
            loop.schedule(left, this::checkOldestWaiting);
        } else if (first != null) {
            fellBehind();
            releaseWaiting();
            source().demandChanged();
        }
    }

    @Override
    public final void releaseWaiting() {
        List<ClaimedItem> items;
        synchronized (this) {
            items = waiting.stream().map(Waiting::claimed).toList();
            waiting.clear();
            waitingBytes = 0;
        }
        if (!items.isEmpty()) {
            source().release(items);
        }
    }

    /** Under the lock. */
    final int startable() {
        return stopping ? 0 : waiting.size();
    }

    /** Under the lock, and only if any item waits. */
    final ClaimedItem peekItem() {
        return waiting.element().claimed();
    }

    /** Under the lock, and only if any item waits. */
    final ClaimedItem nextItem() {
        ClaimedItem claimed = waiting.remove().claimed();
        waitingBytes -= claimed.item().bytes().length;
        return claimed;
    }

    /** The decoded item, or null if it has been given its outcome instead. Runs users' code, so not on the loop. */
    final @Nullable T decode(ClaimedItem claimed) {
        try {
            // A copy, since a retry stores the original again.
            return requireNonNull(context.codec().decode(claimed.item().bytes().clone()), "The codec returned null");
        } catch (Throwable e) {
            Failure failure = logged(claimed, Failure.ofDecoding(e));
            loop.execute(() -> failed(claimed, failure, stored -> {}));
            return null;
        }
    }

    /** Logs a failure, unless the attempt has had its outcome. Printing an exception runs users' code, so that is not for the loop. */
    final Failure logged(DeliveryAttempt<T> attempt, Failure failure) {
        return attempt.over ? failure : logged(attempt.claimed, failure);
    }

    private Failure logged(ClaimedItem claimed, Failure failure) {
        if (failure.kind() != Failure.Kind.POSTPONED) {
            Item item = claimed.item();
            context.log()
                    .warn(
                            "Attempt {} at item {} of {} failed: {}",
                            item.attempts() + 1,
                            item.id(),
                            context.options().path(),
                            Text.quote(failure.error()),
                            failure.thrown());
        }
        return failure;
    }

    /** On any thread. */
    final void begin(DeliveryAttempt<T> attempt) {
        if (attempt.attempt() > 1) {
            context.meters().redeliveries.increment();
        }
        Duration limit = context.options().handlingLimit();
        if (limit != null) {
            attempt.timeLimit = loop.schedule(Deadline.nanos(limit), () -> {
                Failure late = Failure.of("Not handled within the limit of " + Text.of(limit), Failure.Kind.ORDINARY);
                if (conclude(attempt, logged(attempt, late), stored -> {})) {
                    takenBack(attempt);
                }
            });
        }
    }

    /** Stores an attempt's outcome, which is success if there is no failure. False if it has one already. */
    final boolean conclude(DeliveryAttempt<T> attempt, @Nullable Failure failure, ClaimedItem.Done done) {
        if (attempt.over) {
            return false;
        }
        attempt.over = true;
        attempt.timeLimit.close();
        QueueMeters meters = context.meters();
        meters.handling.record(loop.now() - attempt.startedAt, NANOSECONDS);
        if (failure == null) {
            attempt.claimed.ack(counting(meters.acked, done));
        } else {
            failed(attempt.claimed, failure, done);
        }
        return true;
    }

    private void failed(ClaimedItem claimed, Failure failure, ClaimedItem.Done done) {
        Item item = claimed.item();
        Settings settings = claimed.settings();
        boolean postponed = failure.kind() == Failure.Kind.POSTPONED;
        int used = item.attempts() + (postponed ? 0 : 1);
        if (failure.kind() == Failure.Kind.FINAL || (!postponed && used >= settings.maxAttempts())) {
            context.log()
                    .warn(
                            "Item {} of {} becomes a dead letter: {}",
                            item.id(),
                            context.options().path(),
                            Text.quote(failure.error()));
            claimed.deadLetter(failure.forDeadLetter(), counting(context.meters().dead, done));
            return;
        }
        Duration chosen = failure.delay();
        long delayMillis = chosen != null
                ? chosen.toMillis()
                : NANOSECONDS.toMillis(
                        settings.backoff().nanosAfter(used, context.runtime().random()));
        Counter outcome = postponed ? context.meters().postponed : context.meters().retried;
        claimed.retry(item.withAttempts(used).withLastError(failure.forItem()), delayMillis, counting(outcome, done));
    }

    @Override
    public final void deadLetter(ClaimedItem claimed, String error) {
        failed(claimed, Failure.of(error, Failure.Kind.FINAL), stored -> {});
    }

    private ClaimedItem.Done counting(Counter outcome, ClaimedItem.Done done) {
        return error -> {
            (error == null ? outcome : context.meters().lost).increment();
            done.accept(error);
        };
    }

    /** On any thread. */
    public final void stop() {
        stopping = true;
        if (stopQueued.getAndSet(true)) {
            return;
        }
        loop.execute(() -> {
            stopQueued.set(false);
            stopping(failure);
            releaseWaiting();
            progress();
        });
    }

    @Override
    public final void stopped(@Nullable BatonException error) {
        sourceStopped = true;
        failure = error;
        if (error != null) {
            LOG.error("A consumer of {} has stopped: {}", context.options().path(), error.getMessage());
        }
        stop();
    }

    /** To be called whenever an attempt has left users' hands. */
    final void progress() {
        if (stopping && !hasAttempts() && drained.complete(null) && !sourceStopped) {
            source().close();
        }
        if (!sourceStopped) {
            source().demandChanged();
        } else if (drained.isDone() && failure != null) {
            ended.completeExceptionally(failure);
        } else if (drained.isDone()) {
            ended.complete(null);
        }
    }

    /** On any thread. */
    public final Optional<BatonException> failure() {
        return Optional.ofNullable(failure);
    }

    final boolean isStopping() {
        return stopping;
    }

    /** Whether the calling thread is inside one of its handlers. */
    boolean runsCaller() {
        return false;
    }

    /** Whether all the handlers that it still runs are inside {@code System.exit}, and so will never return. */
    boolean isStuckInExit() {
        return false;
    }

    /** Stops them and waits, as {@link dev.baton.queues.QueueConsumer#close} promises. Not on the loop. */
    static void closeAll(List<? extends Dispatcher<?>> consumers) {
        consumers.forEach(Dispatcher::stop);
        // A handler cannot wait for itself, nor for another that may be waiting for it in the same way.
        if (consumers.stream().anyMatch(Dispatcher::runsCaller)) {
            return;
        }
        try {
            for (Dispatcher<?> consumer : consumers) {
                consumer.awaitEnd();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void awaitEnd() throws InterruptedException {
        while (!Deadline.after(EXIT_CHECK).await(drained)) {
            if (isStuckInExit()) {
                // Time for the outcomes of its other handlers to be stored.
                Deadline.after(EXIT_CHECK).await(ended);
                return;
            }
        }
        Deadline.after(EngineQueue.CLOSE_LIMIT).await(ended);
    }
}
