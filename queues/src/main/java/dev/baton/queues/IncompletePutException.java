package dev.baton.queues;

import dev.baton.session.BatonException;
import dev.baton.session.OutcomeUnknownException;

/**
 * Only the first items of a {@code putAll} are known to be stored. The cause says why. The rest are not stored, unless it
 * is an {@link OutcomeUnknownException}: then the next few may be, with no gap.
 */
public final class IncompletePutException extends BatonException {
    private static final long serialVersionUID = 1L;

    private final int stored;

    public IncompletePutException(int stored, int total, BatonException cause) {
        super("The first " + stored + " of " + total + " items are stored. " + cause.getMessage(), cause);
        this.stored = stored;
    }

    /** How many items, from the first, are stored. */
    public int stored() {
        return stored;
    }
}
