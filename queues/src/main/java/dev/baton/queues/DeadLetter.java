package dev.baton.queues;

import java.time.Instant;
import java.util.Optional;

/** An item that used up its attempts or could not be decoded. Immutable, and not for users to implement. */
public interface DeadLetter {
    String id();

    Optional<String> key();

    /** A copy of the item as it was put. */
    byte[] bytes();

    int attempts();

    /** Why the last attempt failed, cut to 2,000 characters. */
    String lastError();

    Instant enqueuedAt();

    Instant diedAt();
}
