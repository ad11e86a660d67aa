package dev.baton.queues.internal;

import static java.util.Objects.requireNonNull;

import dev.baton.queues.PutOptions;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One item on its way to the store. Its mutable fields belong to the {@link Outbox} and its lock. */
public final class Put {
    enum Stage {
        WAITING,
        TAKEN,
        OVER
    }

    /** At least what an engine puts in front of a record. */
    private static final int HEADER_BYTES = 36;

    final CompletableFuture<String> result = new CompletableFuture<>();
    /** Whether users can add stages to the result. */
    final boolean exposed;

    Stage stage = Stage.WAITING;
    Item item;
    /** The put that may be stored only if this one is. */
    @Nullable
    Put next;

    /** Whether its de-duplication id was taken. Set before the result is. */
    boolean repeat;

    boolean seenWhileFull;

    private final long size;
    private final long dueAt;
    private final @Nullable String source;

    private Put(Item item, long dueAt, @Nullable String source, boolean exposed) {
        this.item = requireNonNull(item);
        this.size = (long) ItemFormat.sizeOf(item) + HEADER_BYTES;
        this.dueAt = dueAt;
        this.source = source;
        this.exposed = exposed;
    }

    /** A new item. It gets its id when an engine first takes it. */
    static Put of(byte[] bytes, PutOptions options, long now, boolean exposed) {
        Item item = new Item(
                "",
                options.key().orElse(null),
                now,
                0,
                bytes,
                options.priority(),
                options.deduplicationId().orElse(null),
                options.headers(),
                "");
        long delayMillis = options.delay().toMillis();
        return new Put(item, delayMillis == 0 ? 0 : now + delayMillis, null, exposed);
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

    /** The id that it must take in order to be stored. A move takes none, though its item may have one. */
    public @Nullable String deduplicationId() {
        return source == null ? item.deduplicationId() : null;
    }

    public @Nullable String source() {
        return source;
    }

    /** Gives the id, or an empty string for a move whose source was gone. */
    public CompletableFuture<String> result() {
        return result;
    }

    /** An upper bound on the bytes of its record. */
    long size() {
        return size;
    }
}
