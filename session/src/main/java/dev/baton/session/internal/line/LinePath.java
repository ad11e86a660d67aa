package dev.baton.session.internal.line;

import dev.baton.session.internal.wire.Op;

/**
 * Where a line stands, and how a contender treats the node at that path: its parent.
 *
 * @param keyed whether the parent is likely to be missing, and so is made and removed together with the contender's node
 * @param removesParent whether a parent that this session made is removed, rather than left to the server
 * @param parentData what a new parent holds
 */
@SuppressWarnings("ArrayRecordComponent") // Data is passed on as it is, never compared.
public record LinePath(String path, boolean keyed, boolean removesParent, byte[] parentData) {
    /** A line whose parent is removed once it has been idle for a few seconds. */
    public static LinePath plain(String path) {
        return new LinePath(path, false, true, Op.NO_DATA);
    }

    public LinePath keepingParent() {
        return new LinePath(path, keyed, false, parentData);
    }
}
