package dev.baton.queues.internal;

import dev.baton.session.BatonException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A consumer, as its {@link ItemSource} sees it. Called on the loop. */
public interface ItemSink {
    /** How many more items it could start soon. */
    int wanted();

    /** How many items it can run at a time, and so how many ordered partitions it should hold at most. */
    int slots();

    /** How many items one slot is expected to get through soon, beyond the one that it runs. */
    int lookahead();

    /** Adds items behind those that wait. Each is later settled or released, unless its claim is lost. */
    void offer(List<ClaimedItem> items);

    /** Adds a suspect (see {@link PoisonPolicy}) ahead of the items that wait. */
    void offerFirst(ClaimedItem claimed);

    /** Makes an item a dead letter without starting it. */
    void deadLetter(ClaimedItem claimed, String error);

    /** Passes every waiting item to {@link ItemSource#release}. */
    void releaseWaiting();

    /** The source's last call, with its error if it stopped by itself. */
    void stopped(@Nullable BatonException error);
}
