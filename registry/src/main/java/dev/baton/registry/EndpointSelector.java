package dev.baton.registry;

import dev.baton.session.InvalidInputException;
import java.time.Duration;
import java.util.Optional;

/**
 * Picks one service's endpoints from a table. It skips those that are draining, have weight 0 or were lately reported as
 * failing, and gives an empty answer if that leaves none. A pick takes no lock and allocates nothing, except for the
 * first after a change.
 *
 * <p>Thread-safe. Not for users to implement.
 */
public interface EndpointSelector {
    /** The next endpoint. A consistent hash needs {@link #pick(String)}, and throws an {@link InvalidInputException}. */
    Optional<Endpoint> pick();

    /** The endpoint for a key, such as a customer's id. Only a consistent hash looks at the key. */
    Optional<Endpoint> pick(String key);

    /** Makes this selector skip the instance for 30 seconds, or until it registers anew. */
    void reportFailure(Endpoint endpoint);

    /** Makes this selector skip the instance for the given time from now. Zero takes an earlier report back. */
    void reportFailure(Endpoint endpoint, Duration skipFor);
}
