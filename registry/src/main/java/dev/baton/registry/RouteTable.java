package dev.baton.registry;

import dev.baton.session.ClosedException;
import dev.baton.session.Subscription;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/**
 * The registry's routes in memory, kept up in the background. It never moves backwards, and while cut off from
 * ZooKeeper it keeps what it has and says how stale that is. Once closed it still answers, but no longer changes.
 *
 * <p>Thread-safe. Listeners and stages of futures run on the callback executor. Not for users to implement.
 */
public interface RouteTable extends Routes, AutoCloseable {
    /** Zero while the table follows the registry; otherwise the time since it noticed that it no longer does. */
    Duration staleness();

    /** As {@link #staleness()}, or the time that this service's vanished endpoints have been kept, if that is longer. */
    Duration staleness(String serviceId);

    /**
     * Reports each present route as created, and then every change, in order and one at a time. A slow listener holds
     * up nobody else. Once 256 events wait for it, those of each service are merged into one.
     */
    Subscription addListener(Consumer<RouteEvent> listener);

    /** A selector that follows this table. Keep it: it holds the turn and the reported failures. */
    EndpointSelector selector(String serviceId, Balancing balancing);

    /** Every instance, and the cursor to go on from. */
    RouteDelta snapshot();

    /** What changed after the cursor; or a full snapshot if it is too old, from another table or any other text. */
    RouteDelta changesSince(String cursor);

    /**
     * As {@link #changesSince}, once the table has moved past the cursor. For long polling: cancel or complete the future
     * to stop waiting. It fails with a {@link ClosedException} when the table closes, and at once with a {@link
     * dev.baton.session.LimitExceededException} while the session has too many unfinished calls.
     */
    CompletableFuture<RouteDelta> nextChangesSince(String cursor);

    /** Stops following the registry. Never waits, and is safe to repeat. */
    @Override
    void close();
}
