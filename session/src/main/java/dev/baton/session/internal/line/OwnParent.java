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
    private int nextSequence;

    OwnParent(String path, long czxid, @Nullable OwnParent above) {
        this.path = path;
        this.czxid = czxid;
        this.above = above;
        if (above != null) {
            above.countChild();
        }
    }

    /** For a child without a number of its own, which uses one up all the same. */
    void countChild() {
        ownChildren++;
    }

    void countChild(int sequence) {
        ownChildren++;
        nextSequence = Math.max(nextSequence, sequence + 1);
    }

    /** Whether the session's contenders got every number so far. */
    boolean hasOnlyOwnNumbers() {
        return nextSequence == ownChildren;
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
