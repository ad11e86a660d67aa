package dev.baton.queues.internal;

import dev.baton.queues.DeadLetter;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;

/** The implementation of {@link DeadLetter}. */
public record StoredDeadLetter(Item item, Instant diedAt) implements DeadLetter {
    @Override
    public String id() {
        return item.id();
    }

    @Override
    public Optional<String> key() {
        return Optional.ofNullable(item.key());
    }

    @Override
    public int priority() {
        return item.priority();
    }

    @Override
    public Map<String, String> headers() {
        return item.headers();
    }

    @Override
    public String lastError() {
        return item.lastError();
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
