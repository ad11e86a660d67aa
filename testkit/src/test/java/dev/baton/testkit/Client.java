package dev.baton.testkit;

import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.Watcher.Event.KeeperState;
import org.apache.zookeeper.ZooDefs.Ids;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.client.ZKClientConfig;

/** A bare ZooKeeper client that retries nothing and remembers its connection states. */
final class Client implements AutoCloseable {
    static final Duration WAIT = Duration.ofSeconds(30);

    final List<KeeperState> states = new CopyOnWriteArrayList<>();
    final ZooKeeper zk;

    Client(String connectString, int timeoutMillis, ZKClientConfig config) throws IOException {
        zk = new ZooKeeper(connectString, timeoutMillis, event -> states.add(event.getState()), config);
    }

    static Client connect(String connectString) throws IOException {
        return connect(connectString, 60_000);
    }

    static Client connect(String connectString, int timeoutMillis) throws IOException {
        Client client = new Client(connectString, timeoutMillis, new ZKClientConfig());
        client.awaitState(KeeperState.SyncConnected, 1);
        return client;
    }

    static void eventually(Callable<Boolean> condition) {
        await().atMost(WAIT).pollInterval(Duration.ofMillis(10)).until(condition);
    }

    long count(KeeperState state) {
        return states.stream().filter(state::equals).count();
    }

    void awaitState(KeeperState state, int times) {
        eventually(() -> count(state) >= times);
    }

    String create(String path, CreateMode mode) throws KeeperException, InterruptedException {
        return zk.create(path, new byte[0], Ids.OPEN_ACL_UNSAFE, mode);
    }

    @Override
    public void close() throws InterruptedException {
        zk.close();
    }
}
