package dev.baton.queues.internal.zk.store;

import dev.baton.queues.internal.Settings;
import dev.baton.session.internal.wire.Op;
import dev.baton.session.internal.wire.Request;
import java.util.Collections;
import java.util.List;
import org.apache.zookeeper.data.Stat;

/**
 * A queue's settings and whether it is paused, as read at one moment. Whatever changes either also writes the root, so
 * one watch hears of both, and one check in a transaction proves that both still hold.
 */
public record QueueState(Layout layout, Settings settings, boolean paused, Request.Node root) {
    /** Fails its transaction if this state is out of date. */
    public Op guard() {
        return Op.check(layout.root(), version());
    }

    public boolean isOutdatedBy(WriterNode.Refused refused) {
        return refused.isStale() && refused.op().path().equals(layout.root());
    }

    public int version() {
        return root.stat().getVersion();
    }

    /** False for a queue that was made at the same path after this one was deleted. */
    public boolean isSameQueue(QueueState other) {
        return other.root.stat().getCzxid() == root.stat().getCzxid();
    }

    /** Whether the root, as just read, shows that this state still holds. */
    public boolean isCurrent(Stat rootNow) {
        return rootNow.getMzxid() == root.stat().getMzxid();
    }

    /** The operations that give so many places back to the capacity, if there is one. */
    public List<Op> countFinished(int items) {
        return Collections.nCopies(settings.capacity().isPresent() ? items : 0, Layout.touch(layout.finished()));
    }
}
