package dev.baton.redis.internal;

import dev.baton.session.internal.runtime.Loop;
import dev.baton.session.internal.runtime.Scope;

/**
 * Runs an action at a time that is often put off. Putting it off sets no new timer, which would be costly after every
 * visit: the old timer fires, finds that it is early, and waits for the rest. Used on the loop.
 */
final class Alarm {
    private final Loop loop;
    private final Runnable action;
    private final Scope timer = new Scope();
    private long dueAt;
    private long timerAt;

    Alarm(Loop loop, Runnable action) {
        this.loop = loop;
        this.action = action;
    }

    void setAfter(long nanos) {
        dueAt = loop.now() + nanos;
        if (timer.isEmpty() || timerAt - dueAt > 0) {
            timer.reset();
            timerAt = dueAt;
            timer.hold(loop.schedule(nanos, this::fired));
        }
    }

    private void fired() {
        timer.reset();
        long left = dueAt - loop.now();
        if (left > 0) {
            setAfter(left);
        } else {
            action.run();
        }
    }

    void cancel() {
        timer.reset();
    }
}
