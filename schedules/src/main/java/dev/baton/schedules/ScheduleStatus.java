package dev.baton.schedules;

import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * A schedule as a read found it. Times are the ensemble's. Any client can write the texts, so treat them as untrusted.
 *
 * <p>Immutable. Not for users to implement.
 */
public interface ScheduleStatus {
    /** A live member, or one that crashed less than a session timeout ago. Immutable, and not for users to implement. */
    interface Member {
        String clientName();

        /** The {@linkplain Timetable#id id} of its timetable. It stands by while another is stored. */
        String timetable();
    }

    /** The {@linkplain Timetable#id id} of the stored timetable. */
    String timetable();

    /** When that timetable was stored. None of its earlier slots count. */
    Instant since();

    boolean isPaused();

    /** The first slot that has been neither started nor counted as missed. It is in the past while nobody can run it. */
    Optional<Instant> nextSlot();

    /** When the slot of the {@link #last()} attempt will be tried again, ahead of any other. */
    Optional<Instant> nextRetry();

    /** The slot of a {@linkplain ScheduleControl#trigger triggered} run that has not started. */
    Optional<Instant> triggered();

    /** The attempt that is running. */
    Optional<Attempt> current();

    /** The latest attempt that has ended. */
    Optional<Attempt> last();

    /** When a task last succeeded. */
    Optional<Instant> lastSuccess();

    /** How many slots have been passed over. One stretch of them counts for at most 1,000. */
    long missedSlots();

    /** Oldest first. */
    List<Member> members();
}
