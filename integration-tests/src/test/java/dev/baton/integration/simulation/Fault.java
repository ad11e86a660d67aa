package dev.baton.integration.simulation;

import java.util.Locale;

/** What can go wrong. {@link Nemesis} makes it so. */
enum Fault {
    RESET,
    LOST_REPLY,
    LATE_WRITE,
    PIPELINE_HOLE,
    DEAD_SOCKET,
    OUTAGE,
    BLACKHOLE,
    HELD_REPLIES,
    SLOW_EVENTS,
    GHOST_SESSION,
    PAUSE,
    CRASH,
    SHUTDOWN,
    LAGGING_SERVER,
    CUT_OFF_SERVER,
    DEPOSED_LEADER,
    SERVER_RESTART,
    ENSEMBLE_RESTART,
    REAPING,
    /** A deletion, a rewrite or a foreign node. */
    OUTSIDE_EDIT,
    /** A session closed by someone else, which no lease can foresee. */
    FORCED_EXPIRY,
    /** An outage or a silence of up to 0.3 T, which must cost nothing. It never comes with other faults. */
    BLIP;

    final String counter = "fault: " + name().toLowerCase(Locale.ROOT).replace('_', ' ');
}
