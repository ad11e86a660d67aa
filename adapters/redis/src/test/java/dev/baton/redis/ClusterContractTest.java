package dev.baton.redis;

import dev.baton.queues.contract.QueueClient;
import dev.baton.queues.contract.QueueFeaturesContract;
import dev.baton.queues.contract.WorkQueueContract;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.UUID;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

@Execution(ExecutionMode.CONCURRENT)
class ClusterContractTest extends WorkQueueContract {
    private static LocalCluster cluster;

    private final String name = "/queues/" + UUID.randomUUID();

    @BeforeAll
    static void start(@TempDir Path directory) throws IOException {
        cluster = new LocalCluster(directory);
    }

    @AfterAll
    static void stop() {
        Optional.ofNullable(cluster).ifPresent(LocalCluster::close);
    }

    @Override
    protected QueueClient connect(MeterRegistry registry) {
        return new ProxiedClient(
                RedisStore.cluster(cluster.nodes.get(0).uri())
                        .claimTimeout(ProxiedClient.CLAIM_TIMEOUT)
                        .meterRegistry(registry),
                name);
    }

    @Nested
    class Features extends QueueFeaturesContract {
        @Override
        protected QueueClient connect(MeterRegistry registry) {
            return ClusterContractTest.this.connect(registry);
        }
    }
}
