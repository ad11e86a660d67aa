package dev.baton.queues;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.baton.session.InvalidInputException;
import dev.baton.session.internal.runtime.Text;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The key and the delay of a put. Immutable. */
public final class PutOptions {
    /** No key and no delay. */
    public static final PutOptions NONE = new PutOptions(null, Duration.ZERO);

    private static final int KEY_BYTES = 1024;
    private static final Duration LONGEST_DELAY = Duration.ofDays(366);

    private final @Nullable String key;
    private final Duration delay;

    private PutOptions(@Nullable String key, Duration delay) {
        this.key = key;
        this.delay = delay;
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
        byte[] stored = requireNonNull(key, "key").getBytes(UTF_8);
        if (!key.equals(new String(stored, UTF_8))) {
            throw new InvalidInputException("The key " + Text.quote(key) + " is not valid Unicode");
        }
        int bytes = stored.length;
        if (bytes == 0 || bytes > KEY_BYTES) {
            throw new InvalidInputException(
                    "The key " + Text.quote(key) + " takes " + bytes + " bytes; it must take 1 to " + KEY_BYTES);
        }
        return new PutOptions(key, delay);
    }

    /**
     * The item joins the back of the queue once this time has passed, by the clients' wall clocks.
     *
     * @param delay at most 366 days; a negative one counts as zero
     */
    public PutOptions withDelay(Duration delay) {
        if (requireNonNull(delay, "delay").compareTo(LONGEST_DELAY) > 0) {
            throw new InvalidInputException("A delay can be at most 366 days, not " + delay.toDays());
        }
        return new PutOptions(key, delay.isNegative() ? Duration.ZERO : delay);
    }

    public Optional<String> key() {
        return Optional.ofNullable(key);
    }

    public Duration delay() {
        return delay;
    }
}
