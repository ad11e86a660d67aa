package dev.baton.queues.internal;

import dev.baton.queues.WorkQueue;
import java.util.concurrent.CompletableFuture;

/** The work queue's entry point that does not block, for the simulation. */
public final class QueueDriver {
    private QueueDriver() {}

    /** Closes a queue whose consumers have been told to stop. */
    public static CompletableFuture<Void> close(WorkQueue<?> queue) {
        return ((EngineQueue<?>) queue).closeEngine();
    }
}
