package dev.baton.testkit;

import static dev.baton.testkit.Client.eventually;
import static org.apache.zookeeper.CreateMode.CONTAINER;
import static org.apache.zookeeper.CreateMode.EPHEMERAL;
import static org.apache.zookeeper.CreateMode.PERSISTENT;
import static org.apache.zookeeper.CreateMode.PERSISTENT_SEQUENTIAL;
import static org.apache.zookeeper.CreateMode.PERSISTENT_WITH_TTL;
import static org.apache.zookeeper.Watcher.Event.KeeperState.Expired;
import static org.apache.zookeeper.Watcher.Event.KeeperState.SyncConnected;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.UncheckedIOException;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.time.Duration;
import org.apache.zookeeper.KeeperException.ConnectionLossException;
import org.apache.zookeeper.ZooDefs.Ids;
import org.apache.zookeeper.client.ZKClientConfig;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Execution(ExecutionMode.CONCURRENT)
class LocalZooKeeperTest {
    @ParameterizedTest
    @ValueSource(ints = {1, 3})
    void restartKeepsDataAndSessionsAndWipeDoesNot(int servers) throws Exception {
        try (LocalZooKeeper zooKeeper = LocalZooKeeper.ensemble(servers)) {
            try (Client client = Client.connect(zooKeeper.connectString())) {
                client.create("/kept", EPHEMERAL);
                zooKeeper.stopAll();
                zooKeeper.startAll();
                client.awaitState(SyncConnected, 2);
                assertThat(client.zk.exists("/kept", false)).isNotNull();
            }
            String address = zooKeeper.connectString();
            zooKeeper.client().create().forPath("/wiped");
            zooKeeper.wipe();
            assertThat(zooKeeper.connectString()).isEqualTo(address);
            assertThat(zooKeeper.client().getChildren().forPath("/")).containsExactly("zookeeper");
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 3})
    void reachesIntoTheServers(int servers) throws Exception {
        try (LocalZooKeeper zooKeeper = LocalZooKeeper.ensemble(servers);
                Client client = Client.connect(zooKeeper.connectString(), 100_000)) {
            assertThat(client.zk.getSessionTimeout()).isEqualTo(60_000);

            client.create("/counter", PERSISTENT);
            zooKeeper.setNextSequence("/counter", Integer.MAX_VALUE - 1);
            assertThat(client.create("/counter/n-", PERSISTENT_SEQUENTIAL)).isEqualTo("/counter/n-2147483646");
            assertThatThrownBy(() -> zooKeeper.setNextSequence("/counter", 5)).hasMessageContaining("2147483647");

            client.create("/emptied", CONTAINER);
            client.zk.delete(client.create("/emptied/child", PERSISTENT), -1);
            client.create("/in-use", CONTAINER);
            client.create("/in-use/child", EPHEMERAL);
            client.zk.create("/lapsed", new byte[0], Ids.OPEN_ACL_UNSAFE, PERSISTENT_WITH_TTL, null, 1);
            long created = client.zk.exists("/lapsed", false).getMtime();
            eventually(() -> System.currentTimeMillis() > created + 1);
            zooKeeper.reapContainers();
            assertThat(client.zk.getChildren("/", true)).containsExactlyInAnyOrder("zookeeper", "counter", "in-use");
            assertThat(zooKeeper.watchCount()).isEqualTo(1);

            zooKeeper.expire(client.zk.getSessionId());
            assertThat(zooKeeper.client().getChildren().forPath("/in-use")).isEmpty();
            client.awaitState(Expired, 1);
        }
    }

    @Test
    void ensembleOutlivesItsLeaderAndALinkCanLoseOneServer() throws Exception {
        try (LocalZooKeeper zooKeeper = LocalZooKeeper.ensemble(3)) {
            int leader = zooKeeper.leader();
            zooKeeper.stop(leader);
            assertThat(zooKeeper.leader()).isNotEqualTo(leader);
            zooKeeper.start(leader);

            Link link = zooKeeper.newLink();
            try (Client client = Client.connect(link.connectString(), 6_000)) {
                int first = zooKeeper.serverOf(link.sessionId());
                link.blackhole((first + 1) % 3);
                client.create("/reachable", PERSISTENT);
                link.heal();
                link.blackhole(first);
                link.drop();
                client.awaitState(SyncConnected, 2);
                assertThat(zooKeeper.serverOf(link.sessionId())).isNotEqualTo(first);
            }
        }
    }

    @Test
    void keptDirectoryOutlivesTheServer(@TempDir Path directory) throws Exception {
        int port = Ports.free();
        LocalZooKeeper.Builder settings = LocalZooKeeper.builder().port(port).dataDirectory(directory.resolve("new"));
        try (LocalZooKeeper zooKeeper = settings.start()) {
            zooKeeper.client().create().forPath("/durable", new byte[] {7});
        }
        try (LocalZooKeeper zooKeeper = settings.start()) {
            assertThat(zooKeeper.connectString()).isEqualTo("127.0.0.1:" + port);
            assertThat(zooKeeper.client().getData().forPath("/durable")).containsExactly(7);
        }
    }

    @Test
    void badSettingsAreNamed() throws Exception {
        try (ServerSocket taken = Ports.listen(Ports.free())) {
            assertThatThrownBy(LocalZooKeeper.builder().port(taken.getLocalPort())::start)
                    .isInstanceOf(UncheckedIOException.class)
                    .hasMessageContaining("port " + taken.getLocalPort());
        }
        assertThatThrownBy(() -> LocalZooKeeper.ensemble(0)).hasMessageContaining("servers");
        assertThatThrownBy(LocalZooKeeper.builder().tick(Duration.ofMinutes(1))::start)
                .hasMessageContaining("two ticks");
    }

    @Test
    void tlsPortServesOnlyClientsWithACertificate(@TempDir Path directory) throws Exception {
        Path store = SelfSignedStore.create(directory.resolve("store.p12"), "secret");
        assertThatThrownBy(LocalZooKeeper.builder().tls(store, store, "wrong")::start)
                .hasMessageContaining("password");

        try (LocalZooKeeper zooKeeper =
                LocalZooKeeper.builder().tls(store, store, "secret").start()) {
            try (Client client =
                    new Client(zooKeeper.secureConnectString(), 60_000, tls(store, "trustStore", "keyStore"))) {
                client.awaitState(SyncConnected, 1);
                client.create("/secure", PERSISTENT);
                assertThat(zooKeeper.client().checkExists().forPath("/secure")).isNotNull();
            }
            try (Client client = new Client(zooKeeper.secureConnectString(), 60_000, tls(store, "trustStore"))) {
                assertThatThrownBy(() -> client.zk.exists("/", false)).isInstanceOf(ConnectionLossException.class);
            }
        }
    }

    private static ZKClientConfig tls(Path store, String... roles) {
        ZKClientConfig config = new ZKClientConfig();
        config.setProperty(ZKClientConfig.SECURE_CLIENT, "true");
        config.setProperty(ZKClientConfig.ZOOKEEPER_CLIENT_CNXN_SOCKET, "org.apache.zookeeper.ClientCnxnSocketNetty");
        for (String role : roles) {
            config.setProperty("zookeeper.ssl." + role + ".location", store.toString());
            config.setProperty("zookeeper.ssl." + role + ".password", "secret");
        }
        return config;
    }
}
