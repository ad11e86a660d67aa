package dev.baton.election.internal;

import dev.baton.session.internal.client.Session;
import dev.baton.session.internal.runtime.Scope;
import dev.baton.session.internal.wire.Request;
import dev.baton.session.internal.wire.WatchKind;
import java.util.concurrent.TimeUnit;

/**
 * Warns, once, of Curator's latches on the election's own path: they choose a leader of their own beside the master. Each
 * candidate looks when it first stands, and a master keeps watching for latches that come later.
 */
final class LatchWarning {
    /** Keeps the watch out of the hand-over, and out of brief terms. */
    private static final long WATCH_DELAY = TimeUnit.SECONDS.toNanos(3);

    private final String path;
    private final Scope firstLook = new Scope();
    private boolean needless;

    LatchWarning(ElectionBuilder.Settings settings) {
        path = settings.nodes().path();
        needless = path.equals(settings.latch());
    }

    void lookOnce(Session session) {
        if (firstLook.isEmpty()) {
            look(session, firstLook, false);
        }
    }

    void watch(Session session, Scope whileLeading) {
        whileLeading.hold(session.core().loop().schedule(WATCH_DELAY, () -> {
            whileLeading.hold(session.watch(path, WatchKind.CHILDREN, event -> look(session, whileLeading, true)));
            look(session, whileLeading, true);
        }));
    }

    private void look(Session session, Scope scope, boolean watch) {
        if (needless) {
            return;
        }
        // A candidate need not have the right to list the path.
        session.read(scope, new Request.GetChildren(path, watch), denied -> needless = true, children -> {
            if (!needless && children != null && children.names().stream().anyMatch(LatchNode::isLatch)) {
                needless = true;
                session.core()
                        .log(LatchWarning.class)
                        .warn(
                                "Curator's LeaderLatch also uses {}, so there can be two leaders."
                                        + " Give every candidate besideLeaderLatch(path) until the last latch is gone",
                                path);
            }
        });
    }
}
