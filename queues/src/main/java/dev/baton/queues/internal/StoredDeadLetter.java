package dev.baton.queues.internal;

import dev.baton.queues.DeadLetter;
import java.time.Instant;
import java.util.Optional;

/** The implementation of {@link DeadLetter}. */
public record StoredDeadLetter(Item item, String lastError, Instant diedAt) implements DeadLetter {
    @Override
    public String id() {
        return item.id();
    }

    @Override
    public Optional<String> key() {
        return Optional.ofNullable(item.key());
    }

    @Override
    public byte[] bytes() {
        return item.bytes().clone();
    }

    @Override
    public int attempts() {
        return item.attempts();
    }

    @Override
    public Instant enqueuedAt() {
        return Instant.ofEpochMilli(item.enqueuedAt());
    }
}
