package dev.baton.session.internal.wire;

import static java.util.Objects.requireNonNull;

import dev.baton.session.internal.runtime.Futures;
import dev.baton.session.internal.runtime.RateLimitedLog;
import java.io.IOException;
import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.curator.framework.api.ACLProvider;
import org.apache.zookeeper.AddWatchMode;
import org.apache.zookeeper.AsyncCallback.VoidCallback;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.OpResult;
import org.apache.zookeeper.WatchedEvent;
import org.apache.zookeeper.Watcher;
import org.apache.zookeeper.Watcher.Event.EventType;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.data.Stat;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The {@link Wire} over a real handle. It adds and strips the chroot, and gives new nodes their ACL. */
public final class ZooKeeperWire implements Wire {
    private static final Logger LOG = LoggerFactory.getLogger(ZooKeeperWire.class);

    private final RateLimitedLog log = new RateLimitedLog(ZooKeeperWire.class, System::nanoTime);
    private final Handle handle;
    private final String chroot;
    private final ZooKeeperWrites writes;
    private final Map<WatchKind, Watcher> watchers = new EnumMap<>(WatchKind.class);
    private @Nullable Listener session;
    private boolean usable;

    public ZooKeeperWire(Handle handle, String chroot, ACLProvider acls) {
        this.handle = handle;
        this.chroot = chroot;
        this.writes = new ZooKeeperWrites(handle, chroot, acls);
        for (WatchKind kind : WatchKind.values()) {
            // One watcher of each kind, so that the client keeps one entry for a path however often it is armed.
            watchers.put(kind, (Handle.OwnWatcher) event -> nodeChanged(kind, event));
        }
    }

    /** Must be called before the first event is let through. */
    public void reportTo(Listener session) {
        this.session = session;
    }

    public void connectionChanged(WatchedEvent event) {
        if (event.getType() != EventType.None) {
            return;
        }
        Listener session = requireNonNull(this.session);
        switch (event.getState()) {
            case SyncConnected ->
                whenUsable(
                        () -> session.connected(handle.getSessionId(), Duration.ofMillis(handle.getSessionTimeout())));
            case Disconnected, ConnectedReadOnly -> session.disconnected();
            case Expired, Closed -> Futures.logFailure(session.ended());
            case AuthFailed -> {
                // The client sends this event too when it merely finds no SASL settings and carries on.
                if (handle.getState() == ZooKeeper.States.AUTH_FAILED) {
                    session.loginRefused();
                }
            }
            default -> {}
        }
    }

    /**
     * A new session counts as connected after one round trip, which shows that the login was accepted, and which makes the
     * chroot. Errors are left to the first recipe that meets them: a chroot may exist below nodes that we have no right to.
     */
    private void whenUsable(Runnable then) {
        if (usable) {
            then.run();
            return;
        }
        for (int end = 1; end <= chroot.length(); end++) {
            if (end == chroot.length() || chroot.charAt(end) == '/') {
                makeChroot(chroot.substring(0, end));
            }
        }
        handle.sync(
                "/",
                (rc, p, c) -> {
                    if (rc == Code.SESSIONCLOSEDREQUIRESASLAUTH.intValue()) {
                        requireNonNull(session).loginRefused();
                        return;
                    }
                    // After these failures another event follows.
                    if (rc != Code.CONNECTIONLOSS.intValue()
                            && rc != Code.NOTREADONLY.intValue()
                            && handle.getState().isAlive()) {
                        usable = true;
                        then.run();
                    }
                },
                null);
    }

    private void makeChroot(String part) {
        try {
            writes.createPersistent(part);
        } catch (Throwable e) {
            log.warn("The ACL provider threw for {}", part, e);
        }
    }

    private void nodeChanged(WatchKind kind, WatchedEvent event) {
        if (event.getType() != EventType.None) {
            String path = Paths.below(chroot, event.getPath());
            WatchedEvent belowChroot = new WatchedEvent(event.getType(), event.getState(), path, event.getZxid());
            requireNonNull(session).nodeChanged(kind, belowChroot);
        }
    }

