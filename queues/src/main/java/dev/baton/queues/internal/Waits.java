package dev.baton.queues.internal;

import dev.baton.session.DeadlineExceededException;
import dev.baton.session.internal.runtime.Deadline;
import dev.baton.session.internal.runtime.Futures;
import dev.baton.session.internal.runtime.Loop;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** Lets a caller's thread wait for work that runs on the loop. */
public final class Waits {
    private record Started<R>(CompletableFuture<R> result) {}

    private Waits() {}

    /** Starts the work on the loop. */
    public static <R> CompletableFuture<R> start(Loop loop, Supplier<CompletableFuture<R>> work) {
        return CompletableFuture.completedFuture(work).thenComposeAsync(Supplier::get, loop);
    }

    /** Starts work that changes no item, and waits for its result. */
    public static <R> R read(Loop loop, Supplier<CompletableFuture<R>> work, Deadline deadline, String path)
            throws InterruptedException {
        // No stage is added to the work's future, which may be shared and outlast many callers.
        CompletableFuture<Started<R>> started = CompletableFuture.supplyAsync(() -> new Started<>(work.get()), loop);
        return valueOf(valueOf(started, deadline, path).result(), deadline, path);
    }

    /** Waits for a step of a read. Giving up leaves nothing behind on the future. */
    public static <R> R valueOf(CompletableFuture<R> step, Deadline deadline, String path) throws InterruptedException {
        if (!deadline.await(step)) {
            throw new DeadlineExceededException("Cannot read the queue at " + path + " within " + deadline);
        }
        return Futures.valueOf(step);
    }
}
