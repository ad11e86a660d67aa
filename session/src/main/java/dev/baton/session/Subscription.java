package dev.baton.session;

/** A listener's registration. Thread-safe. Not for users to implement. */
public interface Subscription extends AutoCloseable {
    /** Ends the registration. Safe to repeat. */
    @Override
    void close();
}
