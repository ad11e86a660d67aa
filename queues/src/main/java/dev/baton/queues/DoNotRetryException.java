package dev.baton.queues;

import org.jspecify.annotations.Nullable;

/**
 * For a handler to throw when no later attempt can succeed. The item becomes a dead letter at once. It also counts as the
 * cause of another exception, at any depth.
 */
public class DoNotRetryException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public DoNotRetryException(String message) {
        super(message);
    }

    public DoNotRetryException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
