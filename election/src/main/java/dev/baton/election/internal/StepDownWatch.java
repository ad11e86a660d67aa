package dev.baton.election.internal;

import dev.baton.session.internal.client.Session;
import dev.baton.session.internal.runtime.Scope;
import dev.baton.session.internal.wire.Request;
import dev.baton.session.internal.wire.WatchKind;
import java.util.OptionalInt;
import org.apache.zookeeper.WatchedEvent;
import org.apache.zookeeper.Watcher.Event.EventType;

/**
 * Lets a standby try for the master node right after a clean step-down, without reading the epoch first.
 *
 * <p>Only a clean step-down writes the epoch and deletes the master node in one transaction, so two such events with one
 * zxid prove it. If the epoch has been written again since, the try fails on its version.
 */
final class StepDownWatch {
    private int versionSeen;
    private long writtenAt = WatchedEvent.NO_ZXID;

    /** Watches until the scope is reset. An epoch that is missing, unreadable or foreign is left for a bid to find. */
    StepDownWatch(Scope scope, Session session, ElectionNodes nodes) {
        session.read(scope, new Request.GetData(nodes.epoch(), true), unusable -> {}, epoch -> {
            if (epoch != null && !nodes.isReleased(epoch)) {
                versionSeen = epoch.stat().getVersion();
                scope.hold(session.watch(nodes.epoch(), WatchKind.DATA, this::see));
            }
        });
    }

    private void see(WatchedEvent event) {
        if (event.getType() == EventType.NodeDataChanged) {
            writtenAt = event.getZxid();
        }
    }

    /** The version that the step-down left the epoch at, if this deletion of the master node was part of one. */
    OptionalInt releasedVersion(WatchedEvent deletion) {
        // Events have no zxid after a reconnect, or from a server older than 3.9.
        return writtenAt > 0 && deletion.getZxid() == writtenAt ? OptionalInt.of(versionSeen + 1) : OptionalInt.empty();
    }
}
