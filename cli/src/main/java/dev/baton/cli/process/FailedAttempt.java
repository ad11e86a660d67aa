package dev.baton.cli.process;

/** A command's failure, as a task or a handler throws it. Its text is the error that operators see later. */
public final class FailedAttempt extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public FailedAttempt(String how) {
        super(how, null, false, false);
    }

    @Override
    @SuppressWarnings("OverrideThrowableToString") // The class's name would mean nothing to an operator.
    public String toString() {
        return String.valueOf(getMessage());
    }
}
