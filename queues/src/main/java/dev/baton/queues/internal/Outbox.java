package dev.baton.queues.internal;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.baton.queues.IncompletePutException;
import dev.baton.queues.QueueFullException;
import dev.baton.session.BatonException;
import dev.baton.session.ClosedException;
import dev.baton.session.DeadlineExceededException;
import dev.baton.session.LimitExceededException;
import dev.baton.session.OutcomeUnknownException;
import dev.baton.session.Subscription;
import dev.baton.session.internal.runtime.Deadline;
import dev.baton.session.internal.runtime.Futures;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The puts that wait for the store, in order. Callers add and withdraw them on any thread. An engine takes them in batches
 * on the loop, and reports each as stored or failed, or puts it back. An engine with nothing to do calls {@link #rest}, and
 * the next put wakes it.
 *
 * <p>A put is waiting, taken or over ({@link Put.Stage}). Invariant: only a waiting put can be withdrawn, so a caller who is
 * told that a put did not get through can be sure that it was not stored.
 */
public final class Outbox {
    private static final long BYTES = 32 << 20;
    /** About what a put's objects take beside its bytes. */
    private static final int OVERHEAD = 160;

    private static final long SECOND_TASK_AFTER = MILLISECONDS.toNanos(20);

    private final QueueRuntime runtime;
    private final String path;
    private final Runnable wakeEngine;
    private final IntConsumer onStored;
    private final Runnable onRepeat;
    private final ItemIds ids;
    private final Deque<Put> waiting = new ArrayDeque<>();
    private CompletableFuture<Void> rested = CompletableFuture.completedFuture(null);
    private long bytes;
    /** Of the puts that are over, and whose futures wait for the callback executor. */
    private final AtomicLong unreportedBytes = new AtomicLong();

    private final AtomicBoolean wakeQueued = new AtomicBoolean();
    private int withdrawn;
    private boolean closed;
    private volatile boolean full;

    /** The callbacks run on the loop. */
    public Outbox(QueueRuntime runtime, String path, Runnable wakeEngine, IntConsumer onStored, Runnable onRepeat) {
        this.runtime = runtime;
        this.path = path;
        this.wakeEngine = wakeEngine;
        this.onStored = onStored;
        this.onRepeat = onRepeat;
        this.ids = new ItemIds(runtime.random());
    }

    /** Adds puts whose caller waits for them, which bounds their memory. Each is stored only if those before it are. */
    public void add(List<Put> puts) {
        for (int i = 1; i < puts.size(); i++) {
            puts.get(i - 1).next = puts.get(i);
        }
        enqueue(puts, Long.MAX_VALUE);
    }

    /** Adds a put whose future users hold. It counts against this queue's bound and the session's. */
    void addAsync(Put put) {
        LimitExceededException refusal = runtime.admission().refusal();
        if (refusal != null) {
            throw refusal;
        }
        enqueue(List.of(put), BYTES);
        Subscription counted = runtime.admission().count(put.size() + OVERHEAD);
        Futures.onDone(put.result, id -> counted.close(), error -> {
            withdraw(List.of(put));
            counted.close();
        });
    }

    private void enqueue(List<Put> puts, long limit) {
        synchronized (this) {
            if (closed) {
                throw closedError();
            }
            if (bytes + unreportedBytes.get() >= limit) {
                throw new LimitExceededException("The puts that wait for " + path + " take " + (BYTES >> 20)
                        + " MiB; let some finish before adding more");
            }
            for (Put put : puts) {
                waiting.add(put);
                bytes += put.size() + OVERHEAD;
            }
            if (rested.isDone()) {
                rested = new CompletableFuture<>();
            } else if (!full || puts.stream().allMatch(put -> put.deduplicationId() == null)) {
                return;
            }
        }
        wake();
    }

    private void wake() {
        if (!wakeQueued.getAndSet(true)) {
            runtime.loop().execute(() -> {
                wakeQueued.set(false);
                wakeEngine.run();
            });
        }
    }

    /** Adds the puts and waits for their results. Not on the loop. */
    public List<String> store(List<Put> puts, Deadline deadline) throws InterruptedException {
        add(puts);
        boolean wasFull;
        try {
            for (Put put : puts) {
                if (!deadline.await(put.result)) {
                    break;
                }
            }
            wasFull = full;
        } finally {
            withdraw(puts);
        }
        List<String> results = new ArrayList<>(puts.size());
        try {
            for (Put put : puts) {
                results.add(resultOf(put, deadline, wasFull));
            }
        } catch (BatonException e) {
            throw results.isEmpty() ? e : new IncompletePutException(results.size(), puts.size(), e);
        }
        return results;
    }

    private String resultOf(Put put, Deadline deadline, boolean wasFull) {
        if (!put.result.isDone()) {
            throw new OutcomeUnknownException("A put to " + path + " was sent, but not answered within " + deadline);
        }
        if (!put.result.isCancelled()) {
            return Futures.valueOf(put.result);
        }
        throw wasFull
                ? new QueueFullException("The queue at " + path + " stayed full for " + deadline)
                : new DeadlineExceededException("A put to " + path + " did not get through within " + deadline);
    }

    private void withdraw(List<Put> puts) {
        List<Put> unsent = new ArrayList<>();
        synchronized (this) {
            for (Put put : puts) {
                if (put.stage == Put.Stage.WAITING) {
                    leave(put);
                    unsent.add(put);
                }
            }
        }
        unsent.forEach(put -> put.result.cancel(false));
        if (!unsent.isEmpty() && isEmpty()) {
            // An engine that waits for room, or for a connection, can rest.
            wake();
        }
    }

    /** Ends a waiting put. Such puts are removed from the deque many at a time, so that many timeouts stay cheap. */
    private void leave(Put put) {
        end(put);
        if (++withdrawn > waiting.size() / 8) {
            waiting.removeIf(each -> each.stage == Put.Stage.OVER);
            withdrawn = 0;
        }
    }

    private void end(Put put) {
        put.stage = Put.Stage.OVER;
        bytes -= put.size() + OVERHEAD;
    }

    /**
     * The next puts, at least one if any waits.
     *
     * @param bytesPerPut what the engine adds to each
     */
    public List<Put> take(int maxCount, long maxBytes, long bytesPerPut) {
        return take(maxCount, maxBytes, bytesPerPut, put -> true);
    }

    /** Stops at the first put that the engine does not admit, which stays in line. It is asked under the lock. */
    public synchronized List<Put> take(int maxCount, long maxBytes, long bytesPerPut, Predicate<Put> admit) {
        List<Put> batch = new ArrayList<>();
        long size = 0;
        for (Put put = first(); put != null && batch.size() < maxCount; put = first()) {
            size += put.size() + bytesPerPut;
            if (size > maxBytes && !batch.isEmpty()) {
                break;
            }
            if (put.item.id().isEmpty()) {
                put.item = put.item.withId(ids.next(put));
            }
            if (!admit.test(put)) {
                break;
            }
            waiting.remove();
            put.stage = Put.Stage.TAKEN;
            batch.add(put);
        }
        return batch;
    }

    /**
     * For an engine that waits for room, which a repeat does not need: the waiting puts that have a de-duplication id and
     * have not been given here before, oldest first. They stay in line. While it is full, each new one wakes the engine.
     */
    public synchronized List<Put> newWithIds(int maxCount) {
        Deque<Put> unseen = new ArrayDeque<>();
        for (Iterator<Put> newestFirst = waiting.descendingIterator(); newestFirst.hasNext(); ) {
            Put put = newestFirst.next();
            if (put.seenWhileFull) {
                break;
            }
            unseen.addFirst(put);
        }
        List<Put> found = new ArrayList<>();
        while (!unseen.isEmpty() && found.size() < maxCount) {
            Put put = unseen.remove();
            put.seenWhileFull = true;
            if (put.stage == Put.Stage.WAITING && put.deduplicationId() != null) {
                found.add(put);
            }
        }
        return found;
    }

    private synchronized boolean isEmpty() {
        return first() == null;
    }

    private @Nullable Put first() {
        for (Put put = waiting.peek(); put != null; put = waiting.peek()) {
            // A cancelled put can still be here: it was taken at the time and then put back, or its withdrawal has not
            // run yet because users' stages on its future come first.
            if (put.stage == Put.Stage.WAITING && put.result.isDone()) {
                end(put);
            }
            if (put.stage != Put.Stage.OVER) {
                return put;
            }
            waiting.remove();
        }
        return null;
    }

    /** Returns a batch that was certainly not stored to the front, except the puts that have been reported. */
    public void putBack(List<Put> batch) {
        synchronized (this) {
            for (int i = batch.size() - 1; i >= 0; i--) {
                Put put = batch.get(i);
                if (put.stage == Put.Stage.TAKEN) {
                    put.stage = Put.Stage.WAITING;
                    waiting.addFirst(put);
                }
            }
            if (!closed) {
                return;
            }
        }
        failWaiting(closedError());
    }

    public void stored(List<Put> batch) {
        synchronized (this) {
            batch.forEach(this::end);
        }
        onStored.accept(batch.size());
        report(batch, put -> put.result.complete(put.item.id()));
    }

    /** Reports a put that stored nothing, because that item has its de-duplication id. */
    public void repeated(Put put, String firstId) {
        synchronized (this) {
            if (put.stage == Put.Stage.OVER) {
                return; // It was still waiting, and has been withdrawn.
            }
            end(put);
            put.repeat = true;
        }
        onRepeat.run();
        report(List.of(put), same -> same.result.complete(firstId));
    }

    /** Reports a move whose source was gone. */
    public void skipped(Put put) {
        synchronized (this) {
            end(put);
        }
        put.result.complete("");
    }

    /** Fails puts that were taken, and those that may not be stored without them. */
    public void fail(List<Put> puts, BatonException error) {
        List<Put> failed = new ArrayList<>();
        synchronized (this) {
            for (Put first : puts) {
                for (Put put = first; put != null && put.stage != Put.Stage.OVER; put = put.next) {
                    end(put);
                    failed.add(put);
                }
            }
        }
        report(failed, put -> put.result.completeExceptionally(error));
    }

    public void failWaiting(BatonException error) {
        fail(take(Integer.MAX_VALUE, Long.MAX_VALUE, 0), error);
    }

    private void report(List<Put> puts, Consumer<Put> complete) {
        Queue<Put> exposed = new ConcurrentLinkedQueue<>();
        for (Put put : puts) {
            if (put.exposed) {
                unreportedBytes.addAndGet(put.size() + OVERHEAD);
                exposed.add(put);
            } else {
                complete.accept(put);
            }
        }
        completeExposed(exposed, complete);
    }

    /** Completes futures that users hold, in order, in one task. If users' stages hold that up, another task joins in. */
    private void completeExposed(Queue<Put> left, Consumer<Put> complete) {
        if (left.isEmpty()) {
            return;
        }
        runtime.callbacks().execute(() -> {
            Put put = left.poll();
            Subscription secondTask = left.isEmpty()
                    ? () -> {}
                    : runtime.loop().schedule(SECOND_TASK_AFTER, () -> completeExposed(left, complete));
            for (; put != null; put = left.poll()) {
                unreportedBytes.addAndGet(-put.size() - OVERHEAD);
                complete.accept(put);
            }
            secondTask.close();
        });
    }

    /** Whether puts wait because the queue is at its capacity, which decides the error of one that times out. */
    public void setFull(boolean full) {
        this.full = full;
    }

    /** For an engine with no batch under way: true if nothing waits, and then the next put wakes it. */
    public boolean rest() {
        CompletableFuture<Void> done;
        synchronized (this) {
            if (first() != null) {
                return false;
            }
            done = rested;
            rested = CompletableFuture.completedFuture(null);
        }
        done.complete(null);
        return true;
    }

    /** Completes when nothing waits or is under way. */
    public synchronized CompletableFuture<Void> whenRested() {
        return rested;
    }

    /** Fails the puts that wait, and refuses more. On the loop. */
    public void close() {
        synchronized (this) {
            closed = true;
        }
        failWaiting(closedError());
    }

    ClosedException closedError() {
        return new ClosedException("The queue at " + path + " has been closed");
    }
}
