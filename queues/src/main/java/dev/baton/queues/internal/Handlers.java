package dev.baton.queues.internal;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.baton.queues.QueueConsumer;
import dev.baton.queues.WorkQueue;
import dev.baton.session.InvalidInputException;
import dev.baton.session.internal.runtime.CallbackPool;
import dev.baton.session.internal.runtime.Futures;
import dev.baton.session.internal.runtime.SystemExit;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * A consumer that runs a handler on several items at a time, each in one of its slots. A runner is a task on the callback
 * executor that handles one item after another, so quick handlers cost no thread switch each. The consumer claims more
 * items than it has slots only while its handlers prove quick.
 */
final class Handlers<T> extends Dispatcher<T> implements QueueConsumer {
    private static final int MAX_CONCURRENCY = 10_000;
    /** It claims ahead what it expects to start within this time. */
    private static final long CLAIM_AHEAD_TIME = MILLISECONDS.toNanos(50);

    private static final int MAX_AHEAD = 2_000;

    private final int concurrency;
    private final WorkQueue.@Nullable Handler<T> blocking;
    private final WorkQueue.@Nullable AsyncHandler<T> async;
    private final CompletableFuture<Void> usersView = new CompletableFuture<>();
    private final CompletionStage<Void> whenStopped = usersView.minimalCompletionStage();
    private final Set<Thread> runnerThreads = ConcurrentHashMap.newKeySet();

    // Under the lock.
    private int busySlots;
    private int runners;
    private int startingRunners;
    /** Items that were taken, and whose end the loop has not seen yet. */
    private int unreported;

    // On the loop.
    private long meanNanos;
    private int recentlyHandled;

    /** Takes exactly one of the two handlers. */
    Handlers(
            Context<T> context,
            int concurrency,
            WorkQueue.@Nullable Handler<T> blocking,
            WorkQueue.@Nullable AsyncHandler<T> async) {
        super(context);
        if (concurrency < 1 || concurrency > MAX_CONCURRENCY) {
            throw new InvalidInputException(
                    "concurrency must be from 1 to " + MAX_CONCURRENCY + ", not " + concurrency);
        }
        this.concurrency = concurrency;
        this.blocking = blocking;
        this.async = async;
        Futures.onDone(
                ended,
                none -> context.runtime().callbacks().execute(() -> usersView.complete(null)),
                error -> context.runtime().callbacks().execute(() -> usersView.completeExceptionally(error)));
    }

    @Override
    public int slots() {
        return concurrency;
    }

    @Override
    public int lookahead() {
        return ahead() / concurrency;
    }

    /** Never more than it has handled lately, so that one quick item does not bring a thousand slow ones. */
    private int ahead() {
        return (int) Math.min(recentlyHandled, CLAIM_AHEAD_TIME * concurrency / Math.max(1, meanNanos));
    }

    @Override
    int itemsWanted(int waitingItems) {
        int free = concurrency - busySlots;
        int ahead = ahead();
        // It asks again only when half of the items claimed ahead are gone, so that claims are few and large.
        return waitingItems > free + ahead / 2 ? 0 : free + ahead - waitingItems;
    }

    @Override
    void fellBehind() {
        recentlyHandled = 0;
    }

    @Override
    void dispatch() {
        synchronized (this) {
            // One at a time: each runner that finds an item starts the next, so no more threads wake than are needed.
            if (startingRunners > 0 || runners >= (async == null ? concurrency : 1) || !canStart()) {
                return;
            }
            runners++;
            startingRunners++;
        }
        context.runtime().callbacks().execute(this::run);
    }

    private boolean canStart() {
        return busySlots < concurrency && startable() > 0;
    }

    private void run() {
        synchronized (this) {
            startingRunners--;
        }
        runnerThreads.add(Thread.currentThread());
        try {
            for (ClaimedItem claimed = takeOrEndRunner(); claimed != null; claimed = takeOrEndRunner()) {
                dispatch();
                handle(claimed);
            }
        } finally {
            runnerThreads.remove(Thread.currentThread());
        }
    }

    private synchronized @Nullable ClaimedItem takeOrEndRunner() {
        if (!canStart()) {
            runners--;
            return null;
        }
        busySlots++;
        unreported++;
        return nextItem();
    }

    private void handle(ClaimedItem claimed) {
        T item = claimed.isValid() ? decode(claimed) : null;
        if (item == null) {
            freeSlot();
            loop.execute(this::reported);
            return;
        }
        DeliveryAttempt<T> attempt = new DeliveryAttempt<>(claimed, item, loop.now());
        if (blocking != null) {
            handleBlocking(blocking, attempt);
        } else {
            handleAsync(requireNonNull(async), attempt);
        }
    }

    private void handleBlocking(WorkQueue.Handler<T> handler, DeliveryAttempt<T> attempt) {
        Failure failure = null;
        attempt.enter();
        begin(attempt);
        try {
            handler.handle(attempt);
        } catch (Throwable e) {
            failure = logged(attempt, Failure.of(e));
        }
        attempt.exit();
        Failure outcome = failure;
        long took = loop.now() - attempt.startedAt;
        freeSlot();
        loop.execute(() -> {
            recordDuration(took);
            conclude(attempt, outcome, stored -> {});
            reported();
        });
    }

    private void handleAsync(WorkQueue.AsyncHandler<T> handler, DeliveryAttempt<T> attempt) {
        begin(attempt);
        try {
            CompletionStage<?> stage = requireNonNull(handler.handle(attempt), "The handler returned null");
            Futures.onDone(
                    stage,
                    value -> stageEnded(attempt, null),
                    e -> stageEnded(attempt, logged(attempt, Failure.of(e))));
        } catch (Throwable e) {
            stageEnded(attempt, logged(attempt, Failure.of(e)));
        }
    }

    private void stageEnded(DeliveryAttempt<T> attempt, @Nullable Failure failure) {
        loop.execute(() -> {
            if (conclude(attempt, failure, stored -> {})) {
                stageOver(attempt);
            }
        });
    }

    private void stageOver(DeliveryAttempt<T> attempt) {
        recordDuration(loop.now() - attempt.startedAt);
        freeSlot();
        dispatch();
        reported();
    }

    /** A blocking handler keeps its slot until it returns. An async one loses it now, since its stage may never end. */
    @Override
    void takenBack(DeliveryAttempt<T> attempt) {
        if (async == null) {
            CallbackPool.interrupting(context.runtime().callbacks(), attempt::interrupt);
        } else {
            stageOver(attempt);
        }
    }

    private void recordDuration(long tookNanos) {
        meanNanos = recentlyHandled == 0
                ? tookNanos
                : meanNanos + (tookNanos - meanNanos) / Math.min(recentlyHandled + 1, 64);
        recentlyHandled = Math.min(recentlyHandled + 1, MAX_AHEAD);
    }

    private synchronized void freeSlot() {
        busySlots--;
    }

    private void reported() {
        synchronized (this) {
            unreported--;
        }
        progress();
    }

    @Override
    synchronized boolean hasAttempts() {
        return unreported > 0;
    }

    @Override
    public boolean isRunning() {
        return !isStopping();
    }

    @Override
    public CompletionStage<Void> whenStopped() {
        return whenStopped;
    }

    @Override
    boolean runsCaller() {
        return runnerThreads.contains(Thread.currentThread());
    }

    @Override
    boolean isStuckInExit() {
        long exiting = runnerThreads.stream().filter(SystemExit::isCalledBy).count();
        synchronized (this) {
            return exiting > 0 && unreported <= exiting;
        }
    }

    @Override
    public void close() {
        closeAll(List.of(this));
    }
}
