package dev.baton.session.internal.line;

import org.apache.zookeeper.data.Stat;
import org.jspecify.annotations.Nullable;

/** A container that this session made. It counts the session's own nodes in it, to tell whether others have been there. */
final class OwnParent {
    final String path;

    /** Its own parent, if that was made for it. */
    final @Nullable OwnParent above;

    private final long czxid;
    private int ownChildren;

    OwnParent(String path, long czxid, @Nullable OwnParent above) {
        this.path = path;
        this.czxid = czxid;
        this.above = above;
        if (above != null) {
            above.countChild();
        }
    }

    void countChild() {
        ownChildren++;
    }

    int children() {
        return ownChildren;
    }

    /** Whether the stat shows this very node, empty, and with no child ever made or deleted but the session's own. */
    boolean isUnusedByOthers(Stat stat) {
        return stat.getCzxid() == czxid
                && stat.getNumChildren() == 0
                && stat.getCversion() == 2 * ownChildren
                && stat.getVersion() == 0
                && stat.getAversion() == 0;
    }
}
