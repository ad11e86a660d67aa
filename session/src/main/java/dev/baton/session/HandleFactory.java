package dev.baton.session;

import dev.baton.session.internal.client.Core;
import dev.baton.session.internal.client.Session;
import dev.baton.session.internal.runtime.Backoff;
import dev.baton.session.internal.runtime.Retry;
import dev.baton.session.internal.runtime.Threads;
import dev.baton.session.internal.wire.Handle;
import dev.baton.session.internal.wire.Wire;
import dev.baton.session.internal.wire.ZooKeeperWire;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadFactory;
import org.apache.curator.framework.api.ACLProvider;
import org.apache.curator.utils.ZookeeperFactory;
import org.apache.zookeeper.WatchedEvent;
import org.apache.zookeeper.Watcher;
import org.apache.zookeeper.Watcher.Event.EventType;
import org.apache.zookeeper.Watcher.Event.KeeperState;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.client.ZKClientConfig;

/**
 * Makes each ZooKeeper handle that Curator asks for, and attaches it to the core as a new session. Curator never replaces a
 * handle whose login failed, so after a pause this tells it that the session has expired.
 */
final class HandleFactory implements ZookeeperFactory, Core.Observer {
    private static final WatchedEvent EXPIRED = new WatchedEvent(EventType.None, KeeperState.Expired, null);

    private final Core core;
    private final String chroot;
    private final ACLProvider acls;
    private final Retry login;
    private final ThreadFactory threads = Threads.named("login");
    private volatile Watcher curatorsWatcher = event -> {};

    HandleFactory(Core core, String chroot, ACLProvider acls) {
        this.core = core;
        this.chroot = chroot;
        this.acls = acls;
        this.login = core.newRetry(Backoff.REPAIR);
        core.loop().execute(() -> core.observe(this));
    }

    @Override
    public void loginFailed() {
        // On a thread of its own, since closing the old handle waits for the loop.
        login.later(() -> threads.newThread(this::replaceHandle).start());
    }

    @Override
    public void connected(Session session) {
        login.succeeded();
        login.close();
    }

    private void replaceHandle() {
        if (core.isOpen()) {
            curatorsWatcher.process(EXPIRED);
        }
    }

    @Override
    public ZooKeeper newZooKeeper(String hosts, int timeout, Watcher curator, boolean readOnly) throws IOException {
        return newZooKeeper(hosts, timeout, curator, readOnly, new ZKClientConfig());
    }

    @Override
    public ZooKeeper newZooKeeper(String hosts, int timeout, Watcher curator, boolean readOnly, ZKClientConfig config)
            throws IOException {
        curatorsWatcher = curator;
        long beforeHandshake = core.loop().now();
        CompletableFuture<Watcher> baton = new CompletableFuture<>();
        Watcher both = event -> {
            // Baton first: on an expiry, Curator makes the next handle from inside its watcher.
            baton.join().process(event);
            curator.process(event);
        };
        Handle handle = new Handle(hosts, timeout, both, readOnly, config);
        ZooKeeperWire wire = new ZooKeeperWire(handle, chroot, acls);
        Wire.Listener session = core.attach(wire, beforeHandshake);
        wire.reportTo(session);
        handle.beforeClose(() -> session.ended().join());
        baton.complete(wire::connectionChanged);
        return handle;
    }
}
