package dev.baton.session;

import dev.baton.session.internal.recipe.WriteList;

/**
 * ZooKeeper writes for {@link Grant#write}, applied in order and all or none. Together they may take up to 1,000,000
 * bytes.
 *
 * <p>Immutable: each method returns a longer list. Not for users to implement.
 */
public interface Writes {
    /** An empty list to add writes to. */
    static Writes transaction() {
        return WriteList.EMPTY;
    }

    /** Creates a persistent node with the session's ACL. Its parent must exist. */
    Writes create(String path, byte[] data);

    /** Replaces a node's data. */
    Writes setData(String path, byte[] data);

    /** Replaces a node's data if it is at the given version. */
    Writes setData(String path, byte[] data, int version);

    /** Deletes a node that has no children. */
    Writes delete(String path);

    /** Deletes a node that has no children if it is at the given version. */
    Writes delete(String path, int version);

    /** Requires that a node is at the given version, or with -1 only that it exists. */
    Writes check(String path, int version);
}
