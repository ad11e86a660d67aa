package dev.baton.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.queues.Codec;
import dev.baton.queues.ItemState;
import dev.baton.queues.WorkQueue;
import dev.baton.redis.internal.Keys;
import dev.baton.session.AccessDeniedException;
import dev.baton.session.DeadlineExceededException;
import dev.baton.session.OutcomeUnknownException;
import io.lettuce.core.AclSetuserArgs;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisException;
import io.lettuce.core.RedisURI;
import io.lettuce.core.protocol.CommandType;
import io.lettuce.core.sentinel.api.sync.RedisSentinelCommands;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** A replica takes over, by a sentinel's decision or in a cluster. */
@Execution(ExecutionMode.CONCURRENT)
class FailoverTest {
    private static final Duration LONG = Duration.ofSeconds(45);
    private static final Duration SHORT = Duration.ofSeconds(1);
    private static final String STREAM = new Keys("jobs").ofPartition(0, 1).get(0);

    private final Deque<AutoCloseable> opened = new ArrayDeque<>();
    private LocalRedis master;
    private LocalRedis replica;
    private RedisSentinelCommands<String, String> sentinel;
    private String sentinels;

    @TempDir
    Path directory;

    @AfterEach
    void closeAll() throws Exception {
        for (AutoCloseable each : opened) {
            each.close();
        }
    }

    private <T extends AutoCloseable> T keep(T resource) {
        opened.push(resource);
        return resource;
    }

    private WorkQueue<String> queue(RedisStore.Builder store) {
        return keep(store.build()).workQueue("jobs", Codec.utf8()).build();
    }

    private void startSentinel() throws IOException {
        master = keep(new LocalRedis(directory, "repl-diskless-sync-delay 0"));
        replica = keep(new LocalRedis(directory, "replicaof 127.0.0.1 " + master.port));
        LocalRedis.until(() -> assertThat(replica.admin().info("replication")).contains("master_link_status:up"));
        LocalRedis watcher = keep(new LocalRedis(
                directory,
                "sentinel monitor mail 127.0.0.1 " + master.port + " 1",
                "sentinel down-after-milliseconds mail 3000",
                "sentinel failover-timeout mail 5000",
                "requirepass watch"));
        String uri = "redis://:watch@127.0.0.1:" + watcher.port;
        sentinel =
                keep(RedisClient.create()).connectSentinel(RedisURI.create(uri)).sync();
        LocalRedis.until(() ->
                assertThat(sentinel.replicas("mail")).anyMatch(known -> "ok".equals(known.get("master-link-status"))));
        LocalRedis gone = keep(new LocalRedis(directory));
        gone.kill();
        sentinels = gone.uri() + ", " + uri;
    }

    /** A sentinel closes the connections of the replica that it promotes. */
    private void awaitPromotion() {
        Awaitility.await()
                .atMost(LONG)
                .ignoreException(RedisException.class)
                .until(() -> replica.admin().info("replication").contains("role:master"));
    }

    /** The replica misses two puts, and then takes over. Only the one that waited for it is not lost. */
    private void assertWhatWaitingSaves(
            Supplier<RedisStore.Builder> store, Runnable failOver, Callable<?> addReplicaOfNewMaster) throws Exception {
        WorkQueue<String> careful = queue(store.get().waitForReplicas(1));
        WorkQueue<String> hasty = queue(store.get());
        careful.putAll(List.of("confirmed 1", "confirmed 2"), LONG);
        assertThat(replica.admin().info("keyspace")).contains("db0");
        replica.stopReplicating();

        hasty.put("returned, and lost", LONG);
        CompletableFuture<String> waiting = careful.putAsync("waited");
        LocalRedis.until(() -> assertThat(master.admin().xlen(STREAM)).isEqualTo(4));
        assertThatThrownBy(() -> waiting.get(1, SECONDS)).isInstanceOf(TimeoutException.class);
        master.kill();
        failOver.run();
        awaitPromotion();
        replica.admin().configSet("repl-diskless-sync-delay", "0");
        addReplicaOfNewMaster.call();

        waiting.get(45, SECONDS);
        assertThat(hasty.control().peek(ItemState.READY, 10, LONG))
                .map(item -> new String(item.bytes(), UTF_8))
                .containsExactly("confirmed 1", "confirmed 2", "waited");
    }

