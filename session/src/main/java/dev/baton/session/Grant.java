package dev.baton.session;

import java.time.Duration;
import java.util.concurrent.CompletionStage;

/**
 * A right that one party has for a while: a lock hold, a turn, a term as master.
 *
 * <p>A grant ends before the next one begins, across crashes, partitions and pauses. No check can cover a pause between
 * checking and acting, or a node deleted by hand: for those, pass {@link #token()} to the resource, or use {@link
 * #write}.
 *
 * <p>Thread-safe. Not for users to implement: methods may be added.
 */
public interface Grant {
    /** The fencing token. It is higher for each later exclusive grant on the same path. */
    long token();

    /** Whether the grant stands right now. It does no I/O and allocates nothing. Once false, it is false for good. */
    boolean isValid();

    /** How long the grant would stay valid if ZooKeeper never answered again, or zero once it has ended. */
    Duration timeLeft();

    /** Completes on the callback executor once the grant has ended. It never fails. */
    CompletionStage<EndReason> whenEnded();

    /**
     * Applies the writes in one ZooKeeper transaction that succeeds only while this grant stands.
     *
     * @throws GrantLostException if the grant has ended; nothing was applied
     * @throws WriteConflictException if the tree is not as a write expects; nothing was applied
     * @throws DeadlineExceededException if the transaction could not be sent in time; nothing was or will be applied
     * @throws OutcomeUnknownException if it was sent and no answer came; it can only apply before the next grant begins
     */
    void write(Writes writes, Duration timeout) throws InterruptedException;
}
