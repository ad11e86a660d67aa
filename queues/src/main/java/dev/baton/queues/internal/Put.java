package dev.baton.queues.internal;

import static java.util.Objects.requireNonNull;

import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One item on its way to the store. Its mutable fields belong to the {@link Outbox} and its lock. */
public final class Put {
    enum Stage {
        WAITING,
        TAKEN,
        OVER
    }

    final CompletableFuture<String> result = new CompletableFuture<>();
    /** Whether users can add stages to the result. */
    final boolean exposed;

    Stage stage = Stage.WAITING;
    Item item;
    /** The put that may be stored only if this one is. */
    @Nullable
    Put next;

    private final long dueAt;
    private final @Nullable String source;

    private Put(Item item, long dueAt, @Nullable String source, boolean exposed) {
        this.item = requireNonNull(item);
        this.dueAt = dueAt;
        this.source = source;
        this.exposed = exposed;
    }

    /** A new item. It gets its id when an engine first takes it. */
    static Put of(@Nullable String key, byte[] bytes, long now, long delayMillis, boolean exposed) {
        return new Put(new Item("", key, now, 0, bytes), delayMillis == 0 ? 0 : now + delayMillis, null, exposed);
    }

    /** An item that is stored already, and is to leave that place in the same step. */
    public static Put move(Item item, String source) {
        return new Put(item, 0, source, false);
    }

    public Item item() {
        return item;
    }

    /** When its delay ends, in milliseconds since the epoch, or zero if it has none. */
    public long dueAt() {
        return dueAt;
    }

    public @Nullable String source() {
        return source;
    }

    /** Gives the id, or an empty string for a move whose source was gone. */
    public CompletableFuture<String> result() {
        return result;
    }

    /** An upper bound on the bytes of its item, key and id. */
    long size() {
        String key = item.key();
        return item.bytes().length + (key == null ? 0 : 3L * key.length()) + 64;
    }
}
