package dev.baton.session.internal.wire;

import java.io.IOException;
import java.util.BitSet;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import org.apache.zookeeper.AddWatchMode;
import org.apache.zookeeper.AsyncCallback.Children2Callback;
import org.apache.zookeeper.AsyncCallback.ChildrenCallback;
import org.apache.zookeeper.AsyncCallback.DataCallback;
import org.apache.zookeeper.AsyncCallback.StatCallback;
import org.apache.zookeeper.AsyncCallback.VoidCallback;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.Watcher;
import org.apache.zookeeper.Watcher.WatcherType;
import org.apache.zookeeper.admin.ZooKeeperAdmin;
import org.apache.zookeeper.client.ZKClientConfig;
import org.apache.zookeeper.data.Stat;
import org.jspecify.annotations.Nullable;

/**
 * A ZooKeeper handle that ends its grants before it lets the server delete their nodes, whoever closes it. It also knows
 * which watched paths Baton shares with the handle's other users.
 */
public final class Handle extends ZooKeeperAdmin {
    private static final int PATH_HASHES = 1 << 20;

    /** Marks the watchers that are Baton's. */
    interface OwnWatcher extends Watcher {}

    /**
     * The hashes of the paths that others have ever watched, which unlike the paths take bounded memory. Guarded by itself,
     * so that another user's watch is either noted before a removal or sent behind it.
     */
    private final BitSet watchedByOthers = new BitSet();

    private volatile Runnable beforeClose = () -> {};

    public Handle(String hosts, int timeout, Watcher watcher, boolean readOnly, ZKClientConfig config)
            throws IOException {
        super(hosts, timeout, watcher, readOnly, config);
    }

    public void beforeClose(Runnable action) {
        beforeClose = action;
    }

    long lastZxid() {
        return cnxn.getLastZxid();
    }

    /**
     * Only removeAllWatches reaches the server's watch, but it silences the handle's other users too. So on a path that
     * they may watch, Baton's watchers leave the client alone, and the server's watch stays until it fires or a reconnect.
     */
    void unwatch(String path, Collection<Watcher> own, VoidCallback done) {
        synchronized (watchedByOthers) {
            if (!watchedByOthers.get(hashOf(path))) {
                removeAllWatches(path, WatcherType.Any, true, done, null);
                return;
            }
        }
        for (Iterator<Watcher> each = own.iterator(); each.hasNext(); ) {
            Watcher watcher = each.next();
            removeWatches(path, watcher, WatcherType.Any, true, each.hasNext() ? (rc, p, c) -> {} : done, null);
        }
    }

    /** Every call that can set a watch ends in one of the methods below, which pass their watcher through here. */
    private @Nullable Watcher noted(String path, @Nullable Watcher watcher) {
        if (watcher != null && !(watcher instanceof OwnWatcher)) {
            synchronized (watchedByOthers) {
                watchedByOthers.set(hashOf(path));
            }
        }
        return watcher;
    }

    private static int hashOf(String path) {
        return Math.floorMod(Objects.hashCode(path), PATH_HASHES);
    }

    @Override
    public @Nullable Stat exists(String path, @Nullable Watcher watcher) throws KeeperException, InterruptedException {
        return super.exists(path, noted(path, watcher));
    }

    @Override
    public void exists(String path, @Nullable Watcher watcher, StatCallback done, @Nullable Object context) {
        super.exists(path, noted(path, watcher), done, context);
    }

    @Override
    public byte @Nullable [] getData(String path, @Nullable Watcher watcher, @Nullable Stat stat)
            throws KeeperException, InterruptedException {
        return super.getData(path, noted(path, watcher), stat);
    }

    @Override
    public void getData(String path, @Nullable Watcher watcher, DataCallback done, @Nullable Object context) {
        super.getData(path, noted(path, watcher), done, context);
    }

    @Override
    public List<String> getChildren(String path, @Nullable Watcher watcher)
            throws KeeperException, InterruptedException {
        return super.getChildren(path, noted(path, watcher));
    }

    @Override
    public List<String> getChildren(String path, @Nullable Watcher watcher, @Nullable Stat stat)
            throws KeeperException, InterruptedException {
        return super.getChildren(path, noted(path, watcher), stat);
    }

    @Override
    public void getChildren(String path, @Nullable Watcher watcher, ChildrenCallback done, @Nullable Object context) {
        super.getChildren(path, noted(path, watcher), done, context);
    }

    @Override
    public void getChildren(String path, @Nullable Watcher watcher, Children2Callback done, @Nullable Object context) {
        super.getChildren(path, noted(path, watcher), done, context);
    }

    @Override
    public void addWatch(String path, @Nullable Watcher watcher, AddWatchMode mode)
            throws KeeperException, InterruptedException {
        super.addWatch(path, noted(path, watcher), mode);
    }

    @Override
    public void addWatch(
            String path, @Nullable Watcher watcher, AddWatchMode mode, VoidCallback done, @Nullable Object context) {
        super.addWatch(path, noted(path, watcher), mode, done, context);
    }

    @Override
    public synchronized void close() throws InterruptedException {
        beforeClose.run();
        super.close();
    }
}
