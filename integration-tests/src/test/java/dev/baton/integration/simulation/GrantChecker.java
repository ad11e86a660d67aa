package dev.baton.integration.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.session.EndReason;
import dev.baton.session.internal.wire.Paths;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Checks that a grant ends before the next begins, in arrival order, and before the server removes its node.
 *
 * <p>Asking a grant whether it is valid makes it notice a lapse, which could hide a bug. So a standing grant is asked only
 * when a yes would be a violation. A grant whose node or session an outsider removed is promised nothing but fencing.
 */
final class GrantChecker {
    /** How many ended grants are asked after every step whether they have come back. */
    private static final int RECENT = 3;

    private final World world;
    private final boolean onlyBlips;
    private final List<Tenure> standing = new ArrayList<>();
    private final List<Tenure> begun = new ArrayList<>();
    private final List<Tenure> recentlyEnded = new ArrayList<>();
    private final Map<String, Txn> removals = new HashMap<>();
    private final Map<String, Integer> limits = new HashMap<>();
    private final Map<String, Long> newestTokens = new HashMap<>();

    GrantChecker(World world, boolean onlyBlips) {
        this.world = world;
        this.onlyBlips = onlyBlips;
    }

    void setLimit(String semaphore, int permits) {
        limits.put(semaphore, permits);
    }

    long newestToken(String resource) {
        return newestTokens.getOrDefault(resource, 0L);
    }

    void committed(Txn txn) {
        for (Txn.Change change : txn.changes) {
            if (!change.deleted() && new String(change.node().data(), UTF_8).endsWith("(ended on request)")) {
                world.count("grants ended on request");
            }
            if (change.deleted() && change.node().owner() != 0) {
                removals.put(change.path(), txn);
                removals.put(
                        Tenure.nodeAt(Paths.parent(change.path()), change.node().czxid()), txn);
            }
        }
    }

    /** A user has been given the grant. One that has ended on its way proves nothing about order. */
    void begin(Tenure next) {
        if (!next.isValid()) {
            return;
        }
        world.count("grants");
        world.trace(() -> next + " begins");
        if (!isExcused(next)) {
            checkRoomFor(next);
            checkOrderOf(next);
        }
        newestTokens.merge(next.resource(), next.token(), Math::max);
        standing.add(next);
        begun.add(next);
    }

    private void checkRoomFor(Tenure next) {
        int permits = next.permits();
        for (Tenure other : standing) {
            if (!other.resource().equals(next.resource()) || isExcused(other)) {
                continue;
            }
            if (next.excludes(other) && other.isValid()) {
                world.violation("exclusion", next + " began while " + other + " was valid");
            }
            permits += other.permits() > 0 && other.isValid() ? other.permits() : 0;
        }
        if (permits > limits.getOrDefault(next.resource(), 0)) {
            world.violation("permits", next + " makes " + permits + " permits of " + limits.get(next.resource()));
        }
    }

    /** Tokens are creation zxids, so tokens that rise are grants in the order of arrival. */
    private void checkOrderOf(Tenure next) {
        for (Tenure earlier : begun) {
            if (earlier.token() >= next.token() && next.excludes(earlier) && !isExcused(earlier)) {
                world.violation("order", next + " began after " + earlier);
            }
        }
    }

    /** Its holder has been told that it is over. */
    void ended(Tenure tenure, EndReason reason) {
        world.trace(() -> tenure + " has ended: " + reason);
        if (reason != EndReason.RELEASED) {
            world.count("grants lost");
            if (onlyBlips) {
                world.violation("blip", tenure + " ended with " + reason);
            }
        }
        retire(tenure);
    }

    private void retire(Tenure tenure) {
        if (standing.remove(tenure)) {
            recentlyEnded.add(tenure);
            if (recentlyEnded.size() > RECENT) {
                recentlyEnded.remove(0);
            }
        }
    }

    void afterStep() {
        for (int i = standing.size() - 1; i >= 0; i--) {
            Tenure tenure = standing.get(i);
            Txn removal = removals.get(tenure.node());
            if (removal != null && removal.author != Txn.OUTSIDER) {
                if (tenure.isValid()) {
                    world.violation("lease", tenure + " is valid after " + removal);
                }
                retire(tenure);
            }
        }
        for (int i = 0; i < recentlyEnded.size(); i++) {
            if (recentlyEnded.get(i).isValid()) {
                world.violation("finality", recentlyEnded.get(i) + " is valid after its end");
            }
        }
    }

    boolean isExcused(Tenure tenure) {
        Txn removal = removals.get(tenure.node());
        return removal != null && removal.author == Txn.OUTSIDER;
    }
}
