package dev.baton.schedules;

/**
 * What becomes of slots that pass while no member can run them, while the schedule is paused, or while an earlier run goes
 * on. Retries of a slot that has started come first under each. More choices may be added.
 */
public enum Missed {
    /** Runs the last of them, once. */
    LATEST,
    /** Runs each of them, in order. */
    ALL,
    /** Runs none of them, and waits for the next slot. */
    SKIP
}
