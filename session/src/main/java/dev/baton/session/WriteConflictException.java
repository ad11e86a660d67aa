package dev.baton.session;

/** A write expected another version, or a node that is or is not there. Nothing was applied. Read again. */
public final class WriteConflictException extends BatonException {
    private static final long serialVersionUID = 1L;

    public WriteConflictException(String message) {
        super(message);
    }
}
