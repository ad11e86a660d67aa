package dev.baton.session.internal.runtime;

import dev.baton.session.Subscription;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A loop with no thread of its own: whoever submits an event while it is idle runs it. A reply, a release and the
 * hand-over that follows thus cost no thread switch.
 */
public final class SerialLoop implements Loop {
    private static final Logger LOG = LoggerFactory.getLogger(SerialLoop.class);

    /** After this many events a borrowed thread is let go, since it has a timeout of its own to keep. */
    private static final int EVENTS_PER_TURN = 64;

    private final Queue<Runnable> events = new ConcurrentLinkedQueue<>();
    private final Queue<Runnable> urgentEvents = new ConcurrentLinkedQueue<>();
    private final AtomicInteger unfinished = new AtomicInteger();
    private final ScheduledThreadPoolExecutor timer = new ScheduledThreadPoolExecutor(1, Threads.named("timer"));

    public SerialLoop() {
        timer.setRemoveOnCancelPolicy(true);
        timer.setExecuteExistingDelayedTasksAfterShutdownPolicy(false);
    }

    @Override
    public long now() {
        return System.nanoTime();
    }

    @Override
    public long wallMillis() {
        return System.currentTimeMillis();
    }

    @Override
    public void execute(Runnable event) {
        add(events, event);
    }

    @Override
    public void executeFirst(Runnable event) {
        add(urgentEvents, event);
    }

    private void add(Queue<Runnable> queue, Runnable event) {
        queue.add(event);
        if (unfinished.getAndIncrement() == 0) {
            drain();
        }
    }

    private void drain() {
        int done = 0;
        do {
            if (++done > EVENTS_PER_TURN && passToTimerThread()) {
                return;
            }
            try {
                Runnable urgent = urgentEvents.poll();
                (urgent != null ? urgent : events.remove()).run();
            } catch (Throwable e) {
                LOG.error("An event failed inside Baton; this is a bug", e);
            }
        } while (unfinished.decrementAndGet() > 0);
    }

    private boolean passToTimerThread() {
        // Shutting down between these steps could cancel the task and strand the events.
        synchronized (timer) {
            if (timer.isShutdown()) {
                return false;
            }
            timer.execute(this::drain);
            return true;
        }
    }

    @Override
    public Subscription schedule(long delayNanos, Runnable event) {
        return addLater(events, delayNanos, event);
    }

    @Override
    public Subscription scheduleFirst(long delayNanos, Runnable event) {
        return addLater(urgentEvents, delayNanos, event);
    }

    private Subscription addLater(Queue<Runnable> queue, long delayNanos, Runnable event) {
        AtomicBoolean wanted = new AtomicBoolean(true);
        Runnable unlessCancelled = () -> {
            if (wanted.get()) {
                event.run();
            }
        };
        try {
            ScheduledFuture<?> due =
                    timer.schedule(() -> add(queue, unlessCancelled), delayNanos, TimeUnit.NANOSECONDS);
            return () -> {
                wanted.set(false);
                due.cancel(false);
            };
        } catch (RejectedExecutionException closed) {
            return () -> {};
        }
    }

    /** Stops the timers. Events still run, so that late calls get their answer. */
    public void close() {
        synchronized (timer) {
            timer.shutdown();
        }
    }
}
