package dev.baton.session.internal.client;

import dev.baton.session.internal.wire.Request;
import dev.baton.session.internal.wire.Result;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A request that has been handed to a session. */
public final class Call<T> {
    private enum Stage {
        QUEUED,
        SENT,
        OVER
    }

    final Request<T> request;
    final int bytes;
    final boolean retrying;
    WaitingRequests.@Nullable Group group;
    private final RequestQueue owner;
    private final Consumer<Result<T>> onResult;
    private final AtomicReference<Stage> stage = new AtomicReference<>(Stage.QUEUED);
    private boolean lostBefore;

    Call(RequestQueue owner, Request<T> request, int bytes, boolean retrying, Consumer<Result<T>> onResult) {
        this.owner = owner;
        this.request = request;
        this.bytes = bytes;
        this.retrying = retrying;
        this.onResult = onResult;
    }

    /** Withdraws the request if it is waiting to be sent. If so, it is not sent (again), and no result follows. Thread-safe. */
    public boolean cancel() {
        boolean withdrawn = stage.compareAndSet(Stage.QUEUED, Stage.OVER);
        if (withdrawn) {
            owner.forget(this);
        }
        return withdrawn;
    }

    boolean markSent() {
        return stage.compareAndSet(Stage.QUEUED, Stage.SENT);
    }

    void markLost() {
        lostBefore = true;
    }

    void markQueued() {
        stage.set(Stage.QUEUED);
    }

    void finish(Result<T> result) {
        // Ending as SENT makes a late cancel() answer that it is too late.
        if (stage.getAndSet(Stage.SENT) != Stage.OVER) {
            onResult.accept(lostBefore ? result.doubted() : result);
        }
    }
}
