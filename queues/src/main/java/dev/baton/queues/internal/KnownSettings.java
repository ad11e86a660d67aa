package dev.baton.queues.internal;

import dev.baton.session.IncompatibleException;
import dev.baton.session.InvalidInputException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The stored settings as one queue instance last saw them. The first that it sees must agree with its builder. From then on
 * it follows what {@code updateSettings} can change, and refuses any other difference, which means that the queue was
 * deleted and made again. Thread-safe.
 */
public final class KnownSettings {
    private static final Logger LOG = LoggerFactory.getLogger(KnownSettings.class);

    private final QueueOptions options;
    private volatile @Nullable Settings latest;

    public KnownSettings(QueueOptions options) {
        this.options = options;
    }

    /** Null until this instance has seen the queue. */
    public @Nullable Settings latest() {
        return latest;
    }

    /** The settings to create the queue with, if it may be created: the latest, or else the builder's. */
    public Settings forNewQueue() {
        if (options.mustExist()) {
            throw new InvalidInputException("There is no work queue at " + options.path());
        }
        Settings known = latest;
        return known != null ? known : new Settings(options.chosen().map());
    }

    /** Takes the settings in a queue's record, or throws {@link IncompatibleException}. */
    public synchronized Settings adopt(byte[] record) {
        Settings stored = Settings.parse(options.path(), record);
        Settings known = latest;
        if (known == null) {
            options.chosen().map().forEach((setting, wanted) -> checkChosen(setting, wanted, stored.get(setting)));
        } else if (!known.equals(stored)) {
            for (SettingKey setting : SettingKey.values()) {
                if (!setting.canChange(known.get(setting), stored.get(setting))) {
                    throw refusal(
                            setting,
                            stored.get(setting),
                            "opened it with " + known.get(setting) + "; it has been deleted and made again since");
                }
            }
            LOG.info("The settings of the queue at {} are now {}", options.path(), stored);
        }
        latest = stored;
        return stored;
    }

    private void checkChosen(SettingKey setting, long wanted, long stored) {
        if (wanted == stored) {
            return;
        }
        boolean changeable = setting.canChange(stored, wanted);
        if (!changeable || !options.acceptsStored()) {
            throw refusal(
                    setting,
                    stored,
                    "asks for " + wanted + "; leave the option unset"
                            + (changeable ? ", or add acceptStoredSettings()," : "") + " to use the stored value");
        }
        LOG.info(
                "The queue at {} has {}={}, which this client uses in place of its own {}",
                options.path(),
                setting.label,
                stored,
                wanted);
    }

    private IncompatibleException refusal(SettingKey setting, long stored, String thisClient) {
        return new IncompatibleException("The queue at " + options.path() + " has " + setting.label + "=" + stored
                + ", and this client " + thisClient);
    }
}
