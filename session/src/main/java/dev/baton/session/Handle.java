package dev.baton.session;

import java.io.IOException;
import org.apache.zookeeper.Watcher;
import org.apache.zookeeper.admin.ZooKeeperAdmin;
import org.apache.zookeeper.client.ZKClientConfig;

/** A ZooKeeper handle that ends its grants before it lets the server delete their nodes, whoever closes it. */
final class Handle extends ZooKeeperAdmin {
    private volatile Runnable beforeClose = () -> {};

    Handle(String hosts, int timeout, Watcher watcher, boolean readOnly, ZKClientConfig config) throws IOException {
        super(hosts, timeout, watcher, readOnly, config);
    }

    void beforeClose(Runnable action) {
        beforeClose = action;
    }

    long lastZxid() {
        return cnxn.getLastZxid();
    }

    @Override
    public synchronized void close() throws InterruptedException {
        beforeClose.run();
        super.close();
    }
}
