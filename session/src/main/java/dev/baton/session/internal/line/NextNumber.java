package dev.baton.session.internal.line;

import dev.baton.session.internal.client.Session;
import dev.baton.session.internal.recipe.OwnNode;
import org.jspecify.annotations.Nullable;

/**
 * Decides whether a contender whose number follows that of one on its own session stands directly behind it, which saves a
 * listing. The number shows that only if the parent was not deleted and made anew in between, since its numbers then start
 * again. Either of two things rules that out:
 *
 * <ul>
 *   <li>too few transactions lie between the two nodes for a new parent to have reached this number, at one for each;
 *   <li>the earlier node was watched before this create went out, and no request was lost since, so its deletion would be
 *       known by now.
 * </ul>
 */
final class NextNumber {
    /** From this number on, counting transactions is usually enough, and the watch is not worth its request. */
    private static final int HIGH = 256;

    private final Session session;
    private @Nullable ContenderName watched;
    private long lostRequests;

    NextNumber(Session session) {
        this.session = session;
    }

    /** Call it just before the create, with the session's latest contender. */
    void prepare(ContenderName latest, OwnNode latestNode) {
        if (latest.sequence() < HIGH && latestNode.isStanding()) {
            latestNode.watch();
            watched = latest;
            lostRequests = session.lostRequests();
        }
    }

    /**
     * For an earlier contender that is not known to be gone.
     *
     * @param zxidsApart the difference between the two nodes' creation zxids
     */
    boolean isDirectlyBehind(ContenderName earlier, ContenderName own, long zxidsApart) {
        boolean sameParent = (zxidsApart > 0 && zxidsApart <= own.sequence())
                || (earlier.equals(watched) && lostRequests == session.lostRequests());
        return sameParent && earlier.sequence() + 1 == own.sequence();
    }
}
