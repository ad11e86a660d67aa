package dev.baton.redis.internal;

import dev.baton.queues.Delivery;
import dev.baton.queues.internal.DeliveryAttempt;
import dev.baton.session.internal.runtime.Loop;
import java.time.Duration;

/**
 * The time until which a worker's claims are certain to stand. It ends before the lease that Redis keeps for the worker.
 * Once it has been seen to be over, no late answer can extend it. Thread-safe.
 */
public final class WorkerLease {
    private final Loop loop;
    private long until;
    private boolean over;

    WorkerLease(Loop loop, long until) {
        this.loop = loop;
        this.until = until;
    }

    synchronized boolean isValid() {
        over |= loop.now() - until >= 0;
        return !over;
    }

    /** How long a delivery from Redis stays valid if no renewal comes. */
    public static Duration timeLeft(Delivery<?> delivery) {
        WorkerLease lease = ((ClaimedEntry) DeliveryAttempt.claimOf(delivery)).lease;
        return Duration.ofNanos(delivery.isValid() ? lease.nanosLeft() : 0);
    }

    private synchronized long nanosLeft() {
        return Math.max(0, until - loop.now());
    }

    /** False if it is too late. */
    synchronized boolean extend(long later) {
        if (isValid()) {
            until = later;
        }
        return !over;
    }

    synchronized void end() {
        over = true;
    }
}
