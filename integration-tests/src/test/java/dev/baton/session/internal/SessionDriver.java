package dev.baton.session.internal;

/** Lets the simulation look for what a session keeps in memory. */
public final class SessionDriver {
    private SessionDriver() {}

    public static boolean isIdle(Core core) {
        return core.session().lines().isEmpty() && !core.session().lease().isNeeded();
    }
}
