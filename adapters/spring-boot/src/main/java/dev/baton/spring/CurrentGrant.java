package dev.baton.spring;

import dev.baton.session.Grant;
import dev.baton.session.InvalidInputException;
import dev.baton.spring.internal.methods.Call;

/**
 * The grant under which an annotated method runs: a lock's hold, a term, a run or a shard. It stays that grant for the whole
 * call, even once it has ended, so old work never borrows a newer token.
 *
 * <p>It belongs to the calling thread. Pass the {@link Grant} itself to other threads.
 */
public final class CurrentGrant {
    private CurrentGrant() {}

    /**
     * The grant of the innermost {@link Locked}, {@link LeaderOnly}, {@link ClusterScheduled} or {@link ShardWorker} call on
     * this thread.
     *
     * @throws InvalidInputException if there is no such call
     */
    public static Grant get() {
        return Call.innermostGrant(false)
                .orElseThrow(() -> new InvalidInputException("This thread has no grant: it is not in a @Locked,"
                        + " @LeaderOnly, @ClusterScheduled or @ShardWorker method, or the method was called on the"
                        + " bare object instead of the bean that Spring injects"));
    }
}
