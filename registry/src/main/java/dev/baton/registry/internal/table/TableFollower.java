package dev.baton.registry.internal.table;

import dev.baton.session.BatonException;
import dev.baton.session.Subscription;
import dev.baton.session.internal.client.Core;
import dev.baton.session.internal.client.Session;
import dev.baton.session.internal.runtime.Backoff;
import dev.baton.session.internal.runtime.Retry;
import dev.baton.session.internal.runtime.Scope;
import dev.baton.session.internal.wire.Paths;
import dev.baton.session.internal.wire.WatchKind;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.zookeeper.WatchedEvent;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a table up to date across connections and sessions. It listens to the watches, whose events say only which node to
 * read, and leaves the reading to a {@link NodeFetcher}.
 *
 * <p>It is cut off (no fetcher), fetching, or closed. Events may have been missed after a reconnect, a lost reply or
 * a refusal, so each of those starts a new fetcher, and the table counts as stale until that one has caught up. On
 * the loop.
 */
final class TableFollower implements Core.Observer, NodeFetcher.Listener {
    private static final long LONGEST_DELAY = TimeUnit.SECONDS.toNanos(1);

    private final Core core;
    private final WatchedServices watched;
    private final LiveRouteTable table;
    private final KnownNodes knownNodes;
    private final Retry retry;
    private final PendingReads pending = new PendingReads();
    final CompletableFuture<Void> loaded = new CompletableFuture<>();
    private final Scope watches = new Scope();
    private Subscription observation = () -> {};
    /** Null while cut off. */
    private @Nullable NodeFetcher fetcher;

    private boolean closed;

    TableFollower(Core core, WatchedServices watched, LiveRouteTable table, KnownNodes knownNodes) {
        this.core = core;
        this.watched = watched;
        this.table = table;
        this.knownNodes = knownNodes;
        this.retry = core.newRetry(Backoff.REPAIR);
    }

    void start() {
        observation = core.observe(this);
        if (!core.isOpen()) {
            close(core.whyNotOpen());
        } else if (core.session().isConnected()) {
            connected(core.session());
        }
    }

    void close(BatonException why) {
        if (!closed) {
            closed = true;
            endFetcher();
            observation.close();
            watches.reset();
            knownNodes.vanished.close();
            table.closed();
            loaded.completeExceptionally(why);
        }
    }

    @Override
    public void connected(Session session) {
        if (watches.isEmpty()) {
            watched.roots().forEach(root -> watches.hold(session.watch(root, WatchKind.TREE, this::nodeChanged)));
        }
        startOver();
    }

    @Override
    public void disconnected(Session session) {
        endFetcher();
    }

    @Override
    public void ended(Session session) {
        watches.reset();
        if (core.isOpen()) {
            endFetcher();
        } else {
            close(core.whyNotOpen());
        }
    }

    @Override
    public void ensembleReset() {
        knownNodes.forgetRevisions();
        if (loaded.isDone()) {
            table.restartLog();
        }
        startOver();
    }

    @Override
    public void caughtUp() {
        retry.succeeded();
        if (!loaded.isDone()) {
            table.restartLog();
        }
        table.caughtUp();
        loaded.complete(null);
    }

    @Override
    public void replyLost() {
        startOver();
    }

    @Override
    public void refused(BatonException error) {
        if (!loaded.isDone()) {
            close(error);
            return;
        }
        if (retry.failures() == 0) {
            core.log(TableFollower.class)
                    .warn("{}; the route table keeps its routes and tries again", error.getMessage());
        }
        newFetcher().startAfter(retry.nextDelay());
    }

    private void nodeChanged(WatchedEvent event) {
        String path = event.getPath();
        if (watched.isFolder(path)) {
            pending.changedFolders.add(path);
        } else if (watched.isFolder(Paths.parent(path))) {
            knownNodes.heard(event);
            pending.announced.add(path);
            pending.changedFolders.add(Paths.parent(path));
        }
        if (fetcher != null) {
            fetcher.sendDueReads();
        }
    }

    /** Only the first load starts at once, since after a blip every reader is here at the same time. */
    private void startOver() {
        if (!core.session().isConnected()) {
            endFetcher();
        } else if (fetcher == null && !loaded.isDone()) {
            newFetcher().start();
        } else {
            newFetcher().startAfter(core.random().nextLong(LONGEST_DELAY));
        }
    }

    private NodeFetcher newFetcher() {
        endFetcher();
        fetcher = new NodeFetcher(core, watched, pending, knownNodes, this, loaded.isDone());
        return fetcher;
    }

    private void endFetcher() {
        if (fetcher != null) {
            fetcher.end();
            fetcher = null;
        }
        pending.backlog.addAll(pending.announced);
        pending.announced.clear();
        table.fellBehind();
    }
}
