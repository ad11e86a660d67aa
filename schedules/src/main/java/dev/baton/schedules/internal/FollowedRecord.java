package dev.baton.schedules.internal;

import dev.baton.session.BatonException;
import dev.baton.session.internal.client.Core;
import dev.baton.session.internal.recipe.FollowedNode;
import dev.baton.session.internal.wire.Request;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** One of a schedule's records, kept in view. On the loop. */
final class FollowedRecord<T> implements FollowedNode.Listener {
    private final String path;
    private final BiFunction<String, byte[], T> parser;
    private final ViewListener listener;
    private final FollowedNode node;
    private @Nullable Stored<T> stored;
    private boolean known;

    FollowedRecord(Core core, String path, BiFunction<String, byte[], T> parser, ViewListener listener) {
        this.path = path;
        this.parser = parser;
        this.listener = listener;
        this.node = new FollowedNode(core, path, this);
    }

    void start() {
        node.start();
    }

    void close() {
        node.close();
    }

    /** False until it has been read on this connection, and while it cannot be. */
    boolean isKnown() {
        return known;
    }

    /** As last read, or null if there was no such node. */
    @Nullable
    Stored<T> stored() {
        return stored;
    }

    @Override
    public void seen(Request.@Nullable Node found) {
        stored = Stored.of(path, found, parser);
        known = true;
        listener.changed();
    }

    @Override
    public void failed(BatonException cause, boolean first) {
        outOfTouch();
        listener.failed(cause);
    }

    @Override
    public void outOfTouch() {
        known = false;
        listener.changed();
    }
}
