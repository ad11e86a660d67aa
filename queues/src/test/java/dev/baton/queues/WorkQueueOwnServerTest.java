package dev.baton.queues;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.baton.session.IncompatibleException;
import dev.baton.session.SessionManager;
import dev.baton.testkit.LocalZooKeeper;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

/** Tests that count all of a server's watches, or switch TTL nodes off for the whole JVM. */
@Isolated
class WorkQueueOwnServerTest {
    private static final Duration LONG = Duration.ofSeconds(30);

    @Test
    void retentionIsRefusedWhereTtlNodesAreOffAndLeavesNoParent() throws Exception {
        try (LocalZooKeeper zooKeeper = LocalZooKeeper.builder().ttlNodes(false).start();
                SessionManager session =
                        SessionManager.builder(zooKeeper.connectString()).build()) {
            WorkQueue<String> queue = WorkQueue.builder(session, "/shop/queues/mail", Codec.utf8())
                    .deadLetterRetention(Duration.ofDays(1))
                    .build();

            assertThatThrownBy(() -> queue.put("x", LONG))
                    .isInstanceOf(IncompatibleException.class)
                    .hasMessageContaining("extendedTypesEnabled");
            assertThat(zooKeeper.client().checkExists().forPath("/shop")).isNull();
        }
    }

    @Test
    void consumerGoesOnWhenTheEnsembleHasLostItsData() throws Exception {
        try (LocalZooKeeper zooKeeper = LocalZooKeeper.start();
                SessionManager session = SessionManager.builder(zooKeeper.connectString())
                        .sessionTimeout(Duration.ofSeconds(3))
                        .build()) {
            WorkQueue<String> queue = WorkQueue.builder(session, "/mail", Codec.utf8())
                    .partitions(3)
                    .build();
            Set<String> handled = ConcurrentHashMap.newKeySet();
            queue.consume(1, delivery -> handled.add(delivery.item()));
            for (int i = 0; i < 30; i++) {
                queue.put("before", LONG);
            }
            zooKeeper.wipe();

            await().atMost(LONG)
                    .ignoreExceptions()
                    .until(() -> zooKeeper
                                    .client()
                                    .getChildren()
                                    .forPath("/mail/workers")
                                    .size()
                            == 1);
            queue.put("after", LONG);
            await().atMost(LONG).until(() -> handled.contains("after"));
        }
    }

    @Test
    void emptyPollsAndShortLivedConsumersLeakNoWatchOrNode() throws Exception {
        try (LocalZooKeeper zooKeeper = LocalZooKeeper.start();
                SessionManager session =
                        SessionManager.builder(zooKeeper.connectString()).build()) {
            for (int round = 0; round < 50; round++) {
                try (WorkQueue<String> queue = WorkQueue.builder(session, "/mail-" + round % 5, Codec.utf8())
                        .capacity(9)
                        .deduplicationWindow(LONG)
                        .build()) {
                    queue.put("x", LONG);
                    queue.poll(LONG).orElseThrow().ack(LONG);
                    queue.consume(1, delivery -> {});
                    for (int poll = 0; poll < 40; poll++) {
                        assertThat(queue.poll(Duration.ZERO)).isEmpty();
                    }
                }
            }
            await().atMost(LONG).untilAsserted(() -> {
                assertThat(session.curator().getZookeeperClient().getZooKeeper().getEphemerals())
                        .isEmpty();
                assertThat(zooKeeper.watchCount()).isZero();
            });
        }
    }
}
