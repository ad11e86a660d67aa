package dev.baton.redis.internal;

/** A command failed for a reason that passes by itself. It may have been applied, and is to be sent again. */
final class TransientFailure extends RuntimeException {
    private static final long serialVersionUID = 1;

    TransientFailure(String message) {
        super(message, null, false, false);
    }
}
