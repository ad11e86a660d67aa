package dev.baton.session;

import dev.baton.session.internal.client.Core;
import dev.baton.session.internal.wire.Handle;
import dev.baton.session.internal.wire.Wire;
import dev.baton.session.internal.wire.ZooKeeperWire;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import org.apache.curator.framework.api.ACLProvider;
import org.apache.curator.utils.ZookeeperFactory;
import org.apache.zookeeper.Watcher;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.client.ZKClientConfig;

/** Makes each ZooKeeper handle that Curator asks for, and attaches it to the core as a new session. */
record HandleFactory(Core core, String chroot, ACLProvider acls) implements ZookeeperFactory {

    @Override
    public ZooKeeper newZooKeeper(String hosts, int timeout, Watcher curator, boolean readOnly) throws IOException {
        return newZooKeeper(hosts, timeout, curator, readOnly, new ZKClientConfig());
    }

    @Override
    public ZooKeeper newZooKeeper(String hosts, int timeout, Watcher curator, boolean readOnly, ZKClientConfig config)
            throws IOException {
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
