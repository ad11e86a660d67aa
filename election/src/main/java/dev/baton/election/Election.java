package dev.baton.election;

import dev.baton.election.internal.ElectionBuilder;
import dev.baton.election.internal.ElectionNodes;
import dev.baton.election.internal.NamedMaster;
import dev.baton.session.BatonException;
import dev.baton.session.ClosedException;
import dev.baton.session.DeadlineExceededException;
import dev.baton.session.Grant;
import dev.baton.session.InvalidInputException;
import dev.baton.session.ReleaseOutcome;
import dev.baton.session.SessionManager;
import dev.baton.session.internal.client.BlockingClient;
import dev.baton.session.internal.client.Core;
import dev.baton.session.internal.runtime.Deadline;
import dev.baton.session.internal.wire.Paths;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionStage;

/**
 * One candidate in the election of a master. It stands until closed, and stands again by itself after its session
 * expires or any of its nodes is deleted.
 *
 * <p>A term is a {@link Grant}: it ends before the next begins, across crashes, partitions and pauses. That cannot cover
 * a pause between checking and acting, and a master whose node is deleted by hand has only the takeover delay in which
 * to hear of it. For those, pass {@link Grant#token()} to the resource, or use {@link Grant#write}.
 *
 * <p>Thread-safe. The listener and the task run on the session's callback executor. Not for users to implement.
 */
public interface Election extends AutoCloseable {
    /**
     * Starts describing a candidate. The election owns the path and everything below it.
     *
     * @throws InvalidInputException if the path is illegal
     */
    static Builder builder(SessionManager session, String path) {
        return new ElectionBuilder(Core.of(session), new ElectionNodes(Paths.checked(path)));
    }

    /** Starts following an election without taking part, and returns at once. The election need not exist yet. */
    static ElectionObserver observe(SessionManager session, String path) {
        return MasterWatch.start(Core.of(session), new ElectionNodes(Paths.checked(path)));
    }

    /** Whether anybody stands at the path, or has ever won there. For tools that browse a tree. */
    static boolean existsAt(SessionManager session, String path, Duration timeout) throws InterruptedException {
        return new ElectionNodes(Paths.checked(path))
                .exists(new BlockingClient(Core.of(session), Deadline.after(timeout)));
    }

    /**
     * Asks the master, in any process, to {@link #resign}. Its successor waits for its listener and task, for up to its
     * step-down timeout. It stands again afterwards, so a lone candidate begins a new term.
     *
     * @param token as {@link Master#token()} shows it, so that a successor is never hit
     */
    static ReleaseOutcome askToStepDown(SessionManager session, String path, long token, Duration timeout)
            throws InterruptedException {
        return named(session, path, token, timeout).ask();
    }

    /**
     * Deletes the master's node, for when {@link #askToStepDown} has not helped. Its successor waits only for the takeover
     * delay, while its work may go on: only a fencing token or {@link Grant#write} then keeps the two apart. Its
     * place in a latch goes too, and an old latch that is next does not wait at all.
     *
     * @return false if no master has that token
     */
    static boolean forceStepDown(SessionManager session, String path, long token, Duration timeout)
            throws InterruptedException {
        return named(session, path, token, timeout).delete();
    }

    private static NamedMaster named(SessionManager session, String path, long token, Duration timeout) {
        return new NamedMaster(
                Core.of(session), new ElectionNodes(Paths.checked(path)), token, Deadline.after(timeout));
    }

    String candidateId();

    /** This candidate's term, present only while it is valid. It does no I/O. */
    Optional<Grant> leadership();

    /**
     * Waits until this candidate is master. It goes on standing if the wait fails.
     *
     * @throws DeadlineExceededException if it is not master in time
     * @throws ClosedException if the election or its session manager is closed
     * @throws BatonException the {@link #failure()}, as soon as there is one
     */
    Grant awaitLeadership(Duration timeout) throws InterruptedException;

    /**
     * Ends the present term, if there is one, and lets the others go first before standing again. The term is invalid on
     * return; the rest happens in the background.
     */
    void resign();

    /** What this candidate is doing, for health checks and people. Guard work with {@link #leadership()} instead. */
    CandidateState state();

    /** What keeps this candidate from standing, such as a missing right. It keeps trying, at growing intervals. */
    Optional<BatonException> failure();

    /** Those who stand now, oldest first. One that has just ended a term is missing until it stands again. */
    List<Candidate> candidates(Duration timeout) throws InterruptedException;

    /**
     * Leaves for good. A term is invalid at once. Waits up to the step-down timeout for the listener and the task to
     * finish, unless called by one of them or one has called {@link System#exit}. It never waits for the network. Safe to
     * repeat.
     */
    @Override
    void close();

    /** Leaves without waiting. The stage completes once this candidate's nodes are gone or its session has ended. */
    CompletionStage<Void> closeAsync();

    /** The options of a candidate. Each setter refuses a bad value at once. Not thread-safe, and not for users to implement. */
    interface Builder {
        /** What others see: one line of up to 1,024 bytes, by default the session's client name. It need not be unique. */
        Builder candidateId(String id);

        /** Up to 4,096 bytes of text for others to read, such as this candidate's address. Empty by default. */
        Builder data(String data);

        /** Hears of each term's start and end. A candidate has at most one listener. */
        Builder listener(ElectionListener listener);

        /**
         * Starts the task for each term, interrupts it when the term ends, and waits for it before standing again. It
         * keeps one thread of the callback executor. A candidate has at most one task.
         */
        Builder runWhileLeader(LeaderTask task);

        /** How long a winner waits before it leads, unless the last master stepped down cleanly: 1 second by default. */
        Builder takeoverDelay(Duration delay);

        /** How long to stay out after the end of a term or the deletion of a node: 1 second by default. */
        Builder rejoinDelay(Duration delay);

        /** How long a master that steps down keeps others waiting for its listener and task: 10 seconds by default. */
        Builder stepDownTimeout(Duration timeout);

        /**
         * For a roll-out from Curator: also joins the {@code LeaderLatch} at this path, under the candidate's id, and stands
         * only while it is first there. Old latches and candidates with this option then have one leader between them. Each
         * term begins with the takeover delay, since a latch does not say when its work has stopped.
         *
         * <p>Against an old latch this is only as strong as Curator's own exclusion: a latch has no lease and no token, so
         * one that is paused or cut off can go on believing that it leads.
         *
         * @throws InvalidInputException if the path is illegal, or lies above or below the election's
         */
        Builder besideLeaderLatch(String latchPath);

        /**
         * Starts standing and returns at once. The session need not be connected.
         *
         * @throws ClosedException if the session manager is closed
         */
        Election join();
    }
}
