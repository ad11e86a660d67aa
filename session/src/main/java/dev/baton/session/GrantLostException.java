package dev.baton.session;

/** A grant, or a place in line for one, is gone. Nothing was applied. Stop the guarded work and acquire again. */
public final class GrantLostException extends BatonException {
    private static final long serialVersionUID = 1L;

    private final EndReason reason;

    public GrantLostException(String message, EndReason reason) {
        super(message);
        this.reason = reason;
    }

    /** How the grant or the place ended. */
    public EndReason reason() {
        return reason;
    }
}
