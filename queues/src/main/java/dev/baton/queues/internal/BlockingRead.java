package dev.baton.queues.internal;

import dev.baton.session.BatonException;
import dev.baton.session.DeadlineExceededException;
import dev.baton.session.internal.runtime.Deadline;
import dev.baton.session.internal.runtime.Futures;
import dev.baton.session.internal.runtime.Loop;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** Lets a caller's thread wait for a read that runs on the loop. A caller who gives up leaves nothing behind. */
public record BlockingRead(Loop loop, String path, Deadline deadline) {
    private record Started<R>(CompletableFuture<R> result) {}

    /** Starts the read on the loop, and waits for its result. */
    public <R> R run(Supplier<CompletableFuture<R>> read) throws InterruptedException {
        // Not Futures.onLoop, which adds a stage to the read's future. That may be shared, and outlast many callers.
        return await(await(CompletableFuture.supplyAsync(() -> new Started<>(read.get()), loop))
                .result());
    }

    /** For a call that no other caller shares. If this one gives up, the call's future is cancelled on the loop. */
    <R> R runAlone(Supplier<CompletableFuture<R>> call, Supplier<BatonException> late) throws InterruptedException {
        CompletableFuture<Started<R>> started = CompletableFuture.supplyAsync(() -> new Started<>(call.get()), loop);
        try {
            return deadline.valueOf(deadline.valueOf(started, late).result(), late);
        } finally {
            loop.execute(() -> Futures.onDone(started, begun -> begun.result().cancel(false), error -> {}));
        }
    }

    public <R> R await(CompletableFuture<R> step) throws InterruptedException {
        return deadline.valueOf(step, this::late);
    }

    DeadlineExceededException late() {
        return new DeadlineExceededException("Cannot read the queue at " + path + " within " + deadline);
    }
}
