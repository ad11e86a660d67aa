package dev.baton.session.internal.line;

import dev.baton.session.BatonException;
import dev.baton.session.Subscription;
import dev.baton.session.internal.client.Session;
import dev.baton.session.internal.wire.Request;
import dev.baton.session.internal.wire.WatchKind;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.WatchedEvent;
import org.apache.zookeeper.Watcher.Event.EventType;

/**
 * Watches the node of a blocker on another session until it is gone, and tells whether the watcher may hold at once.
 *
 * <p>A blocker that goes may have been a mere waiter, with others still ahead, so normally the line is listed again. To
 * save that listing, an exclusive holder that releases writes its node and deletes it in one transaction: it "passes the
 * baton". Nothing else does both, so a "changed" and a "deleted" event with one zxid prove that nobody was ahead of that
 * node. The write uses up the data watch, so a child watch is there to see the delete.
 */
final class BatonWatch implements Subscription {
    interface Listener {
        void blockerGone(boolean passedBaton);

        void fail(BatonException error);
    }

    private final Session session;
    private final Listener listener;
    private final Subscription changes;
    private final Subscription deletion;
    private long changedAt = WatchedEvent.NO_ZXID;
    private boolean closed;

    BatonWatch(Session session, String node, Listener listener) {
        this.session = session;
        this.listener = listener;
        changes = session.watch(node, WatchKind.DATA, this::see);
        deletion = session.watch(node, WatchKind.CHILDREN, this::see);
        arm(new Request.GetData(node, true));
        arm(new Request.GetChildren(node, true));
    }

    private void arm(Request<?> read) {
        session.retrying(read, result -> {
            if (closed || result.isOk() || session.hasEnded()) {
                return;
            }
            if (result.is(Code.NONODE)) {
                listener.blockerGone(false);
            } else {
                listener.fail(session.core().error(read, result));
            }
        });
    }

    private void see(WatchedEvent event) {
        if (event.getType() == EventType.NodeDataChanged) {
            changedAt = event.getZxid();
        } else {
            // Events have no zxid after a reconnect, or from a server older than 3.9.
            listener.blockerGone(
                    event.getType() == EventType.NodeDeleted && changedAt > 0 && event.getZxid() == changedAt);
        }
    }

    @Override
    public void close() {
        closed = true;
        changes.close();
        deletion.close();
    }
}
