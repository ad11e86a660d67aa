package dev.baton.queues;

import java.time.Instant;
import java.util.Map;
import java.util.Optional;

/** An item that used up its attempts, was refused by its handler or could not be decoded. Immutable, and not for users to implement. */
public interface DeadLetter {
    String id();

    Optional<String> key();

    /** The level that a requeue puts it back at. */
    int priority();

    Map<String, String> headers();

    /** A copy of the item as it was put. */
    byte[] bytes();

    int attempts();

    /** Why the last attempt failed, with the top of the stack if it threw, cut to 2,000 characters. */
    String lastError();

    Instant enqueuedAt();

    Instant diedAt();
}
