package dev.baton.session.internal.runtime;

import dev.baton.session.Subscription;
import java.util.LinkedHashSet;
import java.util.Set;

/**
 * Runs each action the same time after it was added, with one timer for them all. Unlike {@link Loop#schedule}, adding and
 * cancelling wake no thread, so it suits actions that come by the thousand and are mostly cancelled. On the loop.
 */
public final class FixedDelay {
    private final class Entry implements Subscription {
        final long due = loop.now() + delayNanos;
        final Runnable action;

        Entry(Runnable action) {
            this.action = action;
        }

        @Override
        public void close() {
            waiting.remove(this);
        }
    }

    private final Loop loop;
    private final long delayNanos;
    private final Set<Entry> waiting = new LinkedHashSet<>();
    private boolean timerSet;

    public FixedDelay(Loop loop, long delayNanos) {
        this.loop = loop;
        this.delayNanos = delayNanos;
    }

    public Subscription add(Runnable action) {
        Entry entry = new Entry(action);
        waiting.add(entry);
        setTimer(delayNanos);
        return entry;
    }

    private void setTimer(long nanos) {
        if (!timerSet) {
            timerSet = true;
            loop.schedule(nanos, this::runDue);
        }
    }

    private void runDue() {
        try {
            while (!waiting.isEmpty() && untilOldestIsDue() <= 0) {
                Entry oldest = waiting.iterator().next();
                oldest.close();
                oldest.action.run();
            }
        } finally {
            timerSet = false;
            if (!waiting.isEmpty()) {
                setTimer(untilOldestIsDue());
            }
        }
    }

    private long untilOldestIsDue() {
        return waiting.iterator().next().due - loop.now();
    }
}
