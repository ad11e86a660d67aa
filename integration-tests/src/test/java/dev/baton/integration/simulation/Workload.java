package dev.baton.integration.simulation;

import java.util.Optional;

/** The users of one recipe, on every client, with the checks of that recipe's promises. */
interface Workload {
    /** For each new process, at the start or in place of one that has gone. */
    void start(Client client);

    /** Does one thing that a careless operator might do to this recipe's nodes. */
    void editByHand();

    /** Something that must still happen now that the faults have stopped, if there is any. */
    Optional<String> owed();

    /** Closes whatever is still open. The sessions stay. */
    default void stop() {}

    /** Whether a node that is not ephemeral, and that no sweep removes, may outlast the users. */
    default boolean keeps(String path) {
        return false;
    }
}
