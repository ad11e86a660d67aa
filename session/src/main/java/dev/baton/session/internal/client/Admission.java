package dev.baton.session.internal.client;

import static java.util.Objects.requireNonNull;

import dev.baton.session.DeadlineExceededException;
import dev.baton.session.LimitExceededException;
import dev.baton.session.Subscription;
import dev.baton.session.internal.runtime.Deadline;
import dev.baton.session.internal.wire.Limits;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Bounds the memory that users' calls can tie up in one manager. A call asks for room before it starts, on the caller's
 * thread, and what it then holds stays counted until it is free.
 *
 * <p>Asynchronous calls are refused before all the room is gone, so a flood of them cannot stop blocking calls. A release, a
 * close or an acknowledgement frees memory, and never asks. Thread-safe.
 */
public final class Admission {
    /** About what one waiting call takes, apart from its paths and data. */
    public static final int CALL_BYTES = 3_000;

    private final Executor callbacks;
    private final AtomicLong used = new AtomicLong();
    private final AtomicLong open = new AtomicLong();

    /** Completed and replaced when room is freed, if a caller is waiting. */
    private final AtomicReference<@Nullable CompletableFuture<Void>> freed = new AtomicReference<>();

    /** One for all refusals, since a flood would otherwise fill the heap with their stack traces. */
    private final LimitExceededException full = new LimitExceededException("The session has too many unfinished calls:"
            + " asynchronous ones may take " + (Limits.ASYNC_CALL_BYTES >> 20) + " MiB. Wait for some to complete");

    public Admission(Executor callbacks) {
        this.callbacks = callbacks;
    }

    /** Why an asynchronous call must fail at once, or null if it may start. */
    public @Nullable LimitExceededException refusal() {
        return used.get() < Limits.ASYNC_CALL_BYTES ? null : full;
    }

    /**
     * Waits until a blocking call may start. It ignores the interrupt flag unless it has to wait.
     *
     * @param path what the call is about, for the error
     */
    public void awaitRoom(Deadline deadline, String path) throws InterruptedException {
        while (used.get() >= Limits.CALL_BYTES) {
            CompletableFuture<Void> next =
                    requireNonNull(freed.updateAndGet(now -> now != null ? now : new CompletableFuture<>()));
            if (used.get() >= Limits.CALL_BYTES && !deadline.await(next)) {
                throw new DeadlineExceededException("The call on " + path + " could not start within " + deadline
                        + ": the session's unfinished calls and callbacks take " + (Limits.CALL_BYTES >> 20) + " MiB");
            }
        }
    }

    /** Counts memory until the result is closed, which is safe to repeat. */
    public Subscription count(long bytes) {
        used.addAndGet(bytes);
        AtomicBoolean counted = new AtomicBoolean(true);
        return () -> {
            if (counted.getAndSet(false) && used.addAndGet(-bytes) < Limits.CALL_BYTES && freed.get() != null) {
                CompletableFuture<Void> waited = freed.getAndSet(null);
                if (waited != null) {
                    waited.complete(null);
                }
            }
        };
    }

    /**
     * Counts a recipe that lasts until it is closed and its nodes are gone. Such recipes have a bound of their own, so that they
     * leave no less room for calls.
     *
     * @throws LimitExceededException if there is no room
     */
    public Subscription countOpen(String path, long bytes) {
        if (open.addAndGet(bytes) > Limits.OPEN_BYTES) {
            open.addAndGet(-bytes);
            throw new LimitExceededException(
                    "There is no room for " + path + ": the schedules and shard groups that are open or"
                            + " still leaving may take " + (Limits.OPEN_BYTES >> 20) + " MiB on one session manager");
        }
        AtomicLong counted = new AtomicLong(bytes);
        return () -> open.addAndGet(-counted.getAndSet(0));
    }

    /** Hands a call's result to the callback executor. The call stays counted until that has run it, however slow it is. */
    public void deliver(Runnable completion) {
        Subscription counted = count(CALL_BYTES);
        callbacks.execute(() -> {
            try (counted) {
                completion.run();
            }
        });
    }
}
