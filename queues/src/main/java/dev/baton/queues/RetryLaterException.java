package dev.baton.queues;

import dev.baton.session.internal.runtime.Text;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * For a handler to throw when it knows how long to wait, as under a rate limit. The item comes back after that time in place
 * of the backoff. No attempt is used, so this can go on for ever, unless it was made by {@link #usingAttempt}. It also counts
 * as the cause of another exception, at any depth.
 */
public final class RetryLaterException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final Duration delay;
    private final boolean usesAttempt;

    /** The delay is at most 366 days, and a negative one counts as zero. */
    public RetryLaterException(Duration delay) {
        this(delay, null);
    }

    public RetryLaterException(Duration delay, @Nullable Throwable cause) {
        this(PutOptions.checkedDelay(delay), cause, false);
    }

    private RetryLaterException(Duration delay, @Nullable Throwable cause, boolean usesAttempt) {
        super("Retry in " + Text.of(delay), cause);
        this.delay = delay;
        this.usesAttempt = usesAttempt;
    }

    /** Sets the wait, and counts as a failed attempt. After the last one the item becomes a dead letter. */
    public static RetryLaterException usingAttempt(Duration delay, @Nullable Throwable cause) {
        return new RetryLaterException(PutOptions.checkedDelay(delay), cause, true);
    }

    public Duration delay() {
        return delay;
    }

    public boolean usesAttempt() {
        return usesAttempt;
    }
}
