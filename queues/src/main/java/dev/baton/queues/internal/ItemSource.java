package dev.baton.queues.internal;

import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Claims items from the store for one {@link ItemSink}. Called on the loop. */
public interface ItemSource {
    /** {@link ItemSink#wanted} may have changed. Called often. */
    void demandChanged();

    /**
     * Looks for items now, even if it is waiting to be woken. Completes once a look that began after this call has offered
     * as many as the sink wants, or has found that no more can be claimed. It need not complete if the source stops.
     */
    CompletableFuture<?> lookNow();

    /** Gives back items that were never started, with no attempt counted. They are all the items that were waiting. */
    void release(List<ClaimedItem> items);

    /** No item is running any more. The source stores the remaining outcomes and then calls {@link ItemSink#stopped}. */
    void close();
}
