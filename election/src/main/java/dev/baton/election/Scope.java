package dev.baton.election;

import dev.baton.session.BatonException;
import dev.baton.session.Subscription;
import dev.baton.session.internal.Call;
import dev.baton.session.internal.Futures;
import dev.baton.session.internal.Request;
import dev.baton.session.internal.Session;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.apache.zookeeper.KeeperException.Code;
import org.jspecify.annotations.Nullable;

/** The timers, watches and reads of one step of a protocol. Once it is reset, none of them is heard from. On the loop. */
final class Scope {
    /** Takes what a read found, or null if there is no such node. */
    interface Found<T> {
        void accept(@Nullable T value);
    }

    private final List<Subscription> held = new ArrayList<>();
    private long step;

    void reset() {
        step++;
        held.forEach(Subscription::close);
        held.clear();
    }

    void hold(Subscription subscription) {
        held.add(subscription);
    }

    /** Runs the action when a future of the loop's is done, which may be now. */
    void after(CompletableFuture<?> future, Runnable action) {
        long started = step;
        Futures.onDone(future, () -> {
            if (step == started) {
                action.run();
            }
        });
    }

    /**
     * Reads until answered. A {@link BatonException} that {@code onFound} throws goes to {@code onError}. The session's
     * end calls neither, since the owner hears of that anyway.
     */
    <T> void read(Session session, Request<T> request, Consumer<BatonException> onError, Found<T> onFound) {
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
