package dev.baton.queues.internal;

import dev.baton.session.BatonException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A consumer, as its {@link Feed} sees it. Called on the loop. */
public interface Intake {
    /** How many more items it could start soon. */
    int wanted();

    /** How many items it can run at a time, and so how many ordered partitions it should hold at most. */
    int slots();

    /** How many items one slot is expected to get through soon, beyond the one that it runs. */
    int lookahead();

    /** Adds jobs behind those that wait. Each is later settled or released, unless its claim is lost. */
    void offer(List<Job> jobs);

    /** Adds a job ahead of those that wait. */
    void offerFirst(Job job);

    /** Makes a job a dead letter without starting it. */
    void bury(Job job, String error);

    /** Passes every waiting job to {@link Feed#release}. */
    void releaseWaiting();

    /** The feed's last call, with its error if it stopped by itself. */
    void stopped(@Nullable BatonException error);
}
