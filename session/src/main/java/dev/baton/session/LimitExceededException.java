package dev.baton.session;

/** A stated limit on size or count would be passed. Nothing was applied. Send less, or try later. */
public final class LimitExceededException extends BatonException {
    private static final long serialVersionUID = 1L;

    public LimitExceededException(String message) {
        super(message);
    }
}
