package dev.baton.queues.internal;

import dev.baton.session.BatonException;
import dev.baton.session.DeadlineExceededException;
import dev.baton.session.internal.runtime.Deadline;
import dev.baton.session.internal.runtime.Futures;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** Lets a caller's thread wait for a read that runs on the loop. A caller who gives up leaves nothing behind. */
public record BlockingRead(QueueRuntime runtime, String path, Deadline deadline) {
    private record Started<R>(CompletableFuture<R> result) {}

    /** Starts the read on the loop, and waits for its result. */
    public <R> R run(Supplier<CompletableFuture<R>> read) throws InterruptedException {
        // Not Futures.onLoop, which adds a stage to the read's future. That may be shared, and outlast many callers.
        return await(await(start(read)).result());
    }

    private <R> CompletableFuture<Started<R>> start(Supplier<CompletableFuture<R>> call) throws InterruptedException {
        CompletableFuture<Started<R>> started = new CompletableFuture<>();
        runtime.admit(deadline, path, () -> started.completeAsync(() -> new Started<>(call.get()), Runnable::run));
        return started;
    }

    /** For a call that no other caller shares. If this one gives up, the call's future is cancelled on the loop. */
    <R> R runAlone(Supplier<CompletableFuture<R>> call, Supplier<BatonException> late) throws InterruptedException {
        CompletableFuture<Started<R>> started = start(call);
        try {
            return deadline.valueOf(deadline.valueOf(started, late).result(), late);
        } finally {
            runtime.loop()
                    .execute(() ->
                            Futures.onDone(started, begun -> begun.result().cancel(false), error -> {}));
        }
    }

    public <R> R await(CompletableFuture<R> step) throws InterruptedException {
        return deadline.valueOf(step, this::late);
    }

    DeadlineExceededException late() {
        return new DeadlineExceededException("Cannot read the queue at " + path + " within " + deadline);
    }
}
