package dev.baton.queues.internal;

import dev.baton.session.IncompatibleException;
import dev.baton.session.InvalidInputException;
import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What one builder was told.
 *
 * @param path the queue's path or name, for messages and meters
 * @param chosen those of the stored settings that were set
 */
public record QueueOptions(
        String path, Map<SettingKey, Long> chosen, @Nullable Duration handlingLimit, boolean mustExist) {
    /** The settings for a queue that does not exist yet, if it may be created. */
    public Settings forNewQueue() {
        if (mustExist) {
            throw new InvalidInputException("There is no work queue at " + path);
        }
        return new Settings(chosen);
    }

    /** The settings in a queue's record, if they agree with those that were chosen. */
    public Settings adopt(byte[] record) {
        Settings stored = Settings.parse(path, record);
        for (SettingKey setting : SettingKey.values()) {
            Long wanted = chosen.get(setting);
            if (wanted != null && wanted != stored.get(setting)) {
                throw new IncompatibleException("The queue at " + path + " was created with " + setting.label + "="
                        + stored.get(setting) + ", and this client asks for " + wanted
                        + "; leave the option unset to use the stored value");
            }
        }
        return stored;
    }
}
