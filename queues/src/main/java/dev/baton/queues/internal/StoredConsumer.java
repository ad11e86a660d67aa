package dev.baton.queues.internal;

import dev.baton.queues.ConsumerInfo;
import java.time.Instant;
import java.util.Optional;

/** The implementation of {@link ConsumerInfo}. */
public record StoredConsumer(String id, Optional<String> clientName, Optional<Instant> joinedAt)
        implements ConsumerInfo {}
