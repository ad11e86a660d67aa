package dev.baton.queues.internal.zk.consume;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.baton.session.internal.runtime.Deadline;
import dev.baton.session.internal.runtime.Loop;
import dev.baton.session.internal.runtime.Scope;
import java.time.Duration;

/** Notices when the wall clock is set, since due times are on that clock and timers are not. On the loop. */
final class WallClock {
    private static final long CHECK_EVERY = SECONDS.toNanos(1);
    private static final long LEAST_JUMP_MILLIS = 500;

    private final Loop loop;
    private final long offset;

    /** The wall clock as it is set now. */
    WallClock(Loop loop) {
        this.loop = loop;
        this.offset = loop.wallMillis() - NANOSECONDS.toMillis(loop.now());
    }

    /** What the wall clock would show if it had not been set since. */
    long millis() {
        return offset + NANOSECONDS.toMillis(loop.now());
    }

    boolean wasSetBack() {
        return millis() - loop.wallMillis() > LEAST_JUMP_MILLIS;
    }

    private boolean wasSet() {
        return Math.abs(millis() - loop.wallMillis()) > LEAST_JUMP_MILLIS;
    }

    /** Runs the action after the wait, or as soon as the clock is found to have been set. It sends nothing to find out. */
    void after(long waitMillis, Scope scope, Runnable action) {
        long end = loop.now() + Deadline.nanos(Duration.ofMillis(waitMillis));
        Scope timer = new Scope();
        scope.hold(timer::reset);
        waitUntil(end, timer, action);
    }

    private void waitUntil(long end, Scope timer, Runnable action) {
        timer.reset();
        long left = wasSet() ? 0 : end - loop.now();
        timer.hold(
                left <= CHECK_EVERY
                        ? loop.schedule(left, action)
                        : loop.schedule(CHECK_EVERY, () -> waitUntil(end, timer, action)));
    }
}
