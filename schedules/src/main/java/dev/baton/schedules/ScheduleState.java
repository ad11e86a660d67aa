package dev.baton.schedules;

/** What one member of a {@link Schedule} is doing. More states may be added. */
public enum ScheduleState {
    /** Registering, or reading the schedule. */
    JOINING,
    /** Ready for the next slot or retry. Another member may be running one. */
    WAITING,
    /** It has claimed a slot, and its task has not returned. */
    RUNNING,
    /** Ready, but the schedule is paused. */
    PAUSED,
    /** A member with another timetable started later. This one stands by until no live member has that timetable. */
    SUPERSEDED,
    /** Unable to start a run until the session connects. */
    DISCONNECTED,
    /** It cannot take part: see {@link Schedule#failure()}. */
    FAILED,
    CLOSED
}
