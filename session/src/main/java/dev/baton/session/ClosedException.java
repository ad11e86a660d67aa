package dev.baton.session;

/** The session manager or the recipe has been closed. Nothing was applied. */
public final class ClosedException extends BatonException {
    private static final long serialVersionUID = 1L;

    public ClosedException(String message) {
        super(message);
    }
}