    @Test
    void waitingForAReplicaSavesAPutThatASentinelsFailoverWouldLose() throws Exception {
        startSentinel();
        assertWhatWaitingSaves(
                () -> RedisStore.sentinel("mail", sentinels),
                () -> {},
                () -> keep(new LocalRedis(directory, "replicaof 127.0.0.1 " + replica.port)));
    }

    @Test
    void waitingForAReplicaSavesAPutThatAClustersFailoverWouldLose() throws Exception {
        LocalCluster cluster = keep(new LocalCluster(directory));
        String nodes = cluster.nodes.stream().map(LocalRedis::uri).collect(Collectors.joining(","));
        queue(RedisStore.cluster(nodes)).tryPoll(LONG);
        master = cluster.ownerOf(STREAM);
        replica = cluster.addReplicaOf(master);
        assertWhatWaitingSaves(
                () -> RedisStore.cluster(nodes),
                () -> {
                    cluster.nodes.remove(master);
                    replica.admin().clusterFailover(false, true);
                },
                () -> cluster.addReplicaOf(replica));
    }

    @Test
    void withNoReplicaAPutsOutcomeIsUnknownAndTheNextIsNotSent() throws Exception {
        master = keep(new LocalRedis(directory));
        WorkQueue<String> queue = queue(RedisStore.server(master.uri()).waitForReplicas(1));
        queue.settings(LONG);

        assertThatThrownBy(() -> queue.put("sent", Duration.ofSeconds(3))).isInstanceOf(OutcomeUnknownException.class);
        assertThatThrownBy(() -> queue.put("held back", SHORT)).isInstanceOf(DeadlineExceededException.class);
        assertThat(queue.stats(LONG).ready()).isOne();
        keep(new LocalRedis(directory, "replicaof 127.0.0.1 " + master.port));
        master.admin().configSet("repl-diskless-sync-delay", "0");
        queue.put("confirmed", LONG);
        assertThat(queue.stats(LONG).ready()).isEqualTo(2);
    }

    @Test
    void clientsLeaveAnOldMasterThatStillTakesWrites() throws Exception {
        startSentinel();
        WorkQueue<String> queue = queue(RedisStore.sentinel("mail", sentinels).claimTimeout(Duration.ofSeconds(5)));
        queue.put("before", LONG);
        List<String> handled = new CopyOnWriteArrayList<>();
        queue.consume(1, delivery -> handled.add(delivery.item()));
        // So the sentinel can neither make it a replica nor close its connections.
        master.admin().aclSetuser("default", AclSetuserArgs.Builder.removeCommand(CommandType.SLAVEOF));
        sentinel.failover("mail");
        awaitPromotion();
        replica.admin().configResetstat();

        LocalRedis.until(() -> {
            queue.put("after", LONG);
            assertThat(replica.admin().info("commandstats")).contains("cmdstat_xadd");
        });
        queue.put("last", LONG);
        LocalRedis.until(() -> assertThat(handled).contains("last"));
        assertThat(master.admin().info("replication")).contains("role:master");
    }

    @Test
    void wrongMasterNameOrSentinelPasswordIsNamed() throws Exception {
        startSentinel();
        RedisStore unknown = keep(RedisStore.sentinel("post", sentinels).build());
        LocalRedis.until(() -> assertThatThrownBy(() -> unknown.awaitConnected(SHORT))
                .isInstanceOf(DeadlineExceededException.class)
                .hasMessageContaining("post")
                .hasMessageNotContaining("watch"));
        RedisStore denied = keep(
                RedisStore.sentinel("mail", sentinels.replace("watch", "guess")).build());
        assertThatThrownBy(() -> denied.awaitConnected(LONG))
                .isInstanceOf(AccessDeniedException.class)
                .hasMessageNotContaining("guess");
    }
}
