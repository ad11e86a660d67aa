package dev.baton.session;

/**
 * Stored data or the server does not fit this client: a newer format, other settings, or a feature that is
 * switched off. Nothing was changed. An operator has to bring the two in line.
 */
public final class IncompatibleException extends BatonException {
    private static final long serialVersionUID = 1L;

    public IncompatibleException(String message) {
        super(message);
    }

    public IncompatibleException(String message, Throwable cause) {
        super(message, cause);
    }
}
