package dev.baton.queues.internal.zk.store;

import dev.baton.queues.internal.Item;
import dev.baton.queues.internal.ItemFormat;
import dev.baton.queues.internal.StoredDeadLetter;
import dev.baton.session.IncompatibleException;
import dev.baton.session.internal.recipe.StoredFormat;
import dev.baton.session.internal.wire.Op;
import dev.baton.session.internal.wire.Request;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.HexFormat;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The records in a work queue's nodes. One of a newer version is refused with {@link IncompatibleException}. */
public final class Records {
    public static final String NOT_AN_ITEM = "The node did not hold a readable baton-item record";

    private static final StoredFormat ITEM = new StoredFormat("item", ItemFormat.NEWEST_VERSION);
    private static final StoredFormat DEAD = new StoredFormat("dead-letter", ItemFormat.NEWEST_VERSION);
    private static final StoredFormat CURSOR = new StoredFormat("cursor", 1);
    private static final StoredFormat SEGMENT = new StoredFormat("segment", 1);
    private static final StoredFormat ADMITTED = new StoredFormat("admitted", 1);
    private static final StoredFormat CLIENT = new StoredFormat("client", 1);
    private static final StoredFormat WAIT = new StoredFormat("wait", 1);
    private static final StoredFormat MARKER = new StoredFormat("marker", 1);
    private static final StoredFormat MARKERS = new StoredFormat("markers", 1);
    private static final StoredFormat DELETION = new StoredFormat("queue-deletion", 1);

    /** The first item of a partition that has never been claimed. */
    public record Cursor(long segment, int offset) {
        /** Whether the item at that place has been claimed. */
        public boolean isPast(long itemSegment, int itemOffset) {
            return segment > itemSegment || (segment == itemSegment && offset > itemOffset);
        }
    }

    private Records() {}

    public static byte[] item(Item item) {
        return write(ITEM, item);
    }

    /** Null if the data is no such record. */
    public static @Nullable Item item(String path, byte[] data) {
        return read(ITEM, path, data);
    }

    private static byte[] write(StoredFormat format, Item item) {
        return ItemFormat.write(new StoredFormat(format.kind(), ItemFormat.version(item)).wrap(Op.NO_DATA), item);
    }

    private static @Nullable Item read(StoredFormat format, String path, byte[] data) {
        StoredFormat.Body body = format.bodyOf(path, data);
        return body == null
                ? null
                : ItemFormat.read(ByteBuffer.wrap(data, body.start(), data.length - body.start()), body.version());
    }

    /** The item, or its stand-in if the node holds none. */
    public static Item itemOrForeign(String path, Request.Node node) {
        Item item = item(path, node.data());
        return item != null ? item : foreign(path, node);
    }

    /** Stands in for a node that holds no item, so that its bytes can be kept as a dead letter. */
    public static Item foreign(String path, Request.Node node) {
        HexFormat hex = HexFormat.of();
        String id = hex.toHexDigits(node.stat().getCzxid()) + hex.toHexDigits(path.hashCode());
        return new Item(id, null, node.stat().getCtime(), 0, node.data());
    }

    public static byte[] letter(Item item, String error) {
        return write(DEAD, item.withLastError(error));
    }

    public static StoredDeadLetter letter(String path, Request.Node node, Instant diedAt) {
        Item read = read(DEAD, path, node.data());
        return new StoredDeadLetter(read != null ? read : foreign(path, node).withLastError(NOT_AN_ITEM), diedAt);
    }

    public static byte[] cursor(Cursor cursor) {
        return CURSOR.wrap(cursor.segment() + " " + cursor.offset());
    }

    public static Cursor cursor(String path, byte[] data) {
        String[] parts = text(CURSOR, "\\d{1,18} \\d{1,9}", path, data).split(" ", 2);
        return new Cursor(Long.parseLong(parts[0]), Integer.parseInt(parts[1]));
    }

    public static byte[] segment(int itemBytes) {
        return SEGMENT.wrap(Integer.toString(itemBytes));
    }

    /** The size that no item of the segment passes. */
    public static int segment(String path, byte[] data) {
        return Integer.parseInt(text(SEGMENT, "[1-9]\\d{0,6}", path, data));
    }

    public static byte[] admitted(long count) {
        return ADMITTED.wrap(Long.toString(count));
    }

    public static long admitted(String path, byte[] data) {
        return Long.parseLong(text(ADMITTED, "\\d{1,18}", path, data));
    }

    /** Marks the node of a producer or consumer that follows pauses and changes of settings. */
    static byte[] client(String name) {
        return CLIENT.wrap(name);
    }

    /** The client's name, or empty if the node is not marked. */
    public static Optional<String> client(String path, byte[] data) {
        return CLIENT.matches(data) ? Optional.of(CLIENT.unwrapText(path, data)) : Optional.empty();
    }

    public static byte[] waitMillis(long millis) {
        return WAIT.wrap(Long.toString(millis));
    }

    public static long waitMillis(String path, byte[] data) {
        return Long.parseLong(text(WAIT, "\\d{1,18}", path, data));
    }

    public static byte[] marker(String itemId) {
        return MARKER.wrap(itemId);
    }

    /** The id of the marker's item. */
    static String marker(String path, byte[] data) {
        return text(MARKER, "[0-9a-f]{24}", path, data);
    }

    static byte[] oldestMarker(long time) {
        return MARKERS.wrap(Long.toString(time));
    }

    static long oldestMarker(String path, byte[] data) {
        return Long.parseLong(text(MARKERS, "\\d{1,18}", path, data));
    }

    /** Takes the place of the settings while a queue is being deleted. */
    public static byte[] deletion(String uniqueId) {
        return DELETION.wrap(uniqueId);
    }

    public static boolean isDeletion(byte[] data) {
        return DELETION.matches(data);
    }

    public static String deletion(String path, byte[] data) {
        return text(DELETION, "[0-9a-f-]{36}", path, data);
    }

    private static String text(StoredFormat format, String pattern, String path, byte[] data) {
        String text = format.unwrapText(path, data).strip();
        if (!text.matches(pattern)) {
            throw new IncompatibleException(path + " holds a damaged baton-" + format.kind() + " record");
        }
        return text;
    }
}
