package dev.baton.queues;

import dev.baton.session.internal.line.Contender;

/** The turn queue's entry point that does not block, for the simulation. */
public final class TurnDriver {
    private TurnDriver() {}

    /** What a ticket wraps. */
    public static Contender enter(TurnQueue turns) {
        return turns.enter("ticket");
    }
}
