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
class ServerContractTest extends WorkQueueContract {
    private static LocalRedis redis;

    private final String name = "/queues/" + UUID.randomUUID();

    @BeforeAll
    static void start(@TempDir Path directory) throws IOException {
        redis = new LocalRedis(directory);
    }

    @AfterAll
    static void stop() {
        Optional.ofNullable(redis).ifPresent(LocalRedis::close);
    }

    @Override
    protected QueueClient connect(MeterRegistry registry) {
        return new ProxiedClient(
                RedisStore.server(redis.uri())
                        .claimTimeout(ProxiedClient.CLAIM_TIMEOUT)
                        .meterRegistry(registry),
                name);
    }

    @Nested
    class Features extends QueueFeaturesContract {
        @Override
        protected QueueClient connect(MeterRegistry registry) {
            return ServerContractTest.this.connect(registry);
        }
    }
}
