package dev.baton.redis.internal;

import dev.baton.queues.internal.Item;
import dev.baton.queues.internal.ItemFormat;
import dev.baton.queues.internal.StoredDeadLetter;
import dev.baton.session.IncompatibleException;
import java.nio.ByteBuffer;
import java.time.Instant;

/** An item's record on Redis: one byte with the version, and then the {@link ItemFormat}. Scripts never look inside. */
final class RedisRecords {
    private static final byte VERSION = 1;

    private RedisRecords() {}

    /** The error is empty except in a dead letter. */
    static byte[] write(Item item, String error) {
        return ItemFormat.write(new byte[] {VERSION}, item, error);
    }

    static Item item(String where, byte[] record) {
        return letter(where, record, Instant.EPOCH).item();
    }

    /** Throws {@link IncompatibleException} for what this version did not write. */
    static StoredDeadLetter letter(String where, byte[] record, Instant diedAt) {
        ByteBuffer in = ByteBuffer.wrap(record);
        StoredDeadLetter letter = in.hasRemaining() && in.get() == VERSION ? ItemFormat.read(in, diedAt) : null;
        if (letter == null) {
            throw new IncompatibleException(where + " holds an entry that is not a Baton item of version " + VERSION
                    + "; upgrade Baton, or delete the entry if something else wrote it");
        }
        return letter;
    }
}
