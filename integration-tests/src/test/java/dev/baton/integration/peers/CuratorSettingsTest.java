package dev.baton.integration.peers;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.locks.FairLock;
import dev.baton.locks.Hold;
import dev.baton.session.SessionManager;
import dev.baton.testkit.LocalZooKeeper;
import dev.baton.testkit.ZooKeeperExtension;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.apache.curator.ensemble.EnsembleProvider;
import org.apache.curator.ensemble.fixed.FixedEnsembleProvider;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.CuratorFrameworkFactory;
import org.apache.curator.framework.api.ACLProvider;
import org.apache.curator.framework.recipes.locks.InterProcessMutex;
import org.apache.curator.retry.ExponentialBackoffRetry;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.data.ACL;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** How an existing Curator client's settings carry over, as the manual shows it. */
@ExtendWith(ZooKeeperExtension.class)
class CuratorSettingsTest {
    private static final Duration WAIT = Duration.ofSeconds(60);

    /** Full rights for the creator, and for anyone the right to read what lies below the namespace's locks. */
    private final ACLProvider aclProvider = new ACLProvider() {
        @Override
        public List<ACL> getDefaultAcl() {
            return ZooDefs.Ids.CREATOR_ALL_ACL;
        }

        @Override
        public List<ACL> getAclForPath(String path) {
            List<ACL> acl = new ArrayList<>(getDefaultAcl());
            if (path.startsWith("/shop/locks")) {
                acl.addAll(ZooDefs.Ids.READ_ACL_UNSAFE);
            }
            return acl;
        }
    };

    @Test
    void loginAclsNamespaceAndServersCarryOver(LocalZooKeeper zooKeeper) throws Exception {
        byte[] login = "shop:secret".getBytes(UTF_8);
        EnsembleProvider ensembleProvider = new FixedEnsembleProvider(zooKeeper.connectString());
        // Nothing listens here, so only the provider can lead to the server.
        String servers = "127.0.0.1:" + LocalZooKeeper.freePort();

        CuratorFramework client = CuratorFrameworkFactory.builder()
                .ensembleProvider(ensembleProvider)
                .namespace("shop")
                .authorization("digest", login)
                .aclProvider(aclProvider)
                .sessionTimeoutMs(30_000)
                .retryPolicy(new ExponentialBackoffRetry(1_000, 3))
                .build();

        SessionManager session = SessionManager.builder(servers + "/shop")
                .sessionTimeout(Duration.ofSeconds(30))
                .configureCurator(curator -> curator.ensembleProvider(ensembleProvider)
                        .authorization("digest", login)
                        .aclProvider(aclProvider)
                        .retryPolicy(new ExponentialBackoffRetry(1_000, 3)))
                .build();

        try (client;
                session) {
            client.start();
            InterProcessMutex old = new InterProcessMutex(client, "/locks/stock");
            FairLock lock = FairLock.of(session, "/locks/stock");
            try (Hold hold = lock.acquire(WAIT)) {
                assertThat(old.acquire(200, TimeUnit.MILLISECONDS)).isFalse();
                String node = "/locks/stock/"
                        + session.curator()
                                .getChildren()
                                .forPath("/locks/stock")
                                .get(0);
                assertThat(client.getACL().forPath(node))
                        .extracting(entry -> entry.getId().getScheme())
                        .containsExactly("digest", "world");
                assertThat(zooKeeper.client().checkExists().forPath("/shop" + node))
                        .isNotNull();
            }
            assertThat(old.acquire(60, TimeUnit.SECONDS)).isTrue();
            assertThat(lock.tryAcquire()).isEmpty();
        }
    }

    @Test
    void aNamespaceThatIsSetOnCuratorsBuilderDoesNotMoveTheRecipes(LocalZooKeeper zooKeeper) throws Exception {
        try (SessionManager session = SessionManager.builder(zooKeeper.connectString())
                        .configureCurator(curator -> curator.namespace("other"))
                        .build();
                Hold hold = FairLock.of(session, "/plain").acquire(WAIT)) {
            assertThat(zooKeeper.client().getChildren().forPath("/plain")).hasSize(1);
            assertThat(session.curator().checkExists().forPath("/plain")).isNull();
        }
    }
}
