package dev.baton.queues;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.baton.queues.internal.ItemFormat;
import dev.baton.session.InvalidInputException;
import dev.baton.session.internal.runtime.Text;
import java.time.Duration;
import java.util.Collections;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** What a put says beside its item. Immutable, and equal to options that say the same. */
public final class PutOptions {
    /** No key, delay, de-duplication id or header, and the lowest priority. */
    public static final PutOptions NONE = new PutOptions(null, Duration.ZERO, 0, null, Map.of());

    private static final int NAME_BYTES = 1024;
    private static final int HEADER_BYTES = 8 << 10;

    private final @Nullable String key;
    private final Duration delay;
    private final int priority;
    private final @Nullable String deduplicationId;
    private final Map<String, String> headers;

    private PutOptions(
            @Nullable String key,
            Duration delay,
            int priority,
            @Nullable String deduplicationId,
            Map<String, String> headers) {
        this.key = key;
        this.delay = delay;
        this.priority = priority;
        this.deduplicationId = deduplicationId;
        this.headers = headers;
    }

    /** Short for {@code NONE.withKey(key)}. */
    public static PutOptions ofKey(String key) {
        return NONE.withKey(key);
    }

    /** Short for {@code NONE.withDelay(delay)}. */
    public static PutOptions ofDelay(Duration delay) {
        return NONE.withDelay(delay);
    }

    /**
     * Items of one key are handled in order, one at a time. The queue must have partitions.
     *
     * @param key 1 to 1,024 bytes in UTF-8; if it has a {@code {hash tag}}, that alone picks the partition
     */
    public PutOptions withKey(String key) {
        return new PutOptions(checkedName("key", key), delay, priority, deduplicationId, headers);
    }

    /**
     * The item joins the back of the queue once this time has passed, by the clients' wall clocks.
     *
     * @param delay at most 366 days; a negative one counts as zero
     */
    public PutOptions withDelay(Duration delay) {
        return new PutOptions(key, checkedDelay(delay), priority, deduplicationId, headers);
    }

    /**
     * The item is handed out before every item of a lower level.
     *
     * @param level from 0, the default, to one less than the queue's {@link WorkQueue.Builder#priorities}
     */
    public PutOptions withPriority(int level) {
        if (level < 0 || level >= WorkQueue.MAX_PRIORITIES) {
            throw new InvalidInputException(
                    "A priority must be from 0 to " + (WorkQueue.MAX_PRIORITIES - 1) + ", not " + level);
        }
        return new PutOptions(key, delay, level, deduplicationId, headers);
    }

    /**
     * A later put with this id, inside the queue's {@link WorkQueue.Builder#deduplicationWindow}, stores nothing and returns
     * the first item's id. That also makes a put safe to repeat when its outcome is unknown.
     *
     * @param id 1 to 1,024 bytes in UTF-8, compared exactly
     */
    public PutOptions withDeduplicationId(String id) {
        return new PutOptions(key, delay, priority, checkedName("de-duplication id", id), headers);
    }

    /**
     * Adds a header, or replaces the one of that name. An item's headers may take 8 KiB in all.
     *
     * @param name 1 to 1,024 bytes in UTF-8, compared exactly
     */
    public PutOptions withHeader(String name, String value) {
        return withHeaders(Map.of(requireNonNull(name, "name"), requireNonNull(value, "value")));
    }

    /** As {@link #withHeader}, for each of them. */
    public PutOptions withHeaders(Map<String, String> more) {
        Map<String, String> all = new TreeMap<>(headers);
        more.forEach((name, value) -> {
            if (!UTF_8.newEncoder().canEncode(requireNonNull(value, "value"))) {
                throw new InvalidInputException(
                        "The value of the header " + Text.quote(name) + " is not valid Unicode");
            }
            all.put(checkedName("header name", name), value);
        });
        int bytes = ItemFormat.sizeOf(all);
        if (bytes > HEADER_BYTES) {
            throw new InvalidInputException("The headers take " + bytes + " bytes, and the limit is " + HEADER_BYTES);
        }
        return new PutOptions(key, delay, priority, deduplicationId, Collections.unmodifiableMap(all));
    }

    static Duration checkedDelay(Duration delay) {
        if (requireNonNull(delay, "delay").compareTo(Duration.ofDays(366)) > 0) {
            throw new InvalidInputException("A delay can be at most 366 days, not " + delay.toDays());
        }
        return delay.isNegative() ? Duration.ZERO : delay;
    }

    private static String checkedName(String what, String name) {
        byte[] stored = requireNonNull(name, what).getBytes(UTF_8);
        if (!name.equals(new String(stored, UTF_8))) {
            throw new InvalidInputException("The " + what + " " + Text.quote(name) + " is not valid Unicode");
        }
        if (stored.length == 0 || stored.length > NAME_BYTES) {
            throw new InvalidInputException("The " + what + " " + Text.quote(name) + " takes " + stored.length
                    + " bytes; it must take 1 to " + NAME_BYTES);
        }
        return name;
    }

    public Optional<String> key() {
        return Optional.ofNullable(key);
    }

    public Duration delay() {
        return delay;
    }

    public int priority() {
        return priority;
    }

    public Optional<String> deduplicationId() {
        return Optional.ofNullable(deduplicationId);
    }

    /** In the order of their names. */
    public Map<String, String> headers() {
        return headers;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof PutOptions that
                && Objects.equals(key, that.key)
                && delay.equals(that.delay)
                && priority == that.priority
                && Objects.equals(deduplicationId, that.deduplicationId)
                && headers.equals(that.headers);
    }

    @Override
    public int hashCode() {
        return Objects.hash(key, delay, priority, deduplicationId, headers);
    }

    /** Leaves out the headers' values, which may be secret. */
    @Override
    public String toString() {
        return "PutOptions[key=" + key + ", delay=" + delay + ", priority=" + priority + ", deduplicationId="
                + deduplicationId + ", headers=" + headers.keySet() + "]";
    }
}
