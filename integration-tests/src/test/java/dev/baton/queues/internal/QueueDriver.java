package dev.baton.queues.internal;

import dev.baton.queues.WorkQueue;
import java.util.concurrent.CompletableFuture;

/** The work queue's entry points that do not block, for the simulation. */
public final class QueueDriver {
    private QueueDriver() {}

    public static EngineControl control(WorkQueue<?> queue) {
        return ((EngineQueue<?>) queue).engine.control();
    }

    /** Closes a queue whose consumers have been told to stop. */
    public static CompletableFuture<Void> close(WorkQueue<?> queue) {
        return ((EngineQueue<?>) queue).closeEngine();
    }
}
