package dev.baton.shards.internal;

import dev.baton.session.Subscription;
import dev.baton.session.internal.client.Core;
import dev.baton.session.internal.runtime.Scope;
import dev.baton.session.internal.runtime.Subscribers;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import java.util.function.IntConsumer;

/**
 * The shards that one member stays away from for a while. It tells the others of those that it <i>declines</i>, so that
 * they take them. One that is <i>paused</i> is not taken even if everybody declines it. On the loop.
 */
final class Declines implements Subscription {
    private static final int MOST_DOUBLINGS = 5;

    /** One shard's timers, and how often it has been declined since its task last ran well. */
    private static final class History {
        final Scope decline = new Scope();
        final Scope pause = new Scope();
        int times;
    }

    private final Core core;
    private final GroupBuilder.Settings settings;
    private final IntConsumer onEnd;
    private final Map<Integer, History> histories = new HashMap<>();
    private final BitSet declined = new BitSet();
    private final BitSet paused = new BitSet();
    private final Subscribers<Runnable> listeners = new Subscribers<>();

    /** {@code onEnd} hears of each shard whose time of being declined is over. */
    Declines(Core core, GroupBuilder.Settings settings, IntConsumer onEnd) {
        this.onEnd = onEnd;
        this.core = core;
        this.settings = settings;
    }

    Subscription onChange(Runnable listener) {
        return listeners.add(listener);
    }

    /** The caller may change the set. */
    BitSet declined() {
        return (BitSet) declined.clone();
    }

    boolean isPaused(int shard) {
        return paused.get(shard);
    }

    void decline(int shard) {
        History history = historyOf(shard);
        double nanos = Math.scalb((double) settings.declineTime(), Math.min(history.times++, MOST_DOUBLINGS));
        mark(declined, shard, history.decline, (long) Math.min(nanos, Long.MAX_VALUE / 2.0));
        pause(shard, settings.restart().nanosAfter(history.times, core.random()));
    }

    void pause(int shard, long nanos) {
        mark(paused, shard, historyOf(shard).pause, nanos);
    }

    /** The shard's task has run well here. */
    void forgive(int shard) {
        History history = histories.remove(shard);
        if (history != null) {
            history.decline.reset();
            history.pause.reset();
            declined.clear(shard);
            paused.clear(shard);
            listeners.forEach(Runnable::run);
        }
    }

    private History historyOf(int shard) {
        return histories.computeIfAbsent(shard, key -> new History());
    }

    private void mark(BitSet set, int shard, Scope timer, long nanos) {
        set.set(shard);
        timer.reset();
        timer.hold(core.loop().schedule(nanos, () -> {
            set.clear(shard);
            if (!declined.get(shard)) {
                onEnd.accept(shard);
            }
            listeners.forEach(Runnable::run);
        }));
        listeners.forEach(Runnable::run);
    }

    @Override
    public void close() {
        for (History history : histories.values()) {
            history.decline.reset();
            history.pause.reset();
        }
    }
}
