package dev.baton.session.internal.line;

import dev.baton.session.internal.client.Session;
import dev.baton.session.internal.wire.Paths;
import org.jspecify.annotations.Nullable;

/**
 * What one session knows of a line's parent, and who is to remove it: the keyed contender that made it and was its only
 * child, {@link IdleParents}, or the server. No grant rests on any of this: a parent with children cannot be deleted.
 */
final class LineParent {
    private final Session session;
    private final String path;
    private @Nullable OwnParent own;
    private @Nullable OwnParent lastAncestorMade;
    private boolean kept;

    LineParent(Session session, String path) {
        this.session = session;
        this.path = path;
        this.own = IdleParents.of(session).takeBack(path);
    }

    /** Leaves it to the server. */
    void keep() {
        kept = true;
    }

    boolean isLikelyMissing() {
        return own == null && !StandingParents.of(session).contains(path);
    }

    void containerMade(String made, long czxid) {
        boolean inOwn = lastAncestorMade != null && lastAncestorMade.path.equals(Paths.parent(made));
        OwnParent container = new OwnParent(made, czxid, inOwn ? lastAncestorMade : null);
        if (made.equals(path)) {
            own = container;
            lastAncestorMade = null;
            StandingParents.of(session).remove(path);
        } else {
            lastAncestorMade = container;
        }
    }

    /** For each node that this session makes in it. */
    void countChild() {
        if (own != null) {
            own.countChild();
        }
    }

    void usedByOthers() {
        own = null;
        StandingParents.of(session).add(path);
    }

    /** Whether the contender that made it is to delete it. If so, nobody else will. */
    boolean leaveToItsMaker() {
        if (kept || own == null || own.children() > 1) {
            return false;
        }
        own = null;
        return true;
    }

    void lineEmptied() {
        if (own != null && kept) {
            StandingParents.of(session).add(path);
        } else if (own != null) {
            IdleParents.of(session).add(own);
        }
    }
}
