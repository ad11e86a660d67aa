package dev.baton.queues.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/**
 * The bytes of an item or a dead letter, which are the same in every store: the id, when it was put, the attempts used,
 * the key, the last error, and then the user's bytes. The key and the error each follow a length of two bytes, and are
 * empty where there is none. An engine puts its own header in front, to mark the version.
 */
public final class ItemFormat {
    private static final int ID_BYTES = 12;
    private static final int FIXED_BYTES = ID_BYTES + Long.BYTES + Integer.BYTES + 2 * Character.BYTES;

    private ItemFormat() {}

    public static byte[] write(byte[] header, Item item, String error) {
        byte[] key = requireNonNullElse(item.key(), "").getBytes(UTF_8);
        byte[] why = error.getBytes(UTF_8);
        return ByteBuffer.allocate(header.length + FIXED_BYTES + key.length + why.length + item.bytes().length)
                .put(header)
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

    /** Reads what follows the header. Null if that is cut short or damaged. */
    public static @Nullable StoredDeadLetter read(ByteBuffer in, Instant diedAt) {
        try {
            String id = HexFormat.of().formatHex(take(in, ID_BYTES));
            long enqueuedAt = in.getLong();
            int attempts = in.getInt();
            String key = new String(take(in, in.getChar()), UTF_8);
            String error = new String(take(in, in.getChar()), UTF_8);
            Item item = new Item(id, key.isEmpty() ? null : key, enqueuedAt, attempts, take(in, in.remaining()));
            return attempts < 0 ? null : new StoredDeadLetter(item, error, diedAt);
        } catch (BufferUnderflowException cutShort) {
            return null;
        }
    }

    private static byte[] take(ByteBuffer in, int count) {
        byte[] bytes = new byte[count];
        in.get(bytes);
        return bytes;
    }
}
