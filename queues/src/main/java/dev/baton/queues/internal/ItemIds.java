package dev.baton.queues.internal;

import static java.util.Objects.requireNonNull;

import java.util.HexFormat;
import java.util.Locale;
import java.util.random.RandomGenerator;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Makes the ids of one outbox's items, which are 24 hexadecimal digits. Used on the loop.
 *
 * <p>An item that is ready at once gets 16 random digits and a count. A delayed item's id says where it is stored, so that
 * it can be cancelled without a search: 11 digits of its due time, 12 of a count that starts at random, and one for its size.
 * So the items of one outbox that are due together sort in the order of their puts.
 */
public final class ItemIds {
    private static final Pattern ID = Pattern.compile("[0-9a-f]{24}");
    private static final HexFormat HEX = HexFormat.of();
    private static final int DUE_DIGITS = 11;
    private static final int COUNT_DIGITS = 12;
    private static final int LEAST_SIZE = 64;

    private final RandomGenerator random;
    private String prefix = "";
    private int readyCount;
    private long delayedCount;

    ItemIds(RandomGenerator random) {
        this.random = random;
    }

    String next(Put put) {
        if (put.dueAt() == 0) {
            if (readyCount == 0) {
                prefix = HEX.toHexDigits(random.nextLong());
            }
            return prefix + HEX.toHexDigits(readyCount++);
        }
        if (delayedCount == 0) {
            delayedCount = random.nextLong(1, 1L << (4 * COUNT_DIGITS - 1));
        }
        int doublings = Long.SIZE - Long.numberOfLeadingZeros((put.size() - 1) / LEAST_SIZE);
        return HEX.toHexDigits(put.dueAt(), DUE_DIGITS)
                + HEX.toHexDigits(delayedCount++, COUNT_DIGITS)
                + HEX.toHexDigits(doublings, 1);
    }

    /** An id that a user gave, as it is stored. Null if no item can have it. */
    static @Nullable String asStored(String id) {
        String stored = requireNonNull(id, "id").strip().toLowerCase(Locale.ROOT);
        return ID.matcher(stored).matches() ? stored : null;
    }

    /** When the item was first due, if it was put with a delay. For another id, a time at which it will not be found. */
    public static long dueAt(String id) {
        return HexFormat.fromHexDigitsToLong(id, 0, DUE_DIGITS);
    }

    /** A delayed item's count, which rises by one from each of its outbox's to the next. */
    public static long count(String id) {
        return HexFormat.fromHexDigitsToLong(id, DUE_DIGITS, DUE_DIGITS + COUNT_DIGITS);
    }

    /** A size that a delayed item's first record, with the engine's header, does not pass. */
    public static int sizeBound(String id) {
        return LEAST_SIZE << HexFormat.fromHexDigit(id.charAt(id.length() - 1));
    }
}