    @Override
    @SuppressWarnings("unchecked") // Each request type fixes its T, which instanceof cannot show.
    public <T> void send(Request<T> request, Consumer<Result<T>> onResult) {
        Consumer<Result<?>> reply = result -> onResult.accept((Result<T>) result);
        try {
            dispatch(request, reply);
        } catch (Throwable e) {
            log.warn("ZooKeeper's client or the ACL provider refused a request on {}", request.path(), e);
            reply.accept(Result.failed(Code.BADARGUMENTS));
        }
    }

    private void dispatch(Request<?> request, Consumer<Result<?>> reply) {
        String path = Paths.rooted(chroot, request.path());
        if (request instanceof Request.Write write) {
            writes.send(write.ops(), reply);
        } else if (request instanceof Request.GetData read) {
            handle.getData(
                    path,
                    watcher(read.watch(), WatchKind.DATA),
                    (rc, p, c, data, stat) -> reply.accept(Result.of(rc, () -> node(data, stat))),
                    null);
        } else if (request instanceof Request.Exists read) {
            handle.exists(
                    path,
                    watcher(read.watch(), WatchKind.DATA),
                    (rc, p, c, stat) -> reply.accept(Result.of(rc, () -> stat)),
                    null);
        } else if (request instanceof Request.GetChildren read) {
            handle.getChildren(
                    path,
                    watcher(read.watch(), WatchKind.CHILDREN),
                    (rc, p, c, names, stat) -> reply.accept(Result.of(rc, () -> new Request.Children(names, stat))),
                    null);
        } else if (request instanceof Request.GetMany read) {
            readMany(read.paths(), reply);
        } else if (request instanceof Request.Sync) {
            handle.sync(path, done(reply), null);
        } else if (request instanceof Request.WatchTree) {
            handle.addWatch(
                    path,
                    requireNonNull(watchers.get(WatchKind.TREE)),
                    AddWatchMode.PERSISTENT_RECURSIVE,
                    done(reply),
                    null);
        } else if (request instanceof Request.Unwatch) {
            handle.unwatch(path, watchers.values(), done(reply));
        } else {
            throw new IllegalArgumentException("Unknown request " + request);
        }
    }

    private void readMany(List<String> paths, Consumer<Result<?>> reply) {
        List<org.apache.zookeeper.Op> reads = paths.stream()
                .map(path -> org.apache.zookeeper.Op.getData(Paths.rooted(chroot, path)))
                .toList();
        handle.multi(
                reads,
                (rc, p, c, results) -> reply.accept(
                        results == null
                                ? Result.failed(Code.get(rc))
                                : Result.ok(results.stream()
                                        .map(ZooKeeperWire::readResult)
                                        .toList())),
                null);
    }

    private static VoidCallback done(Consumer<Result<?>> reply) {
        return (rc, p, c) -> reply.accept(Result.of(rc, () -> true));
    }

    private static Result<Request.Node> readResult(OpResult result) {
        return result instanceof OpResult.GetDataResult read
                ? Result.ok(node(read.getData(), read.getStat()))
                : Result.failed(Code.get(((OpResult.ErrorResult) result).getErr()));
    }

    private static Request.Node node(byte @Nullable [] data, Stat stat) {
        return new Request.Node(data == null ? Op.NO_DATA : data, stat);
    }

    private @Nullable Watcher watcher(boolean wanted, WatchKind kind) {
        return wanted ? watchers.get(kind) : null;
    }

    @Override
    public void dropConnection() {
        try {
            handle.getTestable().closeSocket();
        } catch (IOException e) {
            LOG.debug("The socket was closed already", e);
        }
    }

    @Override
    public long lastZxid() {
        return handle.lastZxid();
    }
}
