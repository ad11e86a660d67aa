package dev.baton.queues;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.queues.contract.QueueFixture;
import dev.baton.session.LimitExceededException;
import dev.baton.session.SessionManager;
import dev.baton.testkit.ChildJvm;
import dev.baton.testkit.Link;
import dev.baton.testkit.LocalZooKeeper;
import dev.baton.testkit.SeenRequest;
import dev.baton.testkit.internal.ServerProcess;
import io.micrometer.core.instrument.MeterRegistry;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Predicate;
import org.apache.zookeeper.Quotas;
import org.apache.zookeeper.StatsTrack;
import org.apache.zookeeper.ZooKeeper;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** A queue under a hard count quota. A server reads whether to enforce quotas only once, so it has a JVM of its own. */
@Execution(ExecutionMode.CONCURRENT)
class WorkQueueQuotaTest extends QueueFixture {
    private static final int PORT = LocalZooKeeper.freePort();
    private static ChildJvm server;
    private static SessionManager operator;

    private final String path = "/" + UUID.randomUUID();

    @BeforeAll
    static void startServer(@TempDir Path data) throws Exception {
        Map<String, String> settings = Map.of("tickTime", "500", "forceSync", "no", "enforceQuota", "true");
        server = ChildJvm.start(
                ServerProcess.class,
                ServerProcess.configure(data, 0, PORT, List.of(), settings).toString());
        operator = SessionManager.builder(ServerProcess.HOST + ":" + PORT).build();
        operator.awaitConnected(LONG);
    }

    @AfterAll
    static void stopServer() {
        operator.close();
        server.close();
    }

    @Override
    protected LinkedClient connect(MeterRegistry registry) {
        return new LinkedClient(Link.toPorts(List.of(PORT)), path, registry);
    }

    /** Sets the quota to so many nodes more than the queue has now. */
    private void leaveRoomFor(int nodes) throws Exception {
        ZooKeeper zooKeeper = operator.curator().getZookeeperClient().getZooKeeper();
        StatsTrack quota = new StatsTrack();
        quota.setCountHardLimit(1 + zooKeeper.getAllChildrenNumber(path) + nodes);
        operator.curator()
                .create()
                .orSetData()
                .creatingParentsIfNeeded()
                .forPath(Quotas.limitPath(path), quota.getStatsBytes());
        if (zooKeeper.exists(Quotas.statPath(path), false) == null) {
            operator.curator().create().forPath(Quotas.statPath(path), new StatsTrack().getStatsBytes());
        }
    }

    private void fill(int items) throws Exception {
        try (WorkQueue<String> producer = queue()) {
            producer.putAll(numbers(items), LONG);
        }
    }

    private static void awaitTries(LinkedClient client, Predicate<SeenRequest> which) {
        eventually(() -> assertThat(client.sent()).filteredOn(which).hasSizeGreaterThan(2));
    }

    @Test
    void newConsumerThatFindsNoRoomWaitsAndGoesOnOnceThereIsSome() throws Exception {
        fill(200);
        leaveRoomFor(0);
        assertThatThrownBy(() -> queue().put("refused", LONG)).isInstanceOf(LimitExceededException.class);
        LinkedClient client = (LinkedClient) client();
        WorkQueue<String> queue = queue(client, options -> options);
        List<String> handled = collect(queue);
        awaitTries(client, SeenRequest::isWrite);
        assertThat(client.sent()).filteredOn(SeenRequest::isWrite).hasSizeLessThan(10);

        leaveRoomFor(10);
        awaitEmpty(queue);
        assertThat(handled).isEqualTo(numbers(200));
    }

    @Test
    void newConsumerNeedsRoomForOnlyItselfAndOneClaim() throws Exception {
        fill(200);
        leaveRoomFor(2);

        assertThat(drain(queue())).isEqualTo(numbers(200));
    }

    @Test
    void retryThatFindsNoRoomIsStoredOnceAnAcknowledgementHasMadeSome() throws Exception {
        fill(8);
        LinkedClient client = (LinkedClient) client();
        WorkQueue<String> queue = queue(client, options -> options);
        List<CompletableFuture<Void>> running = new CopyOnWriteArrayList<>();
        queue.consumeAsync(8, delivery -> {
            CompletableFuture<Void> work = new CompletableFuture<>();
            running.add(work);
            return work;
        });
        eventually(() -> assertThat(running).hasSize(8));
        leaveRoomFor(0);
        running.get(0).completeExceptionally(new RetryLaterException(Duration.ofDays(1)));
        awaitTries(client, LinkedClient::isSettlement);

        running.forEach(work -> work.complete(null));
        assertCounts(queue, 0, 0, 1, 0);
        assertThat(peek(queue, ItemState.DELAYED))
                .extracting(QueuedItem::attempts)
                .containsExactly(0);
    }

    @Test
    void purgeNeedsNoRoom() throws Exception {
        fill(2_000);
        leaveRoomFor(-1_000);

        assertThat(queue().control().purge(LONG)).isEqualTo(2_000);
    }
}
