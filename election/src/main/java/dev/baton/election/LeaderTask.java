package dev.baton.election;

import dev.baton.session.Grant;

/**
 * Work that runs for one term as master. Its thread is interrupted when the term ends; nothing else can stop it.
 *
 * <p>It runs on the callback executor, never twice at once for one candidate. For users to implement.
 */
@FunctionalInterface
public interface LeaderTask {
    /** Returning resigns the term. Throwing resigns it too, and the candidate backs off. */
    void run(Grant term) throws Exception;
}
