package dev.baton.registry;

import dev.baton.session.Subscription;
import java.util.function.Consumer;

/**
 * A service's settings in memory, kept up in the background. While cut off from ZooKeeper, or while the stored record is
 * unreadable, it keeps the last good ones. Writes that come close together may be seen as one.
 *
 * <p>Thread-safe. Not for users to implement.
 */
public interface SettingsWatch extends AutoCloseable {
    ServiceSettings current();

    /**
     * Reports the present settings and then each change, in order and one at a time, on the callback executor. A listener
     * that falls 256 changes behind skips to the latest.
     */
    Subscription addListener(Consumer<ServiceSettings> listener);

    /** Stops following the settings. Never waits, and is safe to repeat. */
    @Override
    void close();
}
