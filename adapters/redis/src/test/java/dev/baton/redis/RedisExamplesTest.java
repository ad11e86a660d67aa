package dev.baton.redis;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.queues.Codec;
import dev.baton.queues.QueueConsumer;
import dev.baton.queues.WorkQueue;
import dev.baton.redis.internal.Keys;
import dev.baton.session.ClosedException;
import dev.baton.session.IncompatibleException;
import dev.baton.testkit.LocalZooKeeper;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** Runs the example of docs/redis.md. */
@Execution(ExecutionMode.CONCURRENT)
class RedisExamplesTest {
    private final Duration timeout = Duration.ofSeconds(45);
    private final CompletableFuture<String> sent = new CompletableFuture<>();

    private void send(String mail) {
        sent.complete(mail);
    }

    @Test
    void storeBehindSentinelsIsBuiltWithoutConnecting() {
        String sentinels = "redis://127.0.0.1:" + LocalZooKeeper.freePort();

        RedisStore redis =
                RedisStore.sentinel("mymaster", sentinels).waitForReplicas(1).build();

        redis.close();
        assertThatThrownBy(() -> redis.workQueue("jobs", Codec.utf8())).isInstanceOf(ClosedException.class);
    }

    @Test
    void queueOnAClusterDelivers(@TempDir Path directory) throws Exception {
        try (LocalCluster cluster = new LocalCluster(directory)) {
            String nodes = cluster.nodes.stream().map(LocalRedis::uri).collect(Collectors.joining(","));

            RedisStore redis = RedisStore.cluster(nodes).build();
            WorkQueue<String> jobs =
                    redis.workQueue("/queues/mail", Codec.utf8()).maxAttempts(5).build();
            jobs.put("hello", timeout);
            QueueConsumer consumer = jobs.consume(4, delivery -> send(delivery.item()));

            try (redis;
                    consumer) {
                assertThat(sent.get(45, SECONDS)).isEqualTo("hello");
            }
            LocalRedis owner =
                    cluster.ownerOf(new Keys("/queues/mail").ofPartition(0, 1).get(0));
            LocalRedis other = cluster.nodes.get(cluster.nodes.indexOf(owner) == 0 ? 1 : 0);
            try (RedisStore mistaken = RedisStore.server(other.uri()).build()) {
                assertThatThrownBy(() -> mistaken.workQueue("/queues/mail", Codec.utf8())
                                .build()
                                .put("hello", timeout))
                        .isInstanceOf(IncompatibleException.class)
                        .hasMessageContaining("RedisStore.cluster");
            }
        }
    }
}
