package dev.baton.queues.internal;

import static java.util.Objects.requireNonNullElse;

import dev.baton.session.internal.recipe.KeySlots;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * An item as every engine stores it.
 *
 * @param enqueuedAt in milliseconds since the epoch
 * @param attempts how many are used up
 * @param deduplicationId kept so that removing the item can free its marker
 * @param lastError why it was last retried or became a dead letter, or empty
 */
@SuppressWarnings("ArrayRecordComponent") // Bytes are passed on as they are, never compared.
public record Item(
        String id,
        @Nullable String key,
        long enqueuedAt,
        int attempts,
        byte[] bytes,
        int priority,
        @Nullable String deduplicationId,
        Map<String, String> headers,
        String lastError) {
    /** With no priority, de-duplication id, header or error. */
    public Item(String id, @Nullable String key, long enqueuedAt, int attempts, byte[] bytes) {
        this(id, key, enqueuedAt, attempts, bytes, 0, null, Map.of(), "");
    }

    Item withId(String given) {
        return new Item(given, key, enqueuedAt, attempts, bytes, priority, deduplicationId, headers, lastError);
    }

    public Item withAttempts(int used) {
        return used == attempts
                ? this
                : new Item(id, key, enqueuedAt, used, bytes, priority, deduplicationId, headers, lastError);
    }

    public Item withLastError(String error) {
        return new Item(id, key, enqueuedAt, attempts, bytes, priority, deduplicationId, headers, error);
    }

    /** Where it is stored: at its level, or in an ordered queue with its key. */
    public int partition(Settings settings) {
        return settings.isOrdered()
                ? partition(settings.storedPartitions())
                : Math.min(priority, settings.priorities() - 1);
    }

    /** Its key's partition. Items without a key are spread by their ids, and a repeat goes where its first went. */
    public int partition(int partitions) {
        return partitions == 1
                ? 0
                : KeySlots.partition(
                        KeySlots.slot(key != null ? key : requireNonNullElse(deduplicationId, id)), partitions);
    }
}
