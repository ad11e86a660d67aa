package dev.baton.session.internal.runtime;

import dev.baton.session.Subscription;
import java.util.concurrent.Executor;

/** Applies events one at a time, and is the only source of time for a protocol. Thread-safe. */
public interface Loop extends Executor {
    /** Monotonic nanoseconds. Compare by subtraction. */
    long now();

    /** Wall-clock milliseconds, for stored timestamps only. */
    long wallMillis();

    /** Runs the event after all earlier ones, never inside another, and perhaps on the calling thread. */
    @Override
    void execute(Runnable event);

    /** Runs the event after a delay. If the subscription is closed on the loop first, it does not run. */
    Subscription schedule(long delayNanos, Runnable event);

    /** As {@link #execute}, but the event may pass ordinary ones that are waiting. For the lease alone. */
    default void executeFirst(Runnable event) {
        execute(event);
    }

    /** As {@link #schedule}, with the priority of {@link #executeFirst}. */
    default Subscription scheduleFirst(long delayNanos, Runnable event) {
        return schedule(delayNanos, event);
    }
}
