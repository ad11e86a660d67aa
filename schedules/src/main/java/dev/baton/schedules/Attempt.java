package dev.baton.schedules;

import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/**
 * One attempt at a slot, as the schedule has recorded it. Times are the ensemble's. Any client can write the texts, so treat
 * them as untrusted.
 *
 * <p>Immutable. Not for users to implement.
 */
public interface Attempt {
    /** How an attempt ended. More outcomes may be added. */
    enum Outcome {
        /** It has not ended. */
        RUNNING,
        SUCCEEDED,
        /** The task threw. */
        FAILED,
        /** The task passed its time limit. */
        TIMED_OUT,
        /** Its member died, lost its grant or was closed before the task returned. The work may have been done. */
        LOST
    }

    Instant slot();

    /** As {@link Run#attempt()}. */
    int number();

    /** Whether {@link ScheduleControl#trigger} asked for it. */
    boolean isTriggered();

    /** The client name of the session that ran it. */
    String member();

    Instant startedAt();

    /** How long it ran, or zero if it has not ended. If its member died, it is the time until another recorded that. */
    Duration duration();

    Outcome outcome();

    /** Whether the slot is finished: this attempt succeeded, or ended as the last one allowed. */
    boolean isFinal();

    /** What went wrong, on one line and cut short. */
    Optional<String> error();
}
