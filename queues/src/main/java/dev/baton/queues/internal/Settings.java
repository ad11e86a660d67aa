package dev.baton.queues.internal;

import dev.baton.queues.QueueSettings;
import dev.baton.session.IncompatibleException;
import dev.baton.session.InvalidInputException;
import dev.baton.session.LimitExceededException;
import dev.baton.session.internal.recipe.StoredFormat;
import dev.baton.session.internal.runtime.Backoff;
import dev.baton.session.internal.runtime.Text;
import java.time.Duration;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A queue's stored settings, and their record: one {@code name=number} a line. Immutable. */
public final class Settings implements QueueSettings {
    /** The record that marks a queue's root. */
    public static final StoredFormat FORMAT = new StoredFormat("queue", 1);

    private final Map<SettingKey, Long> values;

    Settings(Map<SettingKey, Long> values) {
        this.values = Map.copyOf(values);
    }

    /** Reads a record, or throws {@link IncompatibleException}. */
    public static Settings parse(String path, byte[] data) {
        Map<SettingKey, Long> values = new EnumMap<>(SettingKey.class);
        for (String line : FORMAT.unwrapText(path, data).lines().toList()) {
            if (line.isBlank()) {
                continue;
            }
            String[] parts = line.strip().split("\\s*=\\s*", 2);
            SettingKey setting = Arrays.stream(SettingKey.values())
                    .filter(each -> each.label.equalsIgnoreCase(parts[0]))
                    .findAny()
                    .orElseThrow(() -> unreadable(path, line));
            long value = parts.length == 2 && parts[1].matches("\\d{1,18}") ? Long.parseLong(parts[1]) : -1;
            if (!(setting.allows(value) || value == setting.fallback) || values.put(setting, value) != null) {
                throw unreadable(path, line);
            }
        }
        return new Settings(values);
    }

    private static IncompatibleException unreadable(String path, String line) {
        return new IncompatibleException("The queue at " + path + " has an unusable setting: " + Text.quote(line));
    }

    public byte[] toRecord() {
        return FORMAT.wrap(describe("\n") + "\n");
    }

    /** These settings after an update. Throws {@link InvalidInputException} if a running queue cannot change so. */
    public Settings updated(String path, SettingValues update) {
        Map<SettingKey, Long> all = new HashMap<>(values);
        update.map().forEach((setting, value) -> {
            if (!setting.canChange(get(setting), value)) {
                throw new InvalidInputException(
                        "The queue at " + path + " was created with no " + setting.label + ", and cannot be given one");
            }
            all.put(setting, value);
        });
        return new Settings(all);
    }

    /** Why a queue with these settings cannot take the put, or null if it can. */
    public @Nullable InvalidInputException refusalOf(String path, Put put) {
        Item item = put.item();
        String why;
        if (item.key() != null && !isOrdered()) {
            why = "a key, which needs a queue with partitions";
        } else if (item.priority() >= priorities()) {
            why = "priority " + item.priority() + ", which needs a queue with priorities(" + (item.priority() + 1)
                    + ") or more";
        } else if (put.deduplicationId() != null && deduplicationWindow().isEmpty()) {
            why = "a de-duplication id, which needs a queue with a deduplicationWindow";
        } else {
            return null;
        }
        return new InvalidInputException("An item for " + path + " has " + why);
    }

    /** For a put with a new de-duplication id, when the queue remembers as many as it may. */
    public LimitExceededException tooManyIds(String path) {
        return new LimitExceededException(
                "The queue at " + path + " has reached its deduplicationLimit of " + deduplicationLimit()
                        + " ids; a put with a new one must wait until the window of an old one has passed");
    }

    long get(SettingKey setting) {
        return values.getOrDefault(setting, setting.fallback);
    }

    public boolean isOrdered() {
        return get(SettingKey.PARTITIONS) > 0;
    }

    /** A queue that is not ordered is stored as one partition for each level of priority. */
    public int storedPartitions() {
        return partitions().orElse(priorities());
    }

    Backoff backoff() {
        return new Backoff(firstBackoff(), longestBackoff());
    }

    @Override
    public OptionalInt partitions() {
        return unlessZero(SettingKey.PARTITIONS);
    }

    @Override
    public OptionalInt capacity() {
        return unlessZero(SettingKey.CAPACITY);
    }

    @Override
    public int maxAttempts() {
        return (int) get(SettingKey.MAX_ATTEMPTS);
    }

    @Override
    public Duration firstBackoff() {
        return Duration.ofMillis(get(SettingKey.FIRST_BACKOFF));
    }

    @Override
    public Duration longestBackoff() {
        return Duration.ofMillis(get(SettingKey.LONGEST_BACKOFF));
    }

    @Override
    public Optional<Duration> deadLetterRetention() {
        return durationUnlessZero(SettingKey.RETENTION);
    }

    @Override
    public int priorities() {
        return (int) get(SettingKey.PRIORITIES);
    }

    @Override
    public Optional<Duration> deduplicationWindow() {
        return durationUnlessZero(SettingKey.DEDUPLICATION_WINDOW);
    }

    @Override
    public int deduplicationLimit() {
        return (int) get(SettingKey.DEDUPLICATION_LIMIT);
    }

    private Optional<Duration> durationUnlessZero(SettingKey setting) {
        return get(setting) == 0 ? Optional.empty() : Optional.of(Duration.ofMillis(get(setting)));
    }

    private OptionalInt unlessZero(SettingKey setting) {
        return get(setting) == 0 ? OptionalInt.empty() : OptionalInt.of((int) get(setting));
    }

    private String describe(String separator) {
        return Arrays.stream(SettingKey.values())
                .filter(setting -> setting.isAlwaysStored() || get(setting) != setting.fallback)
                .map(setting -> setting.label + "=" + get(setting))
                .collect(Collectors.joining(separator));
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Settings that && toString().equals(that.toString());
    }

    @Override
    public int hashCode() {
        return toString().hashCode();
    }

    @Override
    public String toString() {
        return describe(", ");
    }
}
