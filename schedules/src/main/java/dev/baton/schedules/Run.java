package dev.baton.schedules;

import dev.baton.session.Grant;
import java.time.Instant;

/**
 * One attempt at one slot of a schedule, and the right to make it. No two runs of a schedule are valid at once.
 *
 * <p>Thread-safe. Not for users to implement.
 */
public interface Run extends Grant {
    /**
     * When the run was due. It is the same for each attempt, so it is the key for making a task safe to repeat. For a
     * {@linkplain ScheduleControl#trigger triggered} run it is the time of the request.
     */
    Instant slot();

    /** Counts this slot's attempts, on all members, from 1. */
    int attempt();
}
