package dev.baton.session;

/** The timeout passed. Nothing was or will be applied, so the call is safe to repeat. */
public final class DeadlineExceededException extends BatonException {
    private static final long serialVersionUID = 1L;

    public DeadlineExceededException(String message) {
        super(message);
    }
}
