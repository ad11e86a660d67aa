package dev.baton.session;

/** An argument or option cannot be used, such as an illegal path. Nothing was sent. Mend the call. */
public final class InvalidInputException extends BatonException {
    private static final long serialVersionUID = 1L;

    public InvalidInputException(String message) {
        super(message);
    }

    public InvalidInputException(String message, Throwable cause) {
        super(message, cause);
    }
}
