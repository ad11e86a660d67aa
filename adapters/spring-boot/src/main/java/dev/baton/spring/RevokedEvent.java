package dev.baton.spring;

import dev.baton.session.EndReason;

/**
 * This application's term as master has ended. After a resignation or a shutdown, no successor starts before the
 * listeners have returned, up to the step-down timeout. After a loss, one may be at work already.
 *
 * <p>Published on the session's callback executor, once for each {@link ElectedEvent}. Immutable.
 */
public final class RevokedEvent {
    private final String election;
    private final EndReason reason;

    public RevokedEvent(String election, EndReason reason) {
        this.election = election;
        this.reason = reason;
    }

    /** The election's name. */
    public String election() {
        return election;
    }

    public EndReason reason() {
        return reason;
    }

    @Override
    public String toString() {
        return "RevokedEvent[" + election + ", " + reason + "]";
    }
}
