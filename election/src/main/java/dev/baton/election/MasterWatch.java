package dev.baton.election;

import static java.util.Objects.requireNonNull;

import dev.baton.session.BatonException;
import dev.baton.session.ClosedException;
import dev.baton.session.DeadlineExceededException;
import dev.baton.session.Subscription;
import dev.baton.session.internal.client.BlockingClient;
import dev.baton.session.internal.client.Core;
import dev.baton.session.internal.client.Session;
import dev.baton.session.internal.recipe.UserListener;
import dev.baton.session.internal.runtime.Backoff;
import dev.baton.session.internal.runtime.ChangeSignal;
import dev.baton.session.internal.runtime.Deadline;
import dev.baton.session.internal.runtime.Scope;
import dev.baton.session.internal.runtime.Subscribers;
import dev.baton.session.internal.wire.Request;
import dev.baton.session.internal.wire.WatchKind;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.zookeeper.Watcher.Event.EventType;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps a view of the master node, reading it again after each event and each reconnect. */
final class MasterWatch implements ElectionObserver, Core.Observer {
    private static final Logger LOG = LoggerFactory.getLogger(MasterWatch.class);

    private final Core core;
    private final Layout layout;
    private final Scope scope = new Scope();
    private final Subscribers<Consumer<MasterView>> listeners = new Subscribers<>();
    private final ChangeSignal changes = new ChangeSignal();
    private Subscription sessionEvents = () -> {};
    private int failures;
    private volatile MasterView view = MasterView.NOT_KNOWN;
    private volatile @Nullable BatonException failure;
    private volatile boolean closed;

    private MasterWatch(Core core, Layout layout) {
        this.core = core;
        this.layout = layout;
    }

    static ElectionObserver start(Core core, Layout layout) {
        core.checkOpen();
        MasterWatch watch = new MasterWatch(core, layout);
        core.loop().execute(() -> {
            watch.sessionEvents = core.observe(watch);
            if (core.session().isConnected()) {
                watch.connected(core.session());
            }
        });
        return watch;
    }

    @Override
    public void connected(Session session) {
        scope.reset();
        // This server may lag behind the one that told others of a new master.
        session.read(scope, new Request.Sync("/"), cause -> failed(session, cause), synced -> read(session));
    }

    @Override
    public void disconnected(Session session) {
        scope.reset();
        show(MasterView.NOT_KNOWN, null);
    }

    @Override
    public void ended(Session session) {
        disconnected(session);
    }

    private void read(Session session) {
        scope.reset();
        scope.hold(session.watch(layout.master(), WatchKind.DATA, event -> {
            if (event.getType() == EventType.NodeDeleted) {
                show(MasterView.NONE, null);
            }
            read(session);
        }));
        Consumer<BatonException> onError = cause -> failed(session, cause);
        session.read(scope, new Request.GetData(layout.master(), true), onError, node -> {
            show(node == null ? MasterView.NONE : viewOf(node), null);
            failures = 0;
            if (node == null) {
                // Only this kind of read can watch a node that is missing.
                session.read(scope, new Request.Exists(layout.master(), true), onError, made -> {
                    if (made != null) {
                        read(session);
                    }
                });
            }
        });
    }

    private MasterView viewOf(Request.Node node) {
        layout.checkEphemeral(node);
        return MasterView.of(Nomination.parse(layout.master(), node.data()).asMaster(node.stat()));
    }

    private void failed(Session session, BatonException cause) {
        if (failures++ == 0) {
            LOG.error("Cannot observe the election at {}: {}", layout.path(), cause.getMessage());
        }
        show(MasterView.NOT_KNOWN, cause);
        scope.hold(core.loop().schedule(Backoff.REPAIR.nanosAfter(failures, core.random()), () -> read(session)));
    }

    private void show(MasterView next, @Nullable BatonException why) {
        failure = why;
        if (!next.equals(view)) {
            view = next;
            listeners.forEach(listener -> listener.accept(next));
        }
        changes.signal();
    }

    @Override
    public MasterView current() {
        return closed ? MasterView.NOT_KNOWN : view;
    }

    @Override
    public MasterView awaitKnown(Duration timeout) throws InterruptedException {
        Deadline deadline = Deadline.after(timeout);
        return changes.awaitAnswer(deadline, () -> {
                    checkOpen();
                    BatonException cause = failure;
                    if (cause != null) {
                        throw cause;
                    }
                    return Optional.of(view).filter(MasterView::isKnown);
                })
                .orElseThrow(() -> new DeadlineExceededException(
                        "ZooKeeper did not say who is master of " + layout.path() + " within " + deadline));
    }

    @Override
    public Subscription addListener(Consumer<MasterView> listener) {
        requireNonNull(listener, "listener");
        UserListener<MasterView> feed = new UserListener<>(core, next -> {
            if (!closed) {
                listener.accept(next);
            }
        });
        return feed.join(listeners, () -> List.of(view));
    }

    @Override
    public List<Candidate> candidates(Duration timeout) throws InterruptedException {
        checkOpen();
        return layout.listCandidates(new BlockingClient(core, Deadline.after(timeout)));
    }

    @Override
    public void close() {
        closed = true;
        changes.signal();
        core.loop().execute(() -> {
            scope.reset();
            sessionEvents.close();
        });
    }

    private void checkOpen() {
        if (closed) {
            throw new ClosedException("The observer of " + layout.path() + " is closed");
        }
        core.checkOpen();
    }
}
