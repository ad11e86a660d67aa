package dev.baton.queues.internal;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.baton.queues.SettingsUpdate;
import dev.baton.session.InvalidInputException;
import dev.baton.session.internal.runtime.Text;
import java.time.Duration;
import java.util.Collections;
import java.util.EnumMap;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Those of a queue's settings that a builder or an update sets. Each value has been checked. Immutable. */
public record SettingValues(Map<SettingKey, Long> map) {
    public static final SettingValues NONE = new SettingValues(Map.of());

    private static volatile @Nullable Function<SettingsUpdate, SettingValues> updateReader;

    /** Lets {@link SettingsUpdate} keep its values out of the API. */
    public static void readUpdatesWith(Function<SettingsUpdate, SettingValues> reader) {
        updateReader = reader;
    }

    static SettingValues of(SettingsUpdate update) {
        return requireNonNull(updateReader).apply(update);
    }

    public SettingValues with(SettingKey setting, long value) {
        return set(setting, setting.checked(value));
    }

    public SettingValues with(SettingKey setting, Duration value) {
        return with(setting, MILLISECONDS.convert(value));
    }

    public SettingValues withDefault(SettingKey setting) {
        return set(setting, setting.fallback);
    }

    public SettingValues withBackoff(Duration first, Duration longest) {
        if (first.compareTo(longest) > 0) {
            throw new InvalidInputException(
                    "The first backoff, " + Text.of(first) + ", is longer than the longest, " + Text.of(longest));
        }
        return with(SettingKey.LONGEST_BACKOFF, longest).with(SettingKey.FIRST_BACKOFF, first);
    }

    private SettingValues set(SettingKey setting, long value) {
        Map<SettingKey, Long> more = new EnumMap<>(SettingKey.class);
        more.putAll(map);
        more.put(setting, value);
        return new SettingValues(Collections.unmodifiableMap(more));
    }

    @Override
    public String toString() {
        return map.entrySet().stream()
                .map(entry -> entry.getKey().label + "=" + entry.getValue())
                .collect(Collectors.joining(", "));
    }
}
