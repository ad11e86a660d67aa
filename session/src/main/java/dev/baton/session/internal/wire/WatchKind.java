package dev.baton.session.internal.wire;

/** The kinds of watch. One path can have all three. */
public enum WatchKind {
    /** Armed for one event by a watching {@link Request.GetData} or {@link Request.Exists}. */
    DATA,
    /** Armed for one event by a watching {@link Request.GetChildren}. It also reports the node's own deletion. */
    CHILDREN,
    /** Armed for good by {@link Request.WatchTree}, but misses what happens while disconnected. */
    TREE
}
