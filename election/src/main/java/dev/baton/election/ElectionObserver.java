package dev.baton.election;

import dev.baton.session.AccessDeniedException;
import dev.baton.session.ClosedException;
import dev.baton.session.DeadlineExceededException;
import dev.baton.session.IncompatibleException;
import dev.baton.session.Subscription;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;

/**
 * Follows an election without taking part, from one session to the next. It writes nothing. Its view trails the servers,
 * so a term that is over before it can be read goes unreported.
 *
 * <p>Thread-safe. Not for users to implement.
 */
public interface ElectionObserver extends AutoCloseable {
    /** The latest view, from memory. It never throws. */
    MasterView current();

    /**
     * Waits for a view that names the master or says that there is none.
     *
     * @throws DeadlineExceededException if ZooKeeper does not answer in time
     * @throws AccessDeniedException if the master node may not be read
     * @throws IncompatibleException if that node holds something else, or a newer format
     * @throws ClosedException if the observer or its session manager is closed
     */
    MasterView awaitKnown(Duration timeout) throws InterruptedException;

    /**
     * Reports the present view and then each change, in order and one at a time, on the callback executor. A listener
     * that falls 256 views behind skips to the latest.
     */
    Subscription addListener(Consumer<MasterView> listener);

    /** Those who stand now, oldest first. */
    List<Candidate> candidates(Duration timeout) throws InterruptedException;

    /** Safe to repeat. */
    @Override
    void close();
}
