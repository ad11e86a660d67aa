package dev.baton.session.internal.wire;

import java.io.IOException;
import java.util.HashSet;
import java.util.Set;
import org.apache.zookeeper.AddWatchMode;
import org.apache.zookeeper.AsyncCallback.VoidCallback;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.Watcher;
import org.apache.zookeeper.Watcher.WatcherType;
import org.apache.zookeeper.admin.ZooKeeperAdmin;
import org.apache.zookeeper.client.ZKClientConfig;
import org.jspecify.annotations.Nullable;

/**
 * A ZooKeeper handle that ends its grants before it lets the server delete their nodes, whoever closes it. It also knows
 * which recursive watches Baton shares with the handle's other users.
 */
public final class Handle extends ZooKeeperAdmin {
    // Guarded by itself, so that another user's watch is either noted before a removal or sent behind it.
    private final Set<String> watchedByOthers = new HashSet<>();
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

    void watchTree(String path, Watcher watcher, VoidCallback done) {
        super.addWatch(path, watcher, AddWatchMode.PERSISTENT_RECURSIVE, done, null);
    }

    /** Only removeAllWatches stops the server's events, but it would silence the others too. */
    void unwatchTree(String path, Watcher watcher, VoidCallback done) {
        synchronized (watchedByOthers) {
            if (watchedByOthers.contains(path)) {
                removeWatches(path, watcher, WatcherType.Any, true, done, null);
            } else {
                removeAllWatches(path, WatcherType.PersistentRecursive, true, done, null);
            }
        }
    }

    @Override
    public void addWatch(String path, Watcher watcher, AddWatchMode mode) throws KeeperException, InterruptedException {
        noteWatchOfOthers(path);
        super.addWatch(path, watcher, mode);
    }

    @Override
    public void addWatch(String path, Watcher watcher, AddWatchMode mode, VoidCallback done, @Nullable Object context) {
        noteWatchOfOthers(path);
        super.addWatch(path, watcher, mode, done, context);
    }

    private void noteWatchOfOthers(String path) {
        synchronized (watchedByOthers) {
            watchedByOthers.add(path);
        }
    }

    @Override
    public synchronized void close() throws InterruptedException {
        beforeClose.run();
        super.close();
    }
}
