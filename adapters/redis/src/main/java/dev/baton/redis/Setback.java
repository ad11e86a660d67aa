package dev.baton.redis;

/** A command failed for a reason that passes by itself. It may have been applied, and is to be sent again. */
final class Setback extends RuntimeException {
    private static final long serialVersionUID = 1;

    Setback(String message) {
        super(message, null, false, false);
    }
}
