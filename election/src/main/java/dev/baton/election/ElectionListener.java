package dev.baton.election;

import dev.baton.session.BatonException;
import dev.baton.session.EndReason;
import dev.baton.session.Grant;

/**
 * Hears of one candidate's terms. {@link #elected} and {@link #revoked} strictly alternate, and each {@code elected} is
 * followed by a {@code revoked}. A call can come late, so work that must not overlap checks its {@link Grant}.
 *
 * <p>Calls come one at a time on the callback executor. For users to implement.
 */
public interface ElectionListener {
    /** A term has begun. Start the work and return. If this throws, the candidate resigns and backs off. */
    void elected(Grant term) throws Exception;

    /**
     * The term has ended. Stop the work, then return: the candidate does not stand again before that, and after a
     * resignation or a close no successor starts before that, up to the step-down timeout.
     */
    void revoked(EndReason reason) throws Exception;

    /** The candidate cannot stand, for a reason that only an operator can mend. Called once, not for each retry. */
    default void failed(BatonException cause) throws Exception {}
}
