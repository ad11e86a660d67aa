package dev.baton.session.internal.runtime;

import dev.baton.session.Subscription;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** The timers, watches and reads of one step of a protocol. Once it is reset, none of them is heard from. On the loop. */
public final class Scope {
    private final List<Subscription> held = new ArrayList<>();
    private long step;

    public void reset() {
        step++;
        held.forEach(Subscription::close);
        held.clear();
    }

    public void hold(Subscription subscription) {
        held.add(subscription);
    }

    public boolean isEmpty() {
        return held.isEmpty();
    }

    /** The action, made to do nothing after the next reset. */
    public <T> Consumer<T> untilReset(Consumer<T> action) {
        long started = step;
        return value -> {
            if (step == started) {
                action.accept(value);
            }
        };
    }

    /** Runs the action when a future of the loop's is done, which may be now. */
    public void after(CompletableFuture<?> future, Runnable action) {
        Consumer<Runnable> inThisStep = untilReset(Runnable::run);
        Futures.onDone(future, () -> inThisStep.accept(action));
    }
}
