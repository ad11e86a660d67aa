package dev.baton.queues.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.baton.queues.WorkQueue;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The bytes of an item or a dead letter, which are the same in every store. An engine puts its own header in front, to mark
 * the version.
 *
 * <p>Version 1 has the id, when it was put, the attempts used, the key, the last error, and then the user's bytes. Version 2
 * has the priority, the de-duplication id and the headers ahead of the user's bytes. It is written only for an item that has
 * any of those, so that Baton 0.1 can read the rest. Each text follows a length of two bytes, and is empty where there is none.
 */
public final class ItemFormat {
    public static final int NEWEST_VERSION = 2;

    private static final int ID_BYTES = 12;
    private static final int FIXED_BYTES = ID_BYTES + Long.BYTES + Integer.BYTES;

    private ItemFormat() {}

    /** The version in which the item is written. */
    public static int version(Item item) {
        return item.priority() == 0
                        && item.deduplicationId() == null
                        && item.headers().isEmpty()
                ? 1
                : 2;
    }

    /** How many bytes follow the engine's header. */
    public static int sizeOf(Item item) {
        int size = FIXED_BYTES + sizeOf(item.key()) + sizeOf(item.lastError()) + item.bytes().length;
        return version(item) == 1
                ? size
                : size + 1 + sizeOf(item.deduplicationId()) + Character.BYTES + sizeOf(item.headers());
    }

    public static int sizeOf(Map<String, String> headers) {
        int size = 0;
        for (Map.Entry<String, String> header : headers.entrySet()) {
            size += sizeOf(header.getKey()) + sizeOf(header.getValue());
        }
        return size;
    }

    private static int sizeOf(@Nullable String text) {
        return Character.BYTES + (text == null || text.isEmpty() ? 0 : text.getBytes(UTF_8).length);
    }

    public static byte[] write(byte[] header, Item item) {
        ByteBuffer out = ByteBuffer.allocate(header.length + sizeOf(item))
                .put(header)
                .put(HexFormat.of().parseHex(item.id()))
                .putLong(item.enqueuedAt())
                .putInt(item.attempts());
        putText(out, item.key());
        putText(out, item.lastError());
        if (version(item) > 1) {
            out.put((byte) item.priority());
            putText(out, item.deduplicationId());
            out.putChar((char) item.headers().size());
            item.headers().forEach((name, value) -> {
                putText(out, name);
                putText(out, value);
            });
        }
        return out.put(item.bytes()).array();
    }

    private static void putText(ByteBuffer out, @Nullable String text) {
        byte[] bytes = requireNonNullElse(text, "").getBytes(UTF_8);
        out.putChar((char) bytes.length).put(bytes);
    }

    /** Reads what follows the header. Null if that is cut short or damaged. */
    public static @Nullable Item read(ByteBuffer in, int version) {
        try {
            String id = HexFormat.of().formatHex(take(in, ID_BYTES));
            long enqueuedAt = in.getLong();
            int attempts = in.getInt();
            String key = takeTextOrNull(in);
            String error = takeText(in);
            int priority = version > 1 ? in.get() : 0;
            String deduplicationId = version > 1 ? takeTextOrNull(in) : null;
            Map<String, String> headers = version > 1 ? takeHeaders(in) : Map.of();
            byte[] bytes = take(in, in.remaining());
            return attempts < 0 || priority < 0 || priority >= WorkQueue.MAX_PRIORITIES
                    ? null
                    : new Item(id, key, enqueuedAt, attempts, bytes, priority, deduplicationId, headers, error);
        } catch (BufferUnderflowException cutShort) {
            return null;
        }
    }

    private static Map<String, String> takeHeaders(ByteBuffer in) {
        Map<String, String> headers = new LinkedHashMap<>();
        for (int left = in.getChar(); left > 0; left--) {
            headers.put(takeText(in), takeText(in));
        }
        return Collections.unmodifiableMap(headers);
    }

    private static @Nullable String takeTextOrNull(ByteBuffer in) {
        String text = takeText(in);
        return text.isEmpty() ? null : text;
    }

    private static String takeText(ByteBuffer in) {
        int length = in.getChar();
        return length == 0 ? "" : new String(take(in, length), UTF_8);
    }

    private static byte[] take(ByteBuffer in, int count) {
        byte[] bytes = new byte[count];
        in.get(bytes);
        return bytes;
    }
}
