package dev.baton.spring;

import dev.baton.session.Grant;

/**
 * This application has become master of an election. A {@link RevokedEvent} always follows. The event can come late, so
 * work that must not overlap checks its {@link #term()}.
 *
 * <p>Published on the session's callback executor. {@link LeaderOnly} methods start to run once the listeners have
 * returned; if one throws, the application resigns and backs off. Immutable.
 */
public final class ElectedEvent {
    private final String election;
    private final Grant term;

    public ElectedEvent(String election, Grant term) {
        this.election = election;
        this.term = term;
    }

    /** The election's name. */
    public String election() {
        return election;
    }

    public Grant term() {
        return term;
    }

    @Override
    public String toString() {
        return "ElectedEvent[" + election + ", token " + term.token() + "]";
    }
}
