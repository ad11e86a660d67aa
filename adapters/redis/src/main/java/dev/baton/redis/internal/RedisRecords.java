package dev.baton.redis.internal;

import dev.baton.queues.internal.Item;
import dev.baton.queues.internal.ItemFormat;
import dev.baton.session.IncompatibleException;
import java.nio.ByteBuffer;

/** An item's record on Redis: one byte with the version, and then the {@link ItemFormat}. */
final class RedisRecords {
    private RedisRecords() {}

    static byte[] write(Item item) {
        return ItemFormat.write(new byte[] {(byte) ItemFormat.version(item)}, item);
    }

    /** Throws {@link IncompatibleException} for what this version cannot have written. */
    static Item read(String where, byte[] record) {
        int version = record.length == 0 ? 0 : record[0];
        Item item = version >= 1 && version <= ItemFormat.NEWEST_VERSION
                ? ItemFormat.read(ByteBuffer.wrap(record, 1, record.length - 1), version)
                : null;
        if (item == null) {
            throw new IncompatibleException(where + " holds an entry that is not a Baton item of version 1 or "
                    + ItemFormat.NEWEST_VERSION + "; upgrade Baton, or delete the entry if something else wrote it");
        }
        return item;
    }
}
