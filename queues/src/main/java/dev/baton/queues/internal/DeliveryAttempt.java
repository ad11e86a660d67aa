package dev.baton.queues.internal;

import dev.baton.queues.Delivery;
import dev.baton.session.Subscription;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One try at handling a claimed item, from when users' code gets it until it has an outcome.
 */
public class DeliveryAttempt<T> implements Delivery<T> {
    final ClaimedItem claimed;
    final long startedAt;
    /** Set on the loop, by whichever comes first of its outcome and its time limit. */
    volatile boolean over;

    volatile Subscription timeLimit = () -> {};

    private final T item;
    private @Nullable Thread thread;

    DeliveryAttempt(ClaimedItem claimed, T item, long startedAt) {
        this.claimed = claimed;
        this.item = item;
        this.startedAt = startedAt;
    }

    /** The engine's claim behind a delivery that a queue made. */
    public static ClaimedItem claimOf(Delivery<?> delivery) {
        return ((DeliveryAttempt<?>) delivery).claimed;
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
        return claimed.item().id();
    }

    @Override
    public Optional<String> key() {
        return Optional.ofNullable(claimed.item().key());
    }

    @Override
    public int priority() {
        return claimed.item().priority();
    }

    @Override
    public Map<String, String> headers() {
        return claimed.item().headers();
    }

    @Override
    public int attempt() {
        return claimed.item().attempts() + 1;
    }

    @Override
    public Instant enqueuedAt() {
        return Instant.ofEpochMilli(claimed.item().enqueuedAt());
    }

    @Override
    public boolean isValid() {
        return !over && claimed.isValid();
    }

    @Override
    public String toString() {
        return "Delivery[" + id() + ", attempt " + attempt() + "]";
    }
}
