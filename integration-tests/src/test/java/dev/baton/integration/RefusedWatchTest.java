package dev.baton.integration;

import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.baton.locks.FairLock;
import dev.baton.registry.RouteRegistry;
import dev.baton.registry.RouteTable;
import dev.baton.session.IncompatibleException;
import dev.baton.session.SessionManager;
import dev.baton.testkit.ChildJvm;
import dev.baton.testkit.LocalZooKeeper;
import dev.baton.testkit.internal.ServerProcess;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.zookeeper.server.watch.WatchManager;
import org.apache.zookeeper.server.watch.WatchManagerOptimized;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A server whose watch manager has no recursive watches. */
class RefusedWatchTest {
    private static final Duration WAIT = Duration.ofSeconds(60);

    private final int port = LocalZooKeeper.freePort();

    @Test
    void aTableSaysSoOrTurnsStaleWhileLocksGoOn(@TempDir Path data) throws Exception {
        try (SessionManager session = SessionManager.builder(ServerProcess.HOST + ":" + port)
                .sessionTimeout(WAIT)
                .build()) {
            RouteRegistry registry = RouteRegistry.of(session, "/services");
            RouteTable table;
            try (ChildJvm ordinary = server(data, WatchManager.class)) {
                table = registry.watchAll(WAIT);
            }
            try (ChildJvm refusing = server(data, WatchManagerOptimized.class)) {
                assertThatThrownBy(() -> registry.watchAll(WAIT))
                        .isInstanceOf(IncompatibleException.class)
                        .hasMessageContainingAll("/services", "zookeeper.watchManagerName");
                FairLock.of(session, "/lock").acquire(WAIT).release(WAIT);
                // A table reads again within a second of a reconnect.
                await().during(Duration.ofMillis(1_500))
                        .atMost(WAIT)
                        .until(() -> !table.staleness().isZero());
            }
        }
    }

    private ChildJvm server(Path data, Class<?> watchManager) throws IOException {
        Map<String, String> settings =
                Map.of("tickTime", "500", "forceSync", "no", "watchManagerName", watchManager.getName());
        return ChildJvm.start(
                ServerProcess.class,
                ServerProcess.configure(data, 0, port, List.of(), settings).toString());
    }
}
