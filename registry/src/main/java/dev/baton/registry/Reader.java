package dev.baton.registry;

import dev.baton.session.internal.runtime.Retry;
import dev.baton.session.BatonException;
import dev.baton.session.Subscription;
import dev.baton.session.internal.client.Core;
import dev.baton.session.internal.client.Session;
import dev.baton.session.internal.runtime.Backoff;
import dev.baton.session.internal.runtime.Scope;
import dev.baton.session.internal.wire.Paths;
import dev.baton.session.internal.wire.WatchKind;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.zookeeper.WatchedEvent;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a table attached to ZooKeeper across connections and sessions. An event only names a node to read, and events
 * are lost while cut off, so each connection, lost reply or refusal leads to a new {@link Pass}. On the loop.
 */
final class Reader implements Core.Observer, Pass.Listener {
    private static final Logger LOG = LoggerFactory.getLogger(Reader.class);
    private static final long LONGEST_DELAY = TimeUnit.SECONDS.toNanos(1);

    private final Core core;
    private final Watched watched;
    private final Table table;
    private final Mirror mirror;
private final Retry retry;
    private final Unread unread = new Unread();
    private final CompletableFuture<Void> loaded = new CompletableFuture<>();
    private final Scope watches = new Scope();
    private Subscription observation = () -> {};
    /** Null while cut off. */
    private @Nullable Pass pass;

    private boolean closed;
    

    Reader(Core core, Watched watched, Table table, Mirror mirror) {
        this.core = core;
        this.watched = watched;
        this.table = table;
        this.mirror = mirror;
this.retry = core.newRetry(Backoff.REPAIR);
    }

    CompletableFuture<Void> loaded() {
        return loaded;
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
            endPass();
            observation.close();
            watches.reset();
            mirror.close();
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
        endPass();
    }

    @Override
    public void ended(Session session) {
        watches.reset();
        if (core.isOpen()) {
            endPass();
        } else {
            close(core.whyNotOpen());
        }
    }

    @Override
    public void ensembleReset() {
        mirror.distrust();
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
            LOG.warn("{}; the route table keeps its routes and tries again", error.getMessage());
        }
        newPass().surveyAfter(retry.nextDelay());
    }

    private void nodeChanged(WatchedEvent event) {
        String path = event.getPath();
        if (watched.isFolder(path)) {
            unread.movedFolders.add(path);
        } else if (watched.isFolder(Paths.parent(path))) {
            mirror.heard(event);
            unread.announced.add(path);
            unread.movedFolders.add(Paths.parent(path));
        }
        if (pass != null) {
            pass.pump();
        }
    }

    /** Only the first load starts at once, since after a blip every reader is here at the same time. */
    private void startOver() {
        if (!core.session().isConnected()) {
            endPass();
        } else if (pass == null && !loaded.isDone()) {
            newPass().survey();
        } else {
            newPass().surveyAfter(core.random().nextLong(LONGEST_DELAY));
        }
    }

    private Pass newPass() {
        endPass();
        pass = new Pass(core, watched, unread, mirror, this, loaded.isDone());
        return pass;
    }

    private void endPass() {
        if (pass != null) {
            pass.end();
            pass = null;
        }
        unread.backlog.addAll(unread.announced);
        unread.announced.clear();
        table.fellBehind();
    }
}
