package dev.baton.session.internal.line;

/** What a contender stands in line for. The markers of locks are Curator's, so that the two libraries exclude each other. */
public enum Role {
    MUTEX("lock-"),
    READER("__READ__"),
    WRITER("__WRIT__"),
    TURN("turn-"),
    /** For the right to take a semaphore's permits next. */
    GATE("gate-"),
    /** A queue consumer waiting for work. */
    IDLE("idle-");

    final String marker;

    Role(String marker) {
        this.marker = marker;
    }

    public boolean isShared() {
        return this == READER;
    }

    boolean isLock() {
        return this == MUTEX || this == READER || this == WRITER;
    }

    boolean waitsFor(Role earlier) {
        return !(isShared() && earlier.isShared());
    }
}
