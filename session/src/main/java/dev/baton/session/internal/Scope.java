package dev.baton.session.internal;

import dev.baton.session.BatonException;
import dev.baton.session.Subscription;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.apache.zookeeper.KeeperException.Code;
import org.jspecify.annotations.Nullable;

/** The timers, watches and reads of one step of a protocol. Once it is reset, none of them is heard from. On the loop. */
public final class Scope {
    /** Takes what a read found, or null if there is no such node. */
    public interface Found<T> {
        void accept(@Nullable T value);
    }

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

    /**
     * Reads until answered. A {@link BatonException} that {@code onFound} throws goes to {@code onError}. The session's
     * end calls neither, since the owner hears of that anyway.
     */
    public <T> void read(Session session, Request<T> request, Consumer<BatonException> onError, Found<T> onFound) {
        long started = step;
        Call<T> call = session.retrying(request, result -> {
            if (step != started || session.hasEnded()) {
                return;
            }
            if (!result.isOk() && !result.is(Code.NONODE)) {
                onError.accept(session.core().error(request, result));
                return;
            }
            try {
                onFound.accept(result.answer());
            } catch (BatonException refused) {
                onError.accept(refused);
            }
        });
        hold(call::cancel);
    }
}
