package dev.baton.schedules.internal;

import dev.baton.session.Subscription;
import dev.baton.session.internal.client.Session;
import dev.baton.session.internal.wire.Request;
import java.util.concurrent.CompletableFuture;

/** The time by which slots are due, in epoch milliseconds. On the loop, except for {@link #now}. */
interface SlotClock {
    /** Thread-safe. It means nothing before the first reading. */
    long now();

    /** Whether the last reading is less than this many milliseconds old. */
    boolean isFresh(long maxAge);

    /**
     * Takes a reading with a write to the caller's own node, unless one is on its way. It may complete without one, and fails
     * if this caller's write is refused.
     */
    CompletableFuture<Void> read(Session session, Request.Write touch);

    /**
     * Learns from a write that has been answered, and returns a time that has certainly been reached.
     *
     * @param sentAt by the loop's clock
     */
    long learn(long mtime, long sentAt);

    /** Makes the next use wait for a reading. */
    void forget();

    /** Tells, perhaps on another thread, that the time has turned out far from what it seemed, so that timers are wrong. */
    Subscription onJump(Runnable action);
}
