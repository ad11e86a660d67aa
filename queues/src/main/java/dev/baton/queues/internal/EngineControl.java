package dev.baton.queues.internal;

import dev.baton.queues.ItemState;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;

/**
 * What an engine does for {@link QueueControl} and {@link WorkQueue#cancel}, which state the promises. Arguments have been
 * checked, and ids are in their stored form. Methods are called on the loop and do not block. When a caller gives up, the
 * future is cancelled on the loop, and the engine stops at its next step.
 */
public interface EngineControl {
    /** A peek stops reading once its items take this much. */
    long PEEK_BYTES = 16 << 20;

    CompletableFuture<Boolean> cancel(String id);

    CompletableFuture<?> setPaused(boolean paused);

    CompletableFuture<List<PeekedItem>> peek(ItemState state, int limit);

    CompletableFuture<List<StoredConsumer>> consumers();

    CompletableFuture<Boolean> remove(String id);

    CompletableFuture<Long> purge();

    CompletableFuture<?> delete();

    /** Applies the update to the stored settings, in one step with reading them. The update may throw. */
    CompletableFuture<Settings> updateSettings(UnaryOperator<Settings> update);
}
