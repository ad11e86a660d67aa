package dev.baton.session.internal.runtime;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Carries users' code off the session's threads, and logs what it throws. Even the call to the user's executor is made
 * from the pool, since that executor may block, refuse, or run the task on the spot.
 *
 * <p>No task waits for another to finish. Yet a burst of tasks costs the caller one thread's wake-up at most: each thread
 * that takes a task wakes the next, if more are waiting. Thread-safe.
 */
public final class CallbackPool implements Executor {
    private static final Logger LOG = LoggerFactory.getLogger(CallbackPool.class);

    private final ThreadPoolExecutor pool = new ThreadPoolExecutor(
            0, Integer.MAX_VALUE, 10, TimeUnit.SECONDS, new SynchronousQueue<>(), Threads.named("callback"));
    private final Queue<Runnable> waiting = new ConcurrentLinkedQueue<>();
    private final RateLimitedLog log = new RateLimitedLog(CallbackPool.class, System::nanoTime);
    private final AtomicBoolean waking = new AtomicBoolean();
    private final @Nullable Executor users;

    public CallbackPool(@Nullable Executor users) {
        this.users = users;
    }

    @Override
    public void execute(Runnable callback) {
        add(() -> handOn(() -> runLogged(callback)));
    }

    private void add(Runnable task) {
        waiting.add(task);
        wakeAThread();
    }

    private void wakeAThread() {
        if (waking.compareAndSet(false, true)) {
            try {
                pool.execute(this::runWaiting);
            } catch (OutOfMemoryError noThread) {
                waking.set(false);
                log.error("Cannot start a thread, so callbacks wait for one that is running", noThread);
            }
        }
    }

    private void runWaiting() {
        waking.set(false);
        for (Runnable task = waiting.poll(); task != null; task = waiting.poll()) {
            if (!waiting.isEmpty()) {
                wakeAThread();
            }
            // An interrupt that the last task left behind is not meant for this one.
            Thread.interrupted();
            runLogged(task);
        }
    }

    /**
     * Runs a task that interrupts users' code. An interrupt can block while it closes a channel, so not on the loop, and
     * not on the user's executor either, which that code may be filling.
     */
    public static void interrupting(Executor callbacks, Runnable task) {
        if (callbacks instanceof CallbackPool own) {
            own.add(task);
        } else {
            callbacks.execute(task);
        }
    }

    private void handOn(Runnable callback) {
        if (users == null) {
            callback.run();
            return;
        }
        // An executor that runs out of threads can throw and yet keep the task.
        AtomicBoolean unclaimed = new AtomicBoolean(true);
        Runnable once = () -> {
            if (unclaimed.getAndSet(false)) {
                callback.run();
            }
        };
        try {
            users.execute(once);
        } catch (Throwable refused) {
            log.warn("The callback executor refused a task, so it runs on Baton's own pool", refused);
            once.run();
        }
    }

    public static void runLogged(Runnable callback) {
        try {
            callback.run();
        } catch (Throwable e) {
            LOG.warn("A callback threw", e);
        }
    }

    /** Lets idle threads end. The pool still takes work, so that no notice of a loss is dropped. */
    public void close() {
        pool.setKeepAliveTime(1, TimeUnit.MILLISECONDS);
    }
}
