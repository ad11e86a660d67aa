package dev.baton.integration;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.baton.registry.RouteRegistry;
import dev.baton.registry.RouteTable;
import dev.baton.session.SessionManager;
import dev.baton.testkit.Link;
import dev.baton.testkit.LocalZooKeeper;
import dev.baton.testkit.SeenRequest;
import java.time.Duration;
import java.util.UUID;
import org.apache.curator.framework.recipes.cache.CuratorCache;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Closing a route table ends its watch on the server, unless somebody else on the session needs it. */
class ClosedTableTest {
    private static final Duration WAIT = Duration.ofSeconds(60);

    private static LocalZooKeeper zooKeeper;

    private final String path = "/" + UUID.randomUUID();

    @BeforeAll
    static void startServer() {
        zooKeeper = LocalZooKeeper.start();
    }

    @AfterAll
    static void stopServer() {
        zooKeeper.close();
    }

    @Test
    void theServerStopsSendingEvents() throws Exception {
        try (Link link = zooKeeper.newLink();
                SessionManager session =
                        SessionManager.builder(link.connectString()).build()) {
            openAndCloseATable(session, link);
            session.curator().create().creatingParentsIfNeeded().forPath(path + "/orders");
            assertThat(link.watchEventCount()).isZero();
        }
    }

    @Test
    void aCuratorCacheOnTheSamePathAndSessionCarriesOn() throws Exception {
        zooKeeper.client().create().forPath(path);
        try (Link link = zooKeeper.newLink();
                SessionManager session =
                        SessionManager.builder(link.connectString()).build();
                CuratorCache cache = CuratorCache.build(session.curator(), path)) {
            session.awaitConnected(WAIT);
            cache.start();
            await().atMost(WAIT).until(() -> cache.get(path).isPresent());
            openAndCloseATable(session, link);
            session.curator().create().forPath(path + "/orders");
            await().atMost(WAIT).until(() -> cache.get(path + "/orders").isPresent());
        }
    }

    /** Whatever the session sends afterwards reaches the server behind the removal of the watch. */
    private void openAndCloseATable(SessionManager session, Link link) throws InterruptedException {
        RouteTable table = RouteRegistry.of(session, path).watchAll(WAIT);
        link.resetCounts();
        table.close();
        // The testkit has no name for the request that removes a watch in the client alone.
        await().atMost(WAIT)
                .until(() -> link.requests().stream()
                        .anyMatch(request -> request.kind() == SeenRequest.Kind.REMOVE_WATCHES
                                || request.kind() == SeenRequest.Kind.OTHER));
    }
}
