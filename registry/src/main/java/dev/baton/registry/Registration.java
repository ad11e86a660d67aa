package dev.baton.registry;

import dev.baton.session.ClosedException;
import dev.baton.session.OutcomeUnknownException;
import dev.baton.session.WriteConflictException;
import java.time.Duration;
import java.util.concurrent.CompletionStage;

/**
 * One instance in the registry. Until it is closed or superseded, it is put back after a session's expiry, a deletion
 * or an edit by hand. Between an expiry and the next session, an instance of the default lifetime is not registered.
 *
 * <p>A change that times out throws {@link OutcomeUnknownException} and stays wanted: it is written as soon as
 * ZooKeeper can be reached. After the end, a change throws {@link ClosedException} or, if superseded,
 * {@link WriteConflictException}.
 *
 * <p>Thread-safe. Not for users to implement.
 */
public interface Registration extends AutoCloseable {
    /** Where a registration stands, as far as this process knows. */
    enum State {
        REGISTERED,
        /** Its session or its node was lost, and it is being made again. */
        REPAIRING,
        /** A later provider has registered the same instance id. This one has stopped for good. */
        SUPERSEDED,
        /** It was closed, or its session manager was. */
        CLOSED
    }

    State state();

    /** The descriptor that this provider wants stored. */
    ServiceDescriptor descriptor();

    /** The endpoint that this provider wants stored. */
    Endpoint endpoint();

    /** False while its {@link HealthCheck} fails, when it is stored as draining whatever {@link #endpoint()} says. */
    boolean isHealthy();

    /** Replaces the endpoint, whose id must stay the same, and returns once that is stored. */
    void update(Endpoint endpoint, Duration timeout) throws InterruptedException;

    /** Replaces the descriptor, whose id must stay the same, and returns once that is stored. */
    void update(ServiceDescriptor descriptor, Duration timeout) throws InterruptedException;

    /** Marks the endpoint as draining, and returns once that is stored. Readers follow a moment later. */
    void drain(Duration timeout) throws InterruptedException;

    /** Completes with {@link State#SUPERSEDED} or {@link State#CLOSED}, on the callback executor. */
    CompletionStage<State> whenEnded();

    /** As {@link #close()}, but waits until the instance is gone. */
    void deregister(Duration timeout) throws InterruptedException;

    /** Removes the instance in the background, whatever its lifetime. Never waits, and is safe to repeat. */
    @Override
    void close();
}
