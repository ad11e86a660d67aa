package dev.baton.queues;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.baton.session.IncompatibleException;
import dev.baton.session.SessionManager;
import dev.baton.testkit.LocalZooKeeper;
import java.time.Duration;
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
    void emptyPollsAndShortLivedConsumersLeakNoWatchOrNode() throws Exception {
        try (LocalZooKeeper zooKeeper = LocalZooKeeper.start();
                SessionManager session =
                        SessionManager.builder(zooKeeper.connectString()).build()) {
            for (int round = 0; round < 50; round++) {
                try (WorkQueue<String> queue =
                        WorkQueue.builder(session, "/mail", Codec.utf8()).build()) {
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
                // At most one each stays on the ready signal, the delays and the list of workers, until it next
                // changes.
                assertThat(zooKeeper.watchCount()).isLessThanOrEqualTo(3);
            });
        }
    }
}
