package dev.baton.session;

/** A write was sent and no answer came, so it may have been applied. Look before you repeat it. */
public final class OutcomeUnknownException extends BatonException {
    private static final long serialVersionUID = 1L;

    public OutcomeUnknownException(String message) {
        super(message);
    }

    public OutcomeUnknownException(String message, Throwable cause) {
        super(message, cause);
    }
}
