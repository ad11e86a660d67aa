package dev.baton.redis;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.queues.Codec;
import dev.baton.queues.PutOptions;
import dev.baton.queues.WorkQueue;
import dev.baton.redis.internal.Keys;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** Each test has a cluster of its own, which it changes while a producer and two consumers are at work. */
@Execution(ExecutionMode.CONCURRENT)
class ClusterFaultTest {
    private static final Duration LONG = Duration.ofSeconds(45);
    private static final int PARTITIONS = 6;
    private static final int KEYS = 24;
    private static final String STREAM =
            new Keys("jobs").ofPartition(0, PARTITIONS).get(0);

    private final List<RedisStore> stores = new ArrayList<>();
    private final Map<String, List<Integer>> handled = new ConcurrentHashMap<>();
    private final AtomicInteger rounds = new AtomicInteger();
    private LocalCluster cluster;
    private WorkQueue<String> producer;
    private volatile boolean producing = true;
    private CompletableFuture<Void> load;

    @BeforeEach
    void startLoad(@TempDir Path directory) throws IOException {
        cluster = new LocalCluster(directory);
        producer = queue();
        for (int i = 0; i < 2; i++) {
            queue().consume(
                            3,
                            delivery -> handled.computeIfAbsent(
                                            delivery.key().orElseThrow(),
                                            key -> Collections.synchronizedList(new ArrayList<>()))
                                    .add(Integer.valueOf(delivery.item())));
        }
        load = produce();
        awaitProgress();
    }

    @AfterEach
    void stop() {
        producing = false;
        stores.forEach(RedisStore::close);
        Optional.ofNullable(cluster).ifPresent(LocalCluster::close);
    }

    private WorkQueue<String> queue() {
        // Longer than any outage here, so that no claim lapses and no item may come twice.
        RedisStore store = RedisStore.cluster(cluster.nodes.get(0).uri())
                .claimTimeout(Duration.ofSeconds(40))
                .build();
        stores.add(store);
        return store.workQueue("jobs", Codec.utf8())
                .partitions(PARTITIONS)
                .capacity(50 * PARTITIONS)
                .build();
    }

    private CompletableFuture<Void> produce() {
        String item = Integer.toString(rounds.getAndIncrement());
        return CompletableFuture.allOf(IntStream.range(0, KEYS)
                        .mapToObj(key -> producer.putAsync(item, PutOptions.ofKey("key-" + key)))
                        .toArray(CompletableFuture<?>[]::new))
                .thenComposeAsync(
                        stored -> producing ? produce() : CompletableFuture.completedFuture(null),
                        CompletableFuture.delayedExecutor(10, MILLISECONDS));
    }

    private void awaitProgress() {
        int goal = rounds.get() + 5;
        LocalRedis.until(() -> assertThat(handled)
                .hasSize(KEYS)
                .allSatisfy((key, items) -> assertThat(items.size()).isGreaterThan(goal)));
    }

    private List<Integer> finish() throws Exception {
        producing = false;
        load.get(45, SECONDS);
        LocalRedis.until(() -> assertThat(producer.stats(LONG).isEmpty()).isTrue());
        return IntStream.range(0, rounds.get()).boxed().toList();
    }

    @Test
    void movedSlotAndRestartedMasterLoseAndRepeatNothing() throws Exception {
        assertThat(cluster.nodes)
                .as("streams on each master")
                .allSatisfy(node -> assertThat(node.admin().keys("*:items")).hasSize(2));

        LocalRedis source = cluster.ownerOf(STREAM);
        cluster.moveSlotOf(
                STREAM,
                () -> LocalRedis.until(
                        () -> assertThat(source.admin().info("errorstats")).contains("errorstat_TRYAGAIN")));
        awaitProgress();
        LocalRedis owner = cluster.ownerOf(STREAM);
        assertThat(owner).isNotSameAs(source);
        owner.kill();
        owner.start();
        cluster.awaitHealthy();
        awaitProgress();

        List<Integer> all = finish();
        assertThat(handled).allSatisfy((key, items) -> assertThat(items).isEqualTo(all));
    }

    @Test
    void workGoesOnAfterAReplicaTakesOver() throws Exception {
        LocalRedis master = cluster.ownerOf(STREAM);
        LocalRedis replica = cluster.addReplicaOf(master);
        master.kill();
        replica.admin().clusterFailover(false, true);

        int resumed = rounds.get() + 2;
        LocalRedis.until(() -> assertThat(rounds).hasValueGreaterThan(resumed + 5));
        // What the master confirmed last may not have reached the replica.
        List<Integer> all = finish();
        assertThat(handled)
                .allSatisfy((key, items) -> assertThat(items)
                        .endsWith(resumed, all.subList(resumed + 1, all.size()).toArray(Integer[]::new)));
    }
}
