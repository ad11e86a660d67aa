package dev.baton.queues;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.queues.contract.QueueFixture;
import dev.baton.testkit.LocalZooKeeper;
import dev.baton.testkit.ZooKeeperExtension;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import org.apache.zookeeper.ZKUtil;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** For tests of what only the ZooKeeper engine does. */
@ExtendWith(ZooKeeperExtension.class)
@Execution(ExecutionMode.CONCURRENT)
abstract class ZooKeeperFixture extends QueueFixture {
    final String path = "/queues/" + UUID.randomUUID();
    LocalZooKeeper zooKeeper;

    @BeforeEach
    void useServer(LocalZooKeeper server) {
        zooKeeper = server;
    }

    @Override
    protected LinkedClient connect(MeterRegistry registry) {
        return new LinkedClient(zooKeeper, path, registry);
    }

    LinkedClient linked() {
        return (LinkedClient) client();
    }

    /** Runs a blocking call on a thread of its own. */
    static <R> Future<R> inBackground(Callable<R> call) {
        FutureTask<R> task = new FutureTask<>(call);
        new Thread(task).start();
        return task;
    }

    List<String> children(String below) throws Exception {
        return zooKeeper.client().getChildren().forPath(path + below);
    }

    /** Waits until one consumer stands in both lines. */
    void awaitIdleConsumer() {
        eventually(() -> assertThat(zooKeeper.client().checkExists().forPath(path + "/idle"))
                .isNotNull());
        eventually(() -> assertThat(children("/idle")).hasSize(1));
        eventually(() -> assertThat(children("/keeper")).hasSize(1));
    }

    /** The queue's nodes, but for the lines, which the server removes in its own time. */
    List<String> nodes() throws Exception {
        return ZKUtil.listSubTreeBFS(zooKeeper.client().getZookeeperClient().getZooKeeper(), path).stream()
                .filter(node -> !node.endsWith("/idle") && !node.endsWith("/keeper"))
                .toList();
    }
}
