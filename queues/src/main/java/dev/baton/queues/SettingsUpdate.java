package dev.baton.queues;

import dev.baton.queues.internal.SettingKey;
import dev.baton.queues.internal.SettingValues;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The settings that {@link QueueControl#updateSettings} is to change; the rest stay. Each method refuses a bad value at once,
 * as its namesake in {@link WorkQueue.Builder} does. Immutable, and equal to an update that says the same.
 */
public final class SettingsUpdate {
    /** Changes nothing. */
    public static final SettingsUpdate NONE = new SettingsUpdate(SettingValues.NONE);

    private final SettingValues values;

    private SettingsUpdate(SettingValues values) {
        this.values = values;
    }

    /** An item that has used more attempts than this still gets one. */
    public SettingsUpdate withMaxAttempts(int attempts) {
        return new SettingsUpdate(values.with(SettingKey.MAX_ATTEMPTS, attempts));
    }

    /** Waits that have begun keep their length. */
    public SettingsUpdate withBackoff(Duration first, Duration longest) {
        return new SettingsUpdate(values.withBackoff(first, longest));
    }

    /** Only for a queue that has a capacity. One that holds more than this keeps its items, and is full. */
    public SettingsUpdate withCapacity(int items) {
        return new SettingsUpdate(values.with(SettingKey.CAPACITY, items));
    }

    /** For the letters to come. Those that are there may keep the retention that they had. */
    public SettingsUpdate withDeadLetterRetention(Duration retention) {
        return new SettingsUpdate(values.with(SettingKey.RETENTION, retention));
    }

    /** Keeps the letters to come for ever. */
    public SettingsUpdate withoutDeadLetterRetention() {
        return new SettingsUpdate(values.withDefault(SettingKey.RETENTION));
    }

    static {
        SettingValues.readUpdatesWith(update -> update.values);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof SettingsUpdate that && values.equals(that.values);
    }

    @Override
    public int hashCode() {
        return values.hashCode();
    }

    @Override
    public String toString() {
        return "SettingsUpdate[" + values + "]";
    }
}
