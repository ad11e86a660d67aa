package dev.baton.session;

/** A change in a {@link SessionManager}'s session. Immutable. */
public final class SessionEvent {
    /** What happened. More types may be added. */
    public enum Type {
        /** Connected on a new session, which owns nothing yet. */
        NEW_SESSION,
        /** The connection dropped. The session may yet survive. */
        SUSPENDED,
        /** Connected again on the same session, with its nodes intact. */
        RESUMED,
        /** The session is over, and so are its grants. A new one follows. */
        EXPIRED,
        /** The ensemble came back with empty or older data, so tokens start again from a lower value. */
        ENSEMBLE_RESET,
        /** The server refused credentials that have never worked. No event follows but {@link #CLOSED}. */
        LOGIN_REFUSED,
        CLOSED
    }

    private final Type type;
    private final long sessionId;

    SessionEvent(Type type, long sessionId) {
        this.type = type;
        this.sessionId = sessionId;
    }

    public Type type() {
        return type;
    }

    /** The ZooKeeper session that it happened to, or 0 if there never was one. */
    public long sessionId() {
        return sessionId;
    }

    @Override
    public String toString() {
        return type + " 0x" + Long.toHexString(sessionId);
    }
}
