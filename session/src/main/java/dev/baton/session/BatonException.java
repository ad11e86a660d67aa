package dev.baton.session;

import org.jspecify.annotations.Nullable;

/** The root of Baton's errors. Each subtype stands for what the caller should do next. */
public class BatonException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public BatonException(String message) {
        super(message);
    }

    public BatonException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
