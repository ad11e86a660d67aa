package dev.baton.schedules;

/**
 * The work of a schedule. Its thread is interrupted when its run ends; nothing else can stop it.
 *
 * <p>It runs on the callback executor, never twice at once for one member. For users to implement.
 */
@FunctionalInterface
public interface ScheduledTask {
    /** Returning while the run is valid finishes the slot. Throwing, or outlasting the run, uses up one attempt. */
    void run(Run run) throws Exception;
}
