package dev.baton.spring;

import dev.baton.session.Grant;
import dev.baton.session.InvalidInputException;
import java.util.Optional;

/**
 * The elections that {@link LeaderOnly} methods and {@code baton.election.names} name. The application stands in them
 * while its context runs. Any other name is an {@link InvalidInputException}.
 *
 * <p>Thread-safe, and it does no I/O. Not for users to implement.
 */
public interface Elections {
    /** This application's term, present only while it is valid. */
    Optional<Grant> leadership(String election);

    /** Ends the present term, if there is one, and lets the others go first. Running methods are interrupted. */
    void resign(String election);
}
