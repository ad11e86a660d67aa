package dev.baton.session.internal.client;

import dev.baton.session.internal.runtime.Loop;
import dev.baton.session.internal.wire.Limits;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

/**
 * Decides how much may be in flight on one connection. A heartbeat, or any other small request, waits behind all of it.
 *
 * <p>The window is what the link has been seen to carry in a round trip and 50 ms, or in T/20 if that is less. It holds
 * the bytes of requests and of their expected replies. A reply may be far larger than expected, so a second bound keeps
 * even the largest possible replies within T/8, which the lease outlasts.
 */
final class SendWindow {
    /** What a request may put on the link, in both directions together. */
    record Cost(long expected, long most) {}

    /** What is needed to measure the link when the answer comes. */
    record Sent(Cost cost, long at, long carriedBefore, long carryingSince) {}

    static final int SMALLEST = 64 << 10;
    static final int LARGEST = 2 << 20;

    /** Small work may have this much in flight beyond the window, so that it never waits for a turn. */
    static final int RESERVED_BYTES = 32 << 10;

    static final int RESERVED_REQUESTS = 32;

    private static final long ADDED_WAIT = TimeUnit.MILLISECONDS.toNanos(50);

    /** 10 Mbit/s, the slowest link that is covered. */
    private static final double LEAST_BYTES_PER_NANO = 1.25e6 / 1e9;

    /** A burst can make a link look faster than it is, so the window is at most this many times what was carried. */
    private static final int MOST_GROWTH = 4;

    private static final int USUAL_READ = 1 << 20;

    private final Loop loop;
    private final LongSupplier sessionTimeout;
    private long shortestRoundTrip = Long.MAX_VALUE / 2;
    private long carried;

    /** Since when the link may have been carrying bytes that no answer has counted yet. */
    private long carryingSince;

    private int requests;
    private long expected;
    private long most;
    private boolean heldForHeartbeat;

    // Written on the loop, and read by any thread that sizes a read.
    private volatile long window = SMALLEST;
    private volatile int reducedRead;
    private volatile long reducedUntil;

    SendWindow(Loop loop, LongSupplier sessionTimeout) {
        this.loop = loop;
        this.sessionTimeout = sessionTimeout;
    }

    boolean hasRoomFor(Cost cost) {
        double bytesPerNano = Math.max(LEAST_BYTES_PER_NANO, (double) window / targetLatency());
        // A request that is too large for the bound goes once only small work is ahead of it.
        boolean safe = most <= RESERVED_BYTES || most + cost.most() <= bytesPerNano * sessionTimeout.getAsLong() / 8;
        return safe && !heldForHeartbeat && expected < window && requests < Limits.REQUESTS_IN_FLIGHT;
    }

    /**
     * A renewal is a sync and then a write. If the sync has to wait behind a full window, the window is not filled again until
     * it has been answered, so that the write does not wait as well.
     */
    void heartbeatSent() {
        heldForHeartbeat = expected >= window;
    }

    void heartbeatAnswered() {
        heldForHeartbeat = false;
    }

    Sent sent(Cost cost) {
        if (requests++ == 0) {
            carryingSince = loop.now();
        }
        expected += cost.expected();
        most += cost.most();
        return new Sent(cost, loop.now(), carried, carryingSince);
    }

    /** The request and its reply have taken so many bytes. */
    void answered(Sent sent, long bytes) {
        remove(sent);
        carried += bytes;
        carryingSince = loop.now();
        long latency = Math.max(1, carryingSince - sent.at());
        shortestRoundTrip = Math.min(shortestRoundTrip, latency);
        long carriedMeanwhile = carried - sent.carriedBefore();
        long target = targetLatency();
        // Not the latency: a long reply ahead of this request may have been nearly through when it was sent.
        long carryingTime = Math.max(1, carryingSince - sent.carryingSince());
        long fitting = (long) (carriedMeanwhile * Math.min(MOST_GROWTH, (double) target / carryingTime));
        // An answer in time shows only that the link can carry at least that much.
        long next = latency <= target ? Math.max(window, fitting) : Math.min(window, fitting);
        window = Math.max(SMALLEST, Math.min(LARGEST, next));
    }

    /** The next connection may take another way, so nothing is known of it. */
    void lost(Sent sent) {
        remove(sent);
        window = SMALLEST;
        shortestRoundTrip = Long.MAX_VALUE / 2;
    }

    /** The most that one read should ask for. */
    int replyBudget() {
        boolean reduced = reducedRead != 0 && loop.now() - reducedUntil < 0;
        return reduced ? reducedRead : (int) Math.max(USUAL_READ, 2 * window);
    }

    /** The socket is dropped for its silence. That may have been a long reply, so reads are smaller for a while. */
    void silent() {
        if (most > SMALLEST) {
            reducedRead = Math.max(SMALLEST, Math.min(USUAL_READ, replyBudget()) / 4);
            reducedUntil = loop.now() + 3 * sessionTimeout.getAsLong();
        }
    }

    private long targetLatency() {
        return Math.min(sessionTimeout.getAsLong() / 20, shortestRoundTrip + ADDED_WAIT);
    }

    private void remove(Sent sent) {
        requests--;
        expected -= sent.cost().expected();
        most -= sent.cost().most();
    }
}
