package dev.baton.queues.internal;

import java.util.List;

/** Claims items from the store for one {@link ItemSink}. Called on the loop. */
public interface ItemSource {
    /** {@link ItemSink#wanted} may have changed. Called often. */
    void demandChanged();

    /** Gives back items that were never started, with no attempt counted. They are all the items that were waiting. */
    void release(List<ClaimedItem> items);

    /** No item is running any more. The source stores the remaining outcomes and then calls {@link ItemSink#stopped}. */
    void close();
}
