package dev.baton.queues.internal;

import dev.baton.queues.ConsumerInfo;
import dev.baton.queues.ItemState;
import dev.baton.queues.QueuedItem;
import dev.baton.session.internal.runtime.Text;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;

/** The implementation of {@link QueuedItem}. */
public record PeekedItem(
        Item item, ItemState state, Optional<Instant> dueAt, Optional<ConsumerInfo> holder, Optional<Instant> heldSince)
        implements QueuedItem {
    public static PeekedItem ready(Item item) {
        return new PeekedItem(item, ItemState.READY, Optional.empty(), Optional.empty(), Optional.empty());
    }

    public static PeekedItem delayed(Item item, Instant dueAt) {
        return new PeekedItem(item, ItemState.DELAYED, Optional.of(dueAt), Optional.empty(), Optional.empty());
    }

    public static PeekedItem inFlight(Item item, ConsumerInfo holder, Instant since) {
        return new PeekedItem(item, ItemState.IN_FLIGHT, Optional.empty(), Optional.of(holder), Optional.of(since));
    }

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
    public Optional<String> deduplicationId() {
        return Optional.ofNullable(item.deduplicationId());
    }

    @Override
    public Map<String, String> headers() {
        return item.headers();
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
    public Optional<String> lastError() {
        return Optional.of(item.lastError()).filter(error -> !error.isEmpty());
    }

    @Override
    public Instant enqueuedAt() {
        return Instant.ofEpochMilli(item.enqueuedAt());
    }

    @Override
    public String toString() {
        return "QueuedItem[" + id() + ", " + Text.tag(state) + ", " + attempts() + " attempt(s) used]";
    }
}
