package dev.baton.testkit;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.CuratorFrameworkFactory;
import org.apache.curator.retry.RetryForever;
import org.apache.zookeeper.CreateMode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** The examples of docs/testing.md. */
@Execution(ExecutionMode.CONCURRENT)
class TestingExamplesTest {
    @RegisterExtension
    static final ZooKeeperExtension ENSEMBLE =
            new ZooKeeperExtension(LocalZooKeeper.builder().servers(3));

    @Test
    void nodeGoesWithItsSession(LocalZooKeeper zooKeeper, Link link) throws Exception {
        try (CuratorFramework client = connect(link.connectString())) {
            client.create().withMode(CreateMode.EPHEMERAL).forPath("/worker");
            link.expireSession();
            assertThat(zooKeeper.client().checkExists().forPath("/worker")).isNull();
        }
    }

    @Test
    void blindRetryStoresTwoCopies(Link link) throws Exception {
        try (CuratorFramework client = connect(link.connectString())) {
            client.create().forPath("/jobs");
            CompletableFuture<SeenRequest> lost = link.loseReply(SeenRequest::isWrite);
            client.create().withMode(CreateMode.PERSISTENT_SEQUENTIAL).forPath("/jobs/job-");
            assertThat(lost.get(10, SECONDS).paths()).containsExactly("/jobs/job-");
            assertThat(client.getChildren().forPath("/jobs")).hasSize(2);
        }
    }

    @Test
    void frozenProcessLosesItsNode(LocalZooKeeper zooKeeper) throws Exception {
        CuratorFramework outside = zooKeeper.client();
        try (ChildJvm worker = ChildJvm.start(Worker.class, zooKeeper.connectString())) {
            worker.awaitLine("registered", Duration.ofSeconds(60));
            worker.pause();
            await().atMost(30, SECONDS).until(() -> outside.checkExists().forPath("/frozen") == null);
        }
    }

    private static CuratorFramework connect(String connectString) {
        CuratorFramework client = CuratorFrameworkFactory.newClient(connectString, new RetryForever(100));
        client.start();
        return client;
    }

    static final class Worker {
        private Worker() {}

        public static void main(String[] args) throws Exception {
            try (CuratorFramework client =
                    CuratorFrameworkFactory.newClient(args[0], 2_000, 2_000, new RetryForever(100))) {
                client.start();
                client.create().orSetData().withMode(CreateMode.EPHEMERAL).forPath("/frozen");
                System.out.println("registered");
                System.in.readAllBytes();
            }
        }
    }
}
