package dev.baton.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.queues.internal.Item;
import dev.baton.queues.internal.Letter;
import dev.baton.session.IncompatibleException;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.Arrays;
import java.util.HexFormat;

/** The bytes of an item, wherever it is kept. Only a dead letter has an error. Scripts never look inside. */
final class Records {
    private static final byte VERSION = 1;
    private static final int ID_BYTES = 12;
    private static final int FIXED_BYTES = 1 + ID_BYTES + Long.BYTES + Integer.BYTES + 2 * Character.BYTES;
    private static final byte[] NONE = {};

    private Records() {}

    static byte[] write(Item item, String error) {
        byte[] key = item.key() == null ? NONE : item.key().getBytes(UTF_8);
        byte[] why = error.isEmpty() ? NONE : error.getBytes(UTF_8);
        return ByteBuffer.allocate(FIXED_BYTES + key.length + why.length + item.bytes().length)
                .put(VERSION)
                .put(HexFormat.of().parseHex(item.id()))
                .putLong(item.enqueuedAt())
                .putInt(item.attempts())
                .putChar((char) key.length)
                .put(key)
                .putChar((char) why.length)
                .put(why)
                .put(item.bytes())
                .array();
    }

    static Item item(String where, byte[] record) {
        return letter(where, record, Instant.EPOCH).item();
    }

    /** Throws {@link IncompatibleException} for what this version did not write. */
    static Letter letter(String where, byte[] record, Instant diedAt) {
        if (record.length < FIXED_BYTES || record[0] != VERSION) {
            throw unreadable(where);
        }
        try {
            ByteBuffer in = ByteBuffer.wrap(record).position(1 + ID_BYTES);
            long enqueuedAt = in.getLong();
            int attempts = in.getInt();
            String key = text(in);
            String error = text(in);
            Item item = new Item(
                    HexFormat.of().formatHex(record, 1, 1 + ID_BYTES),
                    key.isEmpty() ? null : key,
                    enqueuedAt,
                    attempts,
                    Arrays.copyOfRange(record, in.position(), record.length));
            return new Letter(item, error, diedAt);
        } catch (BufferUnderflowException e) {
            throw unreadable(where);
        }
    }

    private static String text(ByteBuffer in) {
        int length = in.getChar();
        if (length == 0) {
            return "";
        }
        byte[] bytes = new byte[length];
        in.get(bytes);
        return new String(bytes, UTF_8);
    }

    private static IncompatibleException unreadable(String where) {
        return new IncompatibleException(where + " holds an entry that is not a Baton item of version " + VERSION
                + "; upgrade Baton, or delete the entry if something else wrote it");
    }
}
