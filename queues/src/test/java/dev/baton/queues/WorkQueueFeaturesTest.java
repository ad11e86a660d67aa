package dev.baton.queues;

import dev.baton.queues.contract.QueueClient;
import dev.baton.queues.contract.QueueFeaturesContract;
import dev.baton.testkit.LocalZooKeeper;
import dev.baton.testkit.ZooKeeperExtension;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.UUID;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

@ExtendWith(ZooKeeperExtension.class)
@Execution(ExecutionMode.CONCURRENT)
class WorkQueueFeaturesTest extends QueueFeaturesContract {
    private final String path = "/queues/" + UUID.randomUUID();
    private LocalZooKeeper zooKeeper;

    @BeforeEach
    void useServer(LocalZooKeeper server) {
        zooKeeper = server;
    }

    @Override
    protected QueueClient connect(MeterRegistry registry) {
        return new LinkedClient(zooKeeper, path, registry);
    }
}
