package dev.baton.redis;

import dev.baton.queues.contract.QueueClient;
import dev.baton.queues.contract.QueueFixture;
import dev.baton.redis.internal.Keys;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** Each test has a server of its own to mistreat. */
@Execution(ExecutionMode.CONCURRENT)
abstract class OnOwnServer extends QueueFixture {
    static final String STREAM = new Keys("jobs").ofPartition(0, 1).get(0);

    LocalRedis redis;
    Duration claimTimeout = Duration.ofMinutes(10);

    @BeforeEach
    void start(@TempDir Path directory) throws IOException {
        redis = new LocalRedis(directory);
    }

    /** Runs after the clients have been closed. */
    @RegisterExtension
    final AfterEachCallback stop = context -> Optional.ofNullable(this.redis).ifPresent(LocalRedis::close);

    @Override
    protected QueueClient connect(MeterRegistry registry) {
        return new ProxiedClient(
                RedisStore.server(redis.uri()).claimTimeout(claimTimeout).meterRegistry(registry), "jobs");
    }

    ProxiedClient proxied() {
        return (ProxiedClient) client();
    }

    static String key(String part) {
        return STREAM.replace(":items", ":" + part);
    }
}
