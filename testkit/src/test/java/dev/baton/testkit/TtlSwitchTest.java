package dev.baton.testkit;

import static org.apache.zookeeper.CreateMode.PERSISTENT_WITH_TTL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.apache.zookeeper.KeeperException.UnimplementedException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

@Isolated
class TtlSwitchTest {
    @Test
    void ttlNodesAreOffUntilThatServerCloses() throws Exception {
        try (LocalZooKeeper usual = LocalZooKeeper.start()) {
            try (LocalZooKeeper without =
                    LocalZooKeeper.builder().ttlNodes(false).start()) {
                assertThatThrownBy(() -> createWithTtl(without)).isInstanceOf(UnimplementedException.class);
            }
            assertThat(createWithTtl(usual)).isEqualTo("/ttl");
        }
    }

    private static String createWithTtl(LocalZooKeeper zooKeeper) throws Exception {
        return zooKeeper
                .client()
                .create()
                .withTtl(1000)
                .withMode(PERSISTENT_WITH_TTL)
                .forPath("/ttl");
    }
}
