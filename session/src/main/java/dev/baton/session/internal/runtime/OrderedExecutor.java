package dev.baton.session.internal.runtime;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;

/** Runs one listener's callbacks in order and one at a time, without holding up any other's. Thread-safe. */
public final class OrderedExecutor implements Executor {
    private final Executor callbacks;
    private final Queue<Runnable> waiting = new ConcurrentLinkedQueue<>();
    private final AtomicInteger unfinished = new AtomicInteger();

    public OrderedExecutor(Executor callbacks) {
        this.callbacks = callbacks;
    }

    @Override
    public void execute(Runnable callback) {
        waiting.add(callback);
        if (unfinished.getAndIncrement() == 0) {
            callbacks.execute(this::drain);
        }
    }

    private void drain() {
        do {
            CallbackPool.runLogged(waiting.remove());
            // A callback that leaves the flag set must not fail the next one's first wait.
            Thread.interrupted();
        } while (unfinished.decrementAndGet() > 0);
    }
}
