package dev.baton.spring;

import dev.baton.session.Grant;
import dev.baton.session.InvalidInputException;
import dev.baton.spring.internal.methods.Call;

/**
 * The term under which a {@link LeaderOnly} method was let in. It stays that term for the whole call, even once it has
 * ended, so old work never borrows a newer token.
 *
 * <p>It belongs to the calling thread. Pass the {@link Grant} itself to other threads.
 */
public final class CurrentTerm {
    private CurrentTerm() {}

    /**
     * The term of the innermost {@link LeaderOnly} call on this thread.
     *
     * @throws InvalidInputException if there is no such call
     */
    public static Grant get() {
        return Call.innermostGrant(true)
                .orElseThrow(
                        () -> new InvalidInputException(
                                "This thread has no term: it is not in a @LeaderOnly"
                                        + " method, or the method was called on the bare object instead of the bean that Spring injects"));
    }
}
