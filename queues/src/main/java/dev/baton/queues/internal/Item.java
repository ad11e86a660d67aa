package dev.baton.queues.internal;

import dev.baton.session.internal.recipe.KeySlots;
import org.jspecify.annotations.Nullable;

/**
 * An item as every engine stores it.
 *
 * @param enqueuedAt in milliseconds since the epoch
 * @param attempts how many are used up
 */
@SuppressWarnings("ArrayRecordComponent") // Bytes are passed on as they are, never compared.
public record Item(String id, @Nullable String key, long enqueuedAt, int attempts, byte[] bytes) {
    public Item withAttempts(int used) {
        return used == attempts ? this : new Item(id, key, enqueuedAt, used, bytes);
    }

    /** Its key's partition. Items without a key are spread by their ids. */
    public int partition(int partitions) {
        return partitions == 1 ? 0 : KeySlots.partition(KeySlots.slot(key != null ? key : id), partitions);
    }
}
