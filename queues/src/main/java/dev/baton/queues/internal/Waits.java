package dev.baton.queues.internal;

import dev.baton.session.DeadlineExceededException;
import dev.baton.session.internal.Deadline;
import dev.baton.session.internal.Futures;
import dev.baton.session.internal.Loop;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** Lets a caller's thread wait for work that runs on the loop. */
public final class Waits {
    private Waits() {}

    /** Starts the work on the loop. */
    public static <R> CompletableFuture<R> start(Loop loop, Supplier<CompletableFuture<R>> work) {
        return CompletableFuture.completedFuture(work).thenComposeAsync(Supplier::get, loop);
    }

    /** Starts work that changes no item, and waits for its result. */
    public static <R> R read(Loop loop, Supplier<CompletableFuture<R>> work, Deadline deadline, String path)
            throws InterruptedException {
        CompletableFuture<R> result = start(loop, work);
        if (!deadline.await(result)) {
            throw new DeadlineExceededException("Cannot read the queue at " + path + " within " + deadline);
        }
        return Futures.valueOf(result);
    }
}
