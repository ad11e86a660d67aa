package dev.baton.session.internal.line;

import dev.baton.session.internal.client.Session;
import dev.baton.session.internal.wire.Paths;
import org.jspecify.annotations.Nullable;

/**
 * What one session knows of a line's parent, and who is to remove it: the last keyed contender, {@link IdleParents} or
 * the server. No grant rests on any of this. A wrong guess costs a request, since a parent with children cannot be deleted.
 */
final class LineParent {
    private final Session session;
    private final String path;
    private @Nullable OwnParent own;
    private @Nullable OwnParent lastAncestorMade;
    private boolean keyed;
    private boolean kept;

    LineParent(Session session, String path) {
        this.session = session;
        this.path = path;
        this.own = IdleParents.of(session).takeBack(path);
    }

    void joinedBy(LinePath contender) {
        keyed |= contender.keyed();
        kept |= !contender.removesParent();
    }

    boolean isLikelyMissing() {
        return keyed && own == null && !StandingParents.of(session).contains(path);
    }

    void containerMade(String made, long czxid) {
        boolean inOwn = lastAncestorMade != null && lastAncestorMade.path.equals(Paths.parent(made));
        OwnParent container = new OwnParent(made, czxid, inOwn ? lastAncestorMade : null);
        if (made.equals(path)) {
            own = container;
            lastAncestorMade = null;
            if (keyed) {
                StandingParents.of(session).remove(path);
            }
        } else {
            lastAncestorMade = container;
        }
    }

    void contenderMade(int sequence) {
        if (own != null) {
            own.countChild(sequence);
        }
    }

    /** For a node that a contender makes beside its own. */
    void countOtherChild() {
        if (own != null) {
            own.countChild();
        }
    }

    void usedByOthers() {
        own = null;
        StandingParents.of(session).add(path);
    }

    /** Whether the last contender is to delete the parent with its node. If so, that is now its job. */
    boolean leaveToLastContender() {
        if (!keyed || kept || own == null || !own.hasOnlyOwnNumbers()) {
            return false;
        }
        own = null;
        return true;
    }

    void lineEmptied() {
        if (own == null) {
            return;
        }
        if (!kept) {
            IdleParents.of(session).add(own);
        } else if (keyed) {
            StandingParents.of(session).add(path);
        }
    }
}
