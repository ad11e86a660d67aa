package dev.baton.session.internal.client;

import dev.baton.session.DeadlineExceededException;
import dev.baton.session.OutcomeUnknownException;
import dev.baton.session.Subscription;
import dev.baton.session.internal.runtime.Deadline;
import dev.baton.session.internal.runtime.Futures;
import dev.baton.session.internal.runtime.Loop;
import dev.baton.session.internal.wire.Limits;
import dev.baton.session.internal.wire.Request;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A request that a caller's thread waits for, and can withdraw without waiting for the loop. Thread-safe. */
public final class BlockingCall<T> {
    private final CompletableFuture<T> result = new CompletableFuture<>();
    private final boolean isWrite;
    private @Nullable Call<?> call;
    private boolean withdrawn;

    public BlockingCall(boolean isWrite) {
        this.isWrite = isWrite;
    }

    public CompletableFuture<T> result() {
        return result;
    }

    /** Waits for room for the request, which stays counted until it has been answered or withdrawn. */
    public void admit(Core core, Request<?> request, Deadline deadline) throws InterruptedException {
        core.admission().awaitRoom(deadline, request.path());
        // One that is over the limit is refused on the loop, and must not keep others out meanwhile.
        Subscription counted =
                core.admission().count(Admission.CALL_BYTES + Math.min(core.sizeOf(request), Limits.REQUEST_BYTES));
        // A withdrawn request is still held by the events that the loop has yet to run.
        Futures.onDone(result, () -> core.loop().execute(counted::close));
    }

    /** Runs the sender on the loop, unless the caller has given up by then. */
    public void start(Loop loop, Supplier<@Nullable Call<?>> sender) {
        loop.execute(() -> {
            synchronized (this) {
                if (!withdrawn) {
                    call = sender.get();
                }
            }
        });
    }

    public T await(Deadline deadline, String what) throws InterruptedException {
        try {
            if (deadline.await(result)) {
                return Futures.valueOf(result);
            }
        } catch (InterruptedException e) {
            withdraw();
            throw e;
        }
        if (withdraw() || !isWrite) {
            throw new DeadlineExceededException(what + " did not get through to ZooKeeper within " + deadline);
        }
        throw new OutcomeUnknownException(what + " was sent, but not answered within " + deadline);
    }

    /** Whether the request was never sent and never will be. */
    private boolean withdraw() {
        Call<?> started;
        synchronized (this) {
            withdrawn = true;
            started = call;
        }
        boolean unsent = started == null || started.cancel();
        if (unsent) {
            result.cancel(false);
        }
        return unsent;
    }
}
