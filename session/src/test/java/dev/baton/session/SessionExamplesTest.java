package dev.baton.session;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.testkit.LocalZooKeeper;
import dev.baton.testkit.ZooKeeperExtension;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import org.apache.zookeeper.KeeperException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(ZooKeeperExtension.class)
class SessionExamplesTest {
    @Test
    void opensASession(LocalZooKeeper zooKeeper) throws Exception {
        String connectString = zooKeeper.connectString() + "/shop";
        MeterRegistry meters = new SimpleMeterRegistry();
        String password = "example";
        try (SessionManager session = SessionManager.builder(connectString)
                .digest("shop", password)
                .meterRegistry(meters)
                .build()) {
            session.addListener(event -> System.out.println("ZooKeeper: " + event.type()));
            session.awaitConnected(Duration.ofSeconds(30));
            session.curator().create().forPath("/settings");
        }
        assertThatThrownBy(() -> zooKeeper.client().getData().forPath("/shop/settings"))
                .isInstanceOf(KeeperException.NoAuthException.class);
    }
}
