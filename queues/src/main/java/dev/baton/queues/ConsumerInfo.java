package dev.baton.queues;

import java.time.Instant;
import java.util.Optional;

/** A consumer, or a queue instance that polls, as the store knows it. Immutable, and not for users to implement. */
public interface ConsumerInfo {
    /** Its name in the store. It may get a new one when it loses its claims. */
    String id();

    /** The {@code clientName} of its session manager or Redis store. Empty for a client of Baton 0.1, which does not say. */
    Optional<String> clientName();

    /** When it registered under this name, if the store knows. */
    Optional<Instant> joinedAt();
}
