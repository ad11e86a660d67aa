package dev.baton.integration.formats;

import static dev.baton.integration.formats.Sample.BATCH;
import static dev.baton.integration.formats.Sample.CLIENT;
import static dev.baton.integration.formats.Sample.DRAINING;
import static dev.baton.integration.formats.Sample.ESCAPED;
import static dev.baton.integration.formats.Sample.NEVER;
import static dev.baton.integration.formats.Sample.ORDERS;
import static dev.baton.integration.formats.Sample.PERMANENT;
import static dev.baton.integration.formats.Sample.PLAIN;
import static dev.baton.integration.formats.Sample.RENEWED;
import static dev.baton.integration.formats.Sample.ROOT;
import static dev.baton.integration.formats.Sample.TTL;
import static dev.baton.integration.formats.Sample.WAIT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.baton.election.CandidateState;
import dev.baton.election.Election;
import dev.baton.locks.FairLock;
import dev.baton.locks.FairReadWriteLock;
import dev.baton.locks.FairSemaphore;
import dev.baton.queues.Codec;
import dev.baton.queues.PutOptions;
import dev.baton.queues.TurnQueue;
import dev.baton.queues.WorkQueue;
import dev.baton.registry.Lifetime;
import dev.baton.registry.RouteRegistry;
import dev.baton.schedules.Schedule;
import dev.baton.schedules.ScheduleControl;
import dev.baton.schedules.TestClock;
import dev.baton.session.OutcomeUnknownException;
import dev.baton.session.SessionManager;
import dev.baton.shards.ShardGroup;
import dev.baton.testkit.Link;
import dev.baton.testkit.LocalZooKeeper;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import org.apache.zookeeper.server.DataNode;
import org.apache.zookeeper.server.ZKDatabase;
import org.apache.zookeeper.server.persistence.FileTxnSnapLog;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Writes {@code target/formats.txt}, and runs only when named: {@code -Dtest=FixtureWriter}. When a format gets a new
 * version, copy the file to {@code src/test/resources/formats} beside the older ones, which never change.
 */
class FixtureWriter {
    @Test
    void write(@TempDir Path directory) throws Exception {
        try (LocalZooKeeper zooKeeper =
                        LocalZooKeeper.builder().dataDirectory(directory).start();
                Link link = zooKeeper.newLink();
                SessionManager session = SessionManager.builder(zooKeeper.connectString())
                        .clientName(CLIENT)
                        .build();
                SessionManager doomed = SessionManager.builder(link.connectString())
                        .clientName("billing-2")
                        .build()) {
            lines(session);
            elections(session);
            registry(session);
            orderedQueue(session);
            retainedLetter(session);
            WorkQueue<String> mail = WorkQueue.builder(session, ROOT + "/mail", Codec.utf8())
                    .capacity(100)
                    .maxAttempts(2)
                    .backoff(Duration.ofMillis(1), Duration.ofMillis(2))
                    .build();
            mail.putAll(List.of("dead"), WAIT);
            mail.poll(WAIT).orElseThrow().retry("first refusal", WAIT);
            mail.poll(WAIT).orElseThrow().retry("no such mailbox", WAIT);
            mail.putAll(List.of("done", "claimed"), WAIT);
            mail.poll(WAIT).orElseThrow().ack(WAIT);
            assertThat(mail.poll(WAIT)).isPresent();
            mail.put("returned", WAIT);
            WorkQueue<String> lost =
                    WorkQueue.builder(doomed, ROOT + "/mail", Codec.utf8()).build();
            assertThat(lost.poll(WAIT)).isPresent();
            long doomedId = link.sessionId();
            link.cut();
            zooKeeper.expire(doomedId);
            until(() -> mail.stats(WAIT).ready() == 1);
            mail.putAll(List.of("ready", "prêt\n100%"), WAIT);
            mail.put("delayed", PutOptions.ofDelay(Duration.ofSeconds(10)), WAIT);

            zooKeeper.stopAll();
            dump(directory.resolve("server-0").toFile(), "formats.txt");
            zooKeeper.startAll();
            link.heal();
        }
    }

