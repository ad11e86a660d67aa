package dev.baton.session.internal.recipe;

import dev.baton.session.BatonException;
import dev.baton.session.Subscription;
import dev.baton.session.internal.client.Core;
import dev.baton.session.internal.client.Session;
import dev.baton.session.internal.runtime.Backoff;
import dev.baton.session.internal.runtime.Retry;
import dev.baton.session.internal.runtime.Scope;
import dev.baton.session.internal.wire.Request;
import dev.baton.session.internal.wire.WatchKind;
import java.util.function.Consumer;
import org.apache.zookeeper.Watcher.Event.EventType;
import org.jspecify.annotations.Nullable;

/**
 * Keeps one node's data in view, from one session to the next, and writes nothing. It reads the node after each event
 * and each reconnect, and after a refusal until the read works. A watch stands whenever the last report is current, so
 * no lasting change goes unreported; a state that is over before it can be read may be.
 */
public final class FollowedNode implements Core.Observer, Subscription {
    /** Called on the loop. */
    public interface Listener {
        /** The node as it is now, or null if there is none. May repeat. A {@link BatonException} goes to {@link #failed}. */
        void seen(Request.@Nullable Node node);

        /** The read is tried again. {@code first} is true once for each run of failures. */
        void failed(BatonException cause, boolean first);

        /** The connection is down or the session has ended, so the last report may be out of date. */
        default void outOfTouch() {}
    }

    private final Core core;
    private final String path;
    private final Listener listener;
    private final Scope scope = new Scope();
    private final Retry retry;
    private Subscription sessionEvents = () -> {};

    public FollowedNode(Core core, String path, Listener listener) {
        this.core = core;
        this.path = path;
        this.listener = listener;
        this.retry = core.newRetry(Backoff.REPAIR);
    }

    public void start() {
        sessionEvents = core.observe(this);
        if (core.session().isConnected()) {
            connected(core.session());
        }
    }

    @Override
    public void connected(Session session) {
        scope.reset();
        // This server may lag behind the one that has told others of a change.
        session.read(scope, new Request.Sync("/"), cause -> failed(session, cause), synced -> read(session));
    }

    @Override
    public void disconnected(Session session) {
        scope.reset();
        listener.outOfTouch();
    }

    @Override
    public void ended(Session session) {
        disconnected(session);
    }

    private void read(Session session) {
        scope.reset();
        Consumer<Session> readAgain = scope.untilReset(this::read);
        scope.hold(session.watch(path, WatchKind.DATA, event -> {
            if (event.getType() == EventType.NodeDeleted) {
                listener.seen(null);
            }
            readAgain.accept(session);
        }));
        Consumer<Session> awaitCreation = scope.untilReset(same ->
                // Only this kind of read can watch a node that is missing.
                session.read(scope, new Request.Exists(path, true), cause -> failed(session, cause), made -> {
                    if (made != null) {
                        read(session);
                    }
                }));
        session.read(scope, new Request.GetData(path, true), cause -> failed(session, cause), node -> {
            listener.seen(node);
            retry.succeeded();
            if (node == null) {
                awaitCreation.accept(session);
            }
        });
    }

    private void failed(Session session, BatonException cause) {
        retry.later(() -> read(session));
        scope.hold(retry);
        listener.failed(cause, retry.failures() == 1);
    }

    /** On the loop, and also from inside the listener. */
    @Override
    public void close() {
        scope.reset();
        sessionEvents.close();
    }
}
