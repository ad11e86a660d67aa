package dev.baton.session.internal.line;

import dev.baton.session.internal.client.Core;

/** Lets the simulation look for what a session keeps in memory. */
public final class SessionDriver {
    private SessionDriver() {}

    public static boolean isIdle(Core core) {
        return Line.allOf(core.session()).isEmpty() && !core.session().lease().isNeeded();
    }
}