    /** Writes {@code target/schedules.txt}: a paused schedule with a success, a failure, a run and a trigger. */
    @Test
    void writeSchedule(@TempDir Path directory) throws Exception {
        try (LocalZooKeeper zooKeeper =
                        LocalZooKeeper.builder().dataDirectory(directory).start();
                SessionManager session = SessionManager.builder(zooKeeper.connectString())
                        .clientName(CLIENT)
                        .build()) {
            TestClock clock = TestClock.startingAt(Instant.parse("2027-01-01T12:00:00Z"));
            ScheduleControl control = Schedule.control(session, ScheduleFormatsTest.PATH);
            Schedule.builder(session, ScheduleFormatsTest.PATH, ScheduleFormatsTest.NIGHTLY)
                    .clock(clock)
                    .backoff(Duration.ZERO, Duration.ZERO)
                    .start(run -> {
                        if (run.attempt() == 2) {
                            new CountDownLatch(1).await();
                        } else if (run.slot().isAfter(Instant.parse("2027-01-04T00:00:00Z"))) {
                            throw new IllegalStateException("pas prêt");
                        }
                    })
                    .awaitJoined(WAIT);
            clock.advance(Duration.ofDays(2));
            until(() -> control.status(WAIT).lastSuccess().isPresent());
            clock.advance(Duration.ofDays(1));
            until(() -> control.history(WAIT).size() == 3);
            control.trigger(WAIT);
            control.pause(WAIT);

            zooKeeper.stopAll();
            dump(directory.resolve("server-0").toFile(), "schedules.txt");
            zooKeeper.startAll();
        }
    }

    /** Writes {@code target/shards.txt}: two members, of which one declines a shard, and three checkpoints. */
    @Test
    void writeShards(@TempDir Path directory) throws Exception {
        try (LocalZooKeeper zooKeeper =
                        LocalZooKeeper.builder().dataDirectory(directory).start();
                SessionManager session =
                        SessionManager.builder(zooKeeper.connectString()).build()) {
            ShardGroup first = ShardGroup.builder(session, ROOT + "/feeds", 3)
                    .memberId("node-1")
                    .data("node-1.example:80\nzone=eu")
                    .rebalanceDelay(Duration.ZERO)
                    .backoff(NEVER, NEVER)
                    .maxAttempts(1)
                    .runWhileOwner(shard -> {
                        shard.saveCheckpoint("offset=4" + shard.index() + "\nprêt", WAIT);
                        if (shard.index() == 2) {
                            throw new IllegalStateException("On purpose");
                        }
                    })
                    .join();
            until(() -> first.declined().size() == 1
                    && first.owned().stream()
                                    .flatMap(shard -> shard.checkpoint().stream())
                                    .count()
                            == 2);
            ShardGroup second = ShardGroup.builder(session, ROOT + "/feeds", 3)
                    .memberId("node-2")
                    .rebalanceDelay(NEVER)
                    .join();
            until(() -> second.owned().size() == 1);

            zooKeeper.stopAll();
            dump(directory.resolve("server-0").toFile(), "shards.txt");
            zooKeeper.startAll();
        }
    }

    /** Writes {@code target/queues.txt}: what a work queue stores beyond version 1. */
    @Test
    void writeQueues(@TempDir Path directory) throws Exception {
        try (LocalZooKeeper zooKeeper =
                        LocalZooKeeper.builder().dataDirectory(directory).start();
                Link link = zooKeeper.newLink();
                SessionManager session = SessionManager.builder(link.connectString())
                        .clientName(CLIENT)
                        .build()) {
            pausedQueue(session);
            longWait(session);
            sweptMarker(session);
            WorkQueue<String> doomed =
                    WorkQueue.builder(session, ROOT + "/doomed", Codec.utf8()).build();
            doomed.put("left over", WAIT);
            link.loseReplyAndCut(request -> request.paths().stream().anyMatch(path -> path.contains("/deleting-")));
            assertThatThrownBy(() -> doomed.control().delete(Duration.ofSeconds(2)))
                    .isInstanceOf(OutcomeUnknownException.class);

            zooKeeper.stopAll();
            dump(directory.resolve("server-0").toFile(), "queues.txt");
            zooKeeper.startAll();
            link.heal();
        }
    }

    private static void pausedQueue(SessionManager session) throws Exception {
        WorkQueue<String> mail = WorkQueue.builder(session, ROOT + "/mail", Codec.utf8())
                .priorities(3)
                .deduplicationWindow(Duration.ofDays(1))
                .deduplicationLimit(100)
                .build();
        PutOptions traced = PutOptions.NONE.withPriority(2).withHeader("tenant", "société 7");
        mail.put("dead", traced, WAIT);
        mail.poll(WAIT).orElseThrow().deadLetter("no such user", WAIT);
        mail.control().pause(WAIT);
        mail.put("plain", WAIT);
        mail.put("urgent", traced.withDeduplicationId("welcome-17"), WAIT);
        mail.put("delayed", PutOptions.ofDelay(Duration.ofDays(365)).withDeduplicationId("reminder-17"), WAIT);
    }

    private static void longWait(SessionManager session) throws Exception {
        try (WorkQueue<String> ledger = WorkQueue.builder(session, ROOT + "/ledger", Codec.utf8())
                .partitions(1)
                .build()) {
            ledger.put("waits", WAIT);
            ledger.poll(WAIT).orElseThrow().retryLater(Duration.ofDays(365), WAIT);
        }
    }

