package dev.baton.schedules;

import dev.baton.schedules.internal.BlockingControl;
import dev.baton.schedules.internal.ScheduleBuilder;
import dev.baton.schedules.internal.ScheduleNodes;
import dev.baton.session.BatonException;
import dev.baton.session.ClosedException;
import dev.baton.session.DeadlineExceededException;
import dev.baton.session.InvalidInputException;
import dev.baton.session.SessionManager;
import dev.baton.session.internal.client.BlockingClient;
import dev.baton.session.internal.client.Core;
import dev.baton.session.internal.runtime.Deadline;
import dev.baton.session.internal.wire.Paths;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletionStage;

/**
 * One member of a schedule: a job that runs once for each slot of a {@link Timetable}, on whichever member claims it. It takes
 * part until closed, from one session to the next.
 *
 * <p>A slot that was recorded as finished never runs again, and runs never overlap while valid. A slot whose task threw, or
 * whose member died or lost its grant, is run again with a higher {@link Run#attempt()}, up to {@link Builder#maxAttempts}. That
 * includes a member that dies between its work and the record of it, so use {@link Run#slot()} to make the task safe to repeat.
 * Slots are due by the ensemble's clock, never by a member's.
 *
 * <p>Thread-safe. The task runs on the session's callback executor. Not for users to implement.
 */
public interface Schedule extends AutoCloseable {
    /**
     * Starts describing a member. The schedule owns the path and everything below it.
     *
     * @throws InvalidInputException if the path is illegal, or the timetable's id is not one line
     */
    static Builder builder(SessionManager session, String path, Timetable timetable) {
        return new ScheduleBuilder(Core.of(session), new ScheduleNodes(Paths.checked(path)), timetable);
    }

    /** For looking at a schedule and steering it without taking part. It does no I/O. */
    static ScheduleControl control(SessionManager session, String path) {
        return new BlockingControl(Core.of(session), new ScheduleNodes(Paths.checked(path)));
    }

    /** Whether a schedule has been started at the path, even if it has no members now. For tools that browse a tree. */
    static boolean existsAt(SessionManager session, String path, Duration timeout) throws InterruptedException {
        return new ScheduleNodes(Paths.checked(path))
                .exists(new BlockingClient(Core.of(session), Deadline.after(timeout)));
    }

    /**
     * Waits until this member is registered and a timetable is stored. It goes on trying if the wait fails.
     *
     * @throws DeadlineExceededException if that takes too long
     * @throws ClosedException if the schedule or its session manager is closed
     * @throws BatonException the {@link #failure()}, as soon as there is one
     */
    void awaitJoined(Duration timeout) throws InterruptedException;

    /** What this member is doing, for health checks and people. It does no I/O. */
    ScheduleState state();

    /**
     * What keeps this member from taking part, such as a missing right. It keeps trying, at growing intervals. A task's
     * errors are in the {@linkplain ScheduleControl#history history} instead.
     */
    Optional<BatonException> failure();

    /**
     * Leaves for good. A running task has the {@linkplain Builder#closeTimeout close timeout} to finish, and is then interrupted.
     * Waits for that, and up to 3 seconds for its record, unless called by the task. Close this before the session manager,
     * which ends a run at once. Safe to repeat.
     */
    @Override
    void close();

    /** Leaves without waiting. The stage completes once this member's nodes are gone or its session has ended. */
    CompletionStage<Void> closeAsync();

    /** The options of a member. Each setter refuses a bad value at once. Not thread-safe, and not for users to implement. */
    interface Builder {
        /** What becomes of missed slots: {@link Missed#LATEST} by default. */
        Builder missed(Missed missed);

        /** How often one slot may start, on all members together: 3 times by default. 1 means at most once. */
        Builder maxAttempts(int attempts);

        /** The wait before a retry, which doubles each time, less a random part of up to half: 1 second to 1 minute by default. */
        Builder backoff(Duration first, Duration longest);

        /** Ends a run that takes longer, and counts the attempt as timed out. There is no limit by default. */
        Builder timeLimit(Duration limit);

        /**
         * Passes over a slot whose first attempt would start later than this, under any {@link Missed}. It must be at least
         * 100 ms. By default no slot is too late.
         */
        Builder maxLateness(Duration limit);

        /** How long closing lets a running task go on: 20 seconds by default. */
        Builder closeTimeout(Duration timeout);

        /** For tests: takes the time from this clock and not from the ensemble. */
        Builder clock(TestClock clock);

        /**
         * Joins the schedule and returns at once. The session need not be connected. If another timetable is stored, this one
         * replaces it, and counts from then.
         *
         * @throws ClosedException if the session manager is closed
         */
        Schedule start(ScheduledTask task);
    }
}
