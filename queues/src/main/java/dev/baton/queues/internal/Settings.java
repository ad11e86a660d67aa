package dev.baton.queues.internal;

import dev.baton.queues.QueueSettings;
import dev.baton.session.IncompatibleException;
import dev.baton.session.internal.recipe.StoredFormat;
import dev.baton.session.internal.runtime.Backoff;
import dev.baton.session.internal.runtime.Text;
import java.time.Duration;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.Collectors;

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

    long get(SettingKey setting) {
        return values.getOrDefault(setting, setting.fallback);
    }

    public boolean isOrdered() {
        return get(SettingKey.PARTITIONS) > 0;
    }

    /** A queue that is not ordered is stored as one partition. */
    public int storedPartitions() {
        return partitions().orElse(1);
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
        return Optional.of(Duration.ofMillis(get(SettingKey.RETENTION))).filter(retention -> !retention.isZero());
    }

    private OptionalInt unlessZero(SettingKey setting) {
        return get(setting) == 0 ? OptionalInt.empty() : OptionalInt.of((int) get(setting));
    }

    private String describe(String separator) {
        return Arrays.stream(SettingKey.values())
                .map(setting -> setting.label + "=" + get(setting))
                .collect(Collectors.joining(separator));
    }

    @Override
    public String toString() {
        return describe(", ");
    }
}