    private static void sweptMarker(SessionManager session) throws Exception {
        try (WorkQueue<String> swept = WorkQueue.builder(session, ROOT + "/swept", Codec.utf8())
                .deduplicationWindow(Duration.ofMillis(1))
                .deduplicationLimit(1)
                .build()) {
            swept.put("a", PutOptions.NONE.withDeduplicationId("a"), WAIT);
            await().atMost(WAIT)
                    .ignoreExceptions()
                    .until(() -> !swept.put("b", PutOptions.NONE.withDeduplicationId("b"), WAIT)
                            .isEmpty());
        }
    }

    private static void lines(SessionManager session) throws Exception {
        FairLock mutex = FairLock.of(session, ROOT + "/mutex");
        mutex.withLabel("holder").acquire(WAIT);
        var waiter = mutex.withLabel("waiter").acquireAsync();

        FairReadWriteLock shared =
                FairReadWriteLock.of(session, ROOT + "/read-write").withLabel("downgraded");
        shared.downgrade(shared.writeLock().acquire(WAIT), WAIT);
        shared.withLabel("reader").readLock().acquire(WAIT);
        var writer = shared.withLabel("writer").writeLock().acquireAsync();

        FairSemaphore semaphore = FairSemaphore.of(session, ROOT + "/semaphore", 3);
        semaphore.withLabel("holder").acquire(2, WAIT);
        var seeker = semaphore.withLabel("waiter").acquireAsync(2);

        TurnQueue turns = TurnQueue.of(session, ROOT + "/turns");
        turns.join("holder", WAIT).awaitTurn(WAIT);
        turns.join("waiter", WAIT);
        assertThat(List.of(waiter, writer, seeker)).noneMatch(Future::isDone);
    }

    private static void elections(SessionManager session) throws Exception {
        Election.builder(session, ROOT + "/held")
                .candidateId("node-1")
                .data("node-1.example:80\nzone=eu")
                .join()
                .awaitLeadership(WAIT);
        Election standby =
                Election.builder(session, ROOT + "/held").candidateId("node-2").join();
        until(() -> standby.state() == CandidateState.STANDBY);

        Election released = Election.builder(session, ROOT + "/released").join();
        released.awaitLeadership(WAIT);
        assertThat(released.closeAsync()).succeedsWithin(WAIT);
    }

    private static void registry(SessionManager session) throws Exception {
        String base = ROOT + "/services";
        RouteRegistry registry = RouteRegistry.of(session, base);
        registry.register(ORDERS, PLAIN, WAIT);
        RouteRegistry.builder(session, base).springCloudPayload(true).build().register(ORDERS, DRAINING, WAIT);
        RouteRegistry.builder(session, base)
                .lifetime(Lifetime.permanent())
                .build()
                .register(ESCAPED, PERMANENT, WAIT);
        RouteRegistry.builder(session, base).lifetime(Lifetime.ttl(TTL)).build().register(BATCH, RENEWED, WAIT);
        registry.compareAndSetSettings("orders", 0, Map.of("retries", "3", "timeout", "500ms"), WAIT);
        registry.subscribe("orders", WAIT);
    }

    private static void orderedQueue(SessionManager session) throws Exception {
        WorkQueue<String> ledger = WorkQueue.builder(session, ROOT + "/ledger", Codec.utf8())
                .partitions(2)
                .build();
        for (String key : List.of("a", "b", "c", "d")) {
            ledger.putAll(List.of(key + "1", key + "2"), PutOptions.ofKey(key), WAIT);
        }
    }

    private static void retainedLetter(SessionManager session) throws Exception {
        WorkQueue<String> reports = WorkQueue.builder(session, ROOT + "/reports", Codec.utf8())
                .maxAttempts(1)
                .deadLetterRetention(TTL)
                .build();
        reports.put("retained", WAIT);
        reports.poll(WAIT).orElseThrow().retry("out of paper", WAIT);
    }

    private static void until(Callable<Boolean> condition) {
        await().atMost(WAIT).until(condition);
    }

    /** In the order of creation, which is that of the tokens. */
    private static void dump(File data, String name) throws Exception {
        ZKDatabase database = new ZKDatabase(new FileTxnSnapLog(data, data));
        database.loadDataBase();
        List<Map.Entry<Long, StoredNode>> nodes = new ArrayList<>();
        List<String> paths = new ArrayList<>(List.of(ROOT));
        for (int i = 0; i < paths.size(); i++) {
            String path = paths.get(i);
            DataNode node = database.getNode(path);
            nodes.add(Map.entry(node.stat.getCzxid(), StoredNode.of(path, node)));
            node.getChildren().stream().sorted().forEach(child -> paths.add(path + "/" + child));
        }
        database.close();
        nodes.sort(Map.Entry.comparingByKey());
        List<String> lines = new ArrayList<>(List.of(StoredNode.COLUMNS));
        nodes.forEach(node -> lines.add(node.getValue().line()));
        Files.write(Path.of("target", name), lines);
    }
}
