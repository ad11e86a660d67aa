package dev.baton.registry;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.session.IncompatibleException;
import dev.baton.session.SessionManager;
import dev.baton.session.Subscription;
import dev.baton.testkit.LocalZooKeeper;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

/** Cases that need a server to themselves. */
@Isolated
class WholeServerTest extends RegistryFixture {
    @Test
    void afterAResetProvidersRegisterAgainAndCursorsAreVoid() throws Exception {
        SessionManager session =
                session(SessionManager.builder(zooKeeper.connectString()).sessionTimeout(Duration.ofSeconds(3)));
        RouteRegistry registry = RouteRegistry.of(session, base);
        Registration mine = registry.register(ORDERS, A, WAIT);
        for (int weight = 50; weight > 0; weight--) {
            mine.update(A.withWeight(weight), WAIT);
        }
        put(base + "/orders/b:80", foreign("b"));
        RouteTable table = registry.watchAll(WAIT);
        String cursor = table.snapshot().cursor();

        zooKeeper.wipe();

        eventually(() -> assertThat(table.changesSince(cursor).isFullSnapshot()).isTrue());
        eventually(() -> assertThat(stat(nodeOfA)).isNotNull());
        awaitEndpoints(table, A);
    }

    @Test
    void openingAndClosingLeavesNoWatchesNodesOrThreadsPilingUp() throws Exception {
        int baseline = zooKeeper.watchCount();
        SessionManager session = session();
        RouteRegistry registry = RouteRegistry.of(session, base);
        int threads = Thread.activeCount();

        for (int i = 0; i < 300; i++) {
            try (RouteTable table = registry.watchAll(WAIT);
                    Subscription subscriber = registry.subscribe("orders", WAIT);
                    SettingsWatch settings = registry.watchSettings("orders", WAIT)) {
                table.addListener(event -> {});
                registry.register(ORDERS, A.withId("instance-" + i), WAIT).deregister(WAIT);
            }
        }
        settle(session);

        // The server keeps one entry for the tree and one for the settings, however often they were watched.
        assertThat(zooKeeper.watchCount()).isLessThanOrEqualTo(baseline + 2);
        assertThat(Thread.activeCount()).isLessThan(threads + 20);
        assertThat(session.curator().getZookeeperClient().getZooKeeper().getEphemerals())
                .isEmpty();
        assertThat(meters.get("baton.registry.instances").gauge().value()).isZero();
        eventually(() -> {
            zooKeeper.reapContainers();
            assertThat(stat(root)).isNull();
        });
        session.close();
        eventually(() -> assertThat(zooKeeper.watchCount()).isLessThanOrEqualTo(baseline));
    }

    @Test
    void aServerWithoutTtlNodesGivesAClearErrorAndKeepsNoFolder() throws Exception {
        try (LocalZooKeeper plain = LocalZooKeeper.builder().ttlNodes(false).start();
                SessionManager session = session(SessionManager.builder(plain.connectString()))) {
            RouteRegistry registry = registry(session, Lifetime.ttl(Duration.ofMinutes(1)));

            assertThatThrownBy(() -> registry.register(ORDERS, A, WAIT))
                    .isInstanceOf(IncompatibleException.class)
                    .hasMessageContaining("extendedTypesEnabled");
            eventually(() -> {
                plain.reapContainers();
                assertThat(plain.client().checkExists().forPath(root)).isNull();
            });
        }
    }
}
