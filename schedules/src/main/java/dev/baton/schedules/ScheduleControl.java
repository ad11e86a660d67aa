package dev.baton.schedules;

import dev.baton.session.DeadlineExceededException;
import dev.baton.session.InvalidInputException;
import dev.baton.session.OutcomeUnknownException;
import dev.baton.session.WriteConflictException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;

/**
 * Looks at a schedule and steers it, from any client. It is no member, and holds nothing that needs closing.
 *
 * <p>Each method throws {@link DeadlineExceededException} if ZooKeeper does not answer in time, and, if it writes, {@link
 * OutcomeUnknownException} if the answer to that is lost. All but {@link #delete} throw {@link InvalidInputException} if no
 * schedule has been started at the path.
 *
 * <p>Thread-safe. Not for users to implement.
 */
public interface ScheduleControl {
    ScheduleStatus status(Duration timeout) throws InterruptedException;

    /** The last 20 attempts, newest first, with the one that is running. */
    List<Attempt> history(Duration timeout) throws InterruptedException;

    /**
     * Asks for one extra run, which starts once a member is free, even while the schedule is paused. It has the usual attempts,
     * and uses up none of the timetable's slots. A request that is still waiting serves for this one too. A slot that awaits a
     * retry is finished first, even while paused.
     *
     * @return the run's {@link Run#slot()}: the time of the request, moved to an odd millisecond so that it is no cron slot
     */
    Instant trigger(Duration timeout) throws InterruptedException;

    /** Starts no more slots or retries until resumed, across restarts. A run that has begun goes on. Safe to repeat. */
    void pause(Duration timeout) throws InterruptedException;

    /** Goes on. Slots that passed meanwhile were {@linkplain Missed missed}. Safe to repeat. */
    void resume(Duration timeout) throws InterruptedException;

    /**
     * Removes the schedule and its history, if it exists. One that is started at the path later is new, and has missed
     * nothing. Safe to repeat.
     *
     * @throws WriteConflictException naming a member, if there is one, since it would store the schedule again
     */
    void delete(Duration timeout) throws InterruptedException;
}
