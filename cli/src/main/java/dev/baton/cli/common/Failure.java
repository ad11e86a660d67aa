package dev.baton.cli.common;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.baton.queues.QueueFullException;
import dev.baton.session.AccessDeniedException;
import dev.baton.session.DeadlineExceededException;
import dev.baton.session.GrantLostException;
import dev.baton.session.IncompatibleException;
import dev.baton.session.InvalidInputException;
import dev.baton.session.LimitExceededException;
import dev.baton.session.OutcomeUnknownException;
import java.util.concurrent.ExecutionException;

/** What ends a command: an exit code, and one line with the cause and the next step. */
public final class Failure extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final int exitCode;

    public Failure(int exitCode, String text) {
        super(text);
        this.exitCode = exitCode;
    }

    public static Failure usage(String text) {
        return new Failure(Exit.USAGE, text);
    }

    public static Failure of(Throwable error) {
        String cause = requireNonNullElse(error.getMessage(), error.toString());
        if (error instanceof Failure failure) {
            return failure;
        } else if (Signals.wasReceived()) {
            return new Failure(Signals.exitCode(), "");
        } else if (error instanceof ExecutionException && error.getCause() != null) {
            return of(error.getCause());
        } else if (error instanceof InvalidInputException) {
            return usage(cause);
        } else if (error instanceof IncompatibleException || error instanceof LimitExceededException) {
            return new Failure(Exit.BAD_DATA, cause);
        } else if (error instanceof AccessDeniedException) {
            return new Failure(Exit.DENIED, cause).then("Log in with BATON_USER and BATON_PASSWORD, or --credentials");
        } else if (error instanceof DeadlineExceededException) {
            return new Failure(Exit.UNREACHABLE, cause).then("Check the servers, or raise --request-timeout");
        } else if (error instanceof OutcomeUnknownException) {
            return new Failure(Exit.OUTCOME_UNKNOWN, cause).then("Look with 'baton status' before you repeat it");
        } else if (error instanceof QueueFullException) {
            return new Failure(Exit.BUSY, cause).then("Start a worker, or raise --request-timeout to wait for room");
        } else if (error instanceof GrantLostException) {
            return new Failure(Exit.LOST, cause).then("Try again");
        }
        return new Failure(Exit.FAILED, cause).then("--verbose shows more");
    }

    /** The same failure with one more sentence. */
    public Failure then(String sentence) {
        return new Failure(exitCode, text() + (text().matches("(?s)|.*[.?]") ? " " : ". ") + sentence);
    }

    public int exitCode() {
        return exitCode;
    }

    /** Empty if there is nothing to tell, as after a signal. */
    public String text() {
        return requireNonNull(getMessage()).strip();
    }
}
