package dev.baton.queues.internal;

import dev.baton.queues.Delivery;
import dev.baton.session.Subscription;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A job in users' hands. */
class Attempt<T> implements Delivery<T> {
    final Job job;
    final long startedAt;
    /** Set on the loop, by whichever comes first of its outcome and its time limit. */
    volatile boolean over;

    volatile Subscription timeLimit = () -> {};

    private final T item;
    private @Nullable Thread thread;

    Attempt(Job job, T item, long startedAt) {
        this.job = job;
        this.item = item;
        this.startedAt = startedAt;
    }

    /** Lets {@link #interrupt} reach the calling thread. */
    synchronized void enter() {
        thread = Thread.currentThread();
    }

    /** Makes sure that an interrupt meant for this attempt does not hit the thread's next task. */
    synchronized void exit() {
        thread = null;
        Thread.interrupted();
    }

    synchronized void interrupt() {
        if (thread != null) {
            thread.interrupt();
        }
    }

    @Override
    public T item() {
        return item;
    }

    @Override
    public String id() {
        return job.item().id();
    }

    @Override
    public Optional<String> key() {
        return Optional.ofNullable(job.item().key());
    }

    @Override
    public int attempt() {
        return job.item().attempts() + 1;
    }

    @Override
    public Instant enqueuedAt() {
        return Instant.ofEpochMilli(job.item().enqueuedAt());
    }

    @Override
    public boolean isValid() {
        return !over && job.isValid();
    }

    @Override
    public String toString() {
        return "Delivery[" + id() + ", attempt " + attempt() + "]";
    }
}
