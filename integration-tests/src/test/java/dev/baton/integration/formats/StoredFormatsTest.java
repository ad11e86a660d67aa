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
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import dev.baton.election.Candidate;
import dev.baton.election.CandidateState;
import dev.baton.election.Election;
import dev.baton.election.ElectionObserver;
import dev.baton.election.Master;
import dev.baton.locks.FairLock;
import dev.baton.locks.FairReadWriteLock;
import dev.baton.locks.FairSemaphore;
import dev.baton.queues.Codec;
import dev.baton.queues.DeadLetter;
import dev.baton.queues.PolledDelivery;
import dev.baton.queues.PutOptions;
import dev.baton.queues.QueueStats;
import dev.baton.queues.Ticket;
import dev.baton.queues.TurnQueue;
import dev.baton.queues.WorkQueue;
import dev.baton.registry.Lifetime;
import dev.baton.registry.RouteRegistry;
import dev.baton.registry.RouteTable;
import dev.baton.registry.ServiceRoute;
import dev.baton.session.IncompatibleException;
import dev.baton.session.Participant;
import dev.baton.session.SessionManager;
import dev.baton.testkit.LocalZooKeeper;
import dev.baton.testkit.ZooKeeperExtension;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.zookeeper.CreateMode;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInfo;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** What version 1 of each format stored must stay readable. {@link FixtureWriter} made the fixture. */
@ExtendWith(ZooKeeperExtension.class)
@Execution(ExecutionMode.CONCURRENT)
class StoredFormatsTest {
    private static final Path FIXTURE = Path.of("src/test/resources/formats/v1.txt");

    /** Owns the fixture's ephemeral nodes, as the process that wrote them did. */
    private SessionManager older;

    private SessionManager session;
    private List<StoredNode> nodes;

    @BeforeEach
    void load(LocalZooKeeper zooKeeper, TestInfo test) throws Exception {
        String chroot = "/" + test.getTestMethod().orElseThrow().getName();
        older = SessionManager.builder(zooKeeper.connectString() + chroot).build();
        session = SessionManager.builder(zooKeeper.connectString() + chroot).build();
        older.awaitConnected(WAIT);
        nodes = StoredNode.load(FIXTURE, older.curator());
    }

    @AfterEach
    void close() {
        session.close();
        older.close();
    }

    @Test
    void aMutexExcludesUntilItsOldContendersAreGone() throws Exception {
        FairLock mutex = FairLock.of(session, ROOT + "/mutex");

        assertHolderAndWaiter(mutex.participants(WAIT));
        assertThat(mutex.tryAcquire()).isEmpty();
        older.close();
        assertThat(mutex.acquire(WAIT).isValid()).isTrue();
    }

    @Test
    void aReadWriteLockKeepsItsReadersAndItsWriterInOrder() throws Exception {
        FairReadWriteLock lock = FairReadWriteLock.of(session, ROOT + "/read-write");

        assertThat(lock.readLock().participants(WAIT))
                .extracting(Participant::label, Participant::isShared, Participant::isHolder)
                .containsExactly(
                        tuple("downgraded", true, true), tuple("reader", true, true), tuple("writer", false, false));
        assertThat(lock.readLock().tryAcquire()).isEmpty();
        older.close();
        assertThat(lock.writeLock().acquire(WAIT).isValid()).isTrue();
    }

    @Test
    void aSemaphoreKeepsItsLimitAndItsPermits() throws Exception {
        FairSemaphore semaphore = FairSemaphore.of(session, ROOT + "/semaphore", 3);

        assertHolderAndWaiter(semaphore.participants(WAIT));
        assertThatThrownBy(
                        () -> FairSemaphore.of(session, ROOT + "/semaphore", 4).acquire(WAIT))
                .isInstanceOf(IncompatibleException.class);
        older.curator().delete().forPath(pathWith("-gate-"));
        assertThat(semaphore.tryAcquire(2)).isEmpty();
        assertThat(semaphore.tryAcquire(1)).isPresent();
    }

    @Test
    void aNewTicketStandsBehindTheOldOnes() throws Exception {
        TurnQueue turns = TurnQueue.of(session, ROOT + "/turns");

        assertHolderAndWaiter(turns.participants(WAIT));
        Ticket ticket = turns.join("new", WAIT);
        assertThat(turns.participants(WAIT)).extracting(Participant::label).containsExactly("holder", "waiter", "new");
        older.close();
        assertThat(ticket.awaitTurn(WAIT).isValid()).isTrue();
    }

    @Test
    void anElectionKeepsItsMasterUntilThatIsGone() throws Exception {
        ElectionObserver observer = Election.observe(session, ROOT + "/held");

        assertThat(observer.awaitKnown(WAIT).master().map(Master::data)).contains("node-1.example:80\nzone=eu");
        assertThat(observer.candidates(WAIT))
                .extracting(Candidate::id, Candidate::isMaster)
                .containsExactly(tuple("node-1", true), tuple("node-2", false));
        Election election =
                Election.builder(session, ROOT + "/held").takeoverDelay(NEVER).join();
        await().atMost(WAIT).until(() -> election.state() == CandidateState.STANDBY);
        older.close();
        await().atMost(WAIT).until(() -> election.state() == CandidateState.TAKING_OVER);
    }

    @Test
    void aCleanStepDownSparesTheNextMasterItsWait() throws Exception {
        assertThat(Election.existsAt(session, ROOT + "/released", WAIT)).isTrue();
        Election election = Election.builder(session, ROOT + "/released")
                .takeoverDelay(NEVER)
                .join();

        assertThat(election.awaitLeadership(WAIT).isValid()).isTrue();
    }

    @Test
    void aQueueDeliversEveryItemThatWasNotDone() throws Exception {
        WorkQueue<String> mail = queue("/mail");
        assertThat(mail.stats(WAIT))
                .extracting(QueueStats::ready, QueueStats::inFlight, QueueStats::delayed, QueueStats::dead)
                .containsExactly(3L, 1L, 1L, 1L);
        assertThat(mail.deadLetters().list(10, WAIT))
                .extracting(
                        letter -> new String(letter.bytes(), StandardCharsets.UTF_8),
                        DeadLetter::attempts,
                        DeadLetter::lastError)
                .containsExactly(tuple("dead", 2, "no such mailbox"));

        List<String> expected =
                new ArrayList<>(List.of("returned#2", "claimed#2", "ready#1", "prêt\n100%#1", "dead#1", "new#1"));
        // The item's due time is in its name, and this machine's clock may be behind the writer's.
        String delayed = nodes.stream()
                .filter(node ->
                        node.path().contains("/delayed/") && !node.data().isEmpty())
                .map(node -> node.path().substring(node.parent().length() + 1))
                .findFirst()
                .orElseThrow();
        boolean due = Long.parseLong(delayed.substring(0, delayed.indexOf('-'))) < System.currentTimeMillis();
        if (due) {
            expected.add("delayed#1");
        }
        older.close();
        assertThat(mail.deadLetters().requeueAll(WAIT)).isEqualTo(1);
        mail.put("new", WAIT);

        assertThat(take(mail, expected.size()))
                .map(each -> each.item() + "#" + each.attempt())
                .containsExactlyInAnyOrderElementsOf(expected);
        assertThat(mail.stats(WAIT))
                .extracting(QueueStats::ready, QueueStats::inFlight, QueueStats::delayed, QueueStats::dead)
                .containsExactly(0L, 0L, due ? 0L : 1L, 0L);
    }

    @Test
    void aDeadLetterWithARetentionCanBeRequeued() throws Exception {
        WorkQueue<String> reports = queue("/reports");

        assertHasTtl("/reports/dead/");
        assertThat(reports.settings(WAIT).deadLetterRetention()).contains(TTL);
        assertThat(reports.deadLetters().list(10, WAIT))
                .map(DeadLetter::lastError)
                .containsExactly("out of paper");
        assertThat(reports.deadLetters().requeueAll(WAIT)).isEqualTo(1);
        assertThat(take(reports, 1)).map(PolledDelivery::item).containsExactly("retained");
    }

    @Test
    void aQueueKeepsItsSettings() throws Exception {
        WorkQueue.Builder<String> same = WorkQueue.builder(session, ROOT + "/mail", Codec.utf8())
                .capacity(100)
                .maxAttempts(2)
                .backoff(Duration.ofMillis(1), Duration.ofMillis(2));

        assertThat(same.build().settings(WAIT).maxAttempts()).isEqualTo(2);
        assertThatThrownBy(() -> same.capacity(99).build().settings(WAIT)).isInstanceOf(IncompatibleException.class);
    }

    @Test
    void aKeyStaysInItsPartitionAndInOrder() throws Exception {
        WorkQueue<String> ledger = queue("/ledger");
        List<String> keys = List.of("a", "b", "c", "d");
        for (String key : keys) {
            ledger.put(key + "3", PutOptions.ofKey(key), WAIT);
        }

        for (String key : keys) {
            assertThat(partitionsHolding(key + "3")).hasSize(1).isEqualTo(partitionsHolding(key + "1"));
        }
        List<PolledDelivery<String>> taken = take(ledger, 12);
        for (String key : keys) {
            assertThat(taken)
                    .filteredOn(each -> each.key().orElseThrow().equals(key))
                    .map(PolledDelivery::item)
                    .containsExactly(key + "1", key + "2", key + "3");
        }
    }

    @Test
    void aRegistryKeepsItsRoutesSettingsAndSubscribers() throws Exception {
        RouteRegistry registry = RouteRegistry.of(session, ROOT + "/services");
        RouteTable table = registry.watchAll(WAIT);
        ServiceRoute permanent = ServiceRoute.of(ESCAPED, List.of(PERMANENT));
        ServiceRoute renewed = ServiceRoute.of(BATCH, List.of(RENEWED));

        assertThat(table.routes())
                .containsExactly(renewed, ServiceRoute.of(ORDERS, List.of(PLAIN, DRAINING)), permanent);
        assertThat(registry.settings("orders", WAIT).values()).isEqualTo(Map.of("retries", "3", "timeout", "500ms"));
        assertThat(registry.subscribers("orders", WAIT)).containsExactly(CLIENT);

        registry.register(ORDERS, PLAIN.withWeight(4), WAIT);
        older.close();
        await().atMost(WAIT)
                .untilAsserted(() -> assertThat(table.routes())
                        .containsExactly(renewed, ServiceRoute.of(ORDERS, List.of(PLAIN.withWeight(4))), permanent));
    }

    @Test
    void anInstanceWithATtlCanBeTakenOver() throws Exception {
        RouteRegistry registry = RouteRegistry.builder(session, ROOT + "/services")
                .lifetime(Lifetime.ttl(TTL))
                .build();

        assertHasTtl("/services/batch/");
        registry.register(BATCH, RENEWED.withWeight(2), WAIT);
        assertThat(registry.list(WAIT)).contains(ServiceRoute.of(BATCH, List.of(RENEWED.withWeight(2))));
    }

    private void assertHasTtl(String below) {
        assertThat(nodes)
                .filteredOn(node ->
                        node.path().startsWith(ROOT + below) && !node.data().isEmpty())
                .extracting(StoredNode::mode, StoredNode::ttl)
                .containsExactly(tuple(CreateMode.PERSISTENT_WITH_TTL, TTL.toMillis()));
    }

    private static void assertHolderAndWaiter(List<Participant> participants) {
        assertThat(participants)
                .extracting(Participant::label, Participant::isHolder)
                .containsExactly(tuple("holder", true), tuple("waiter", false));
    }

    private WorkQueue<String> queue(String name) {
        return WorkQueue.builder(session, ROOT + name, Codec.utf8()).mustExist().build();
    }

    private static List<PolledDelivery<String>> take(WorkQueue<String> queue, int count) throws InterruptedException {
        List<PolledDelivery<String>> taken = new ArrayList<>();
        while (taken.size() < count) {
            PolledDelivery<String> next = queue.poll(WAIT).orElseThrow();
            next.ack(WAIT);
            taken.add(next);
        }
        return taken;
    }

    private List<String> partitionsHolding(String item) throws Exception {
        List<String> partitions = new ArrayList<>();
        for (String partition : List.of(ROOT + "/ledger/p0", ROOT + "/ledger/p1")) {
            for (String segment : older.curator().getChildren().forPath(partition)) {
                for (String name : older.curator().getChildren().forPath(partition + "/" + segment)) {
                    byte[] record = older.curator().getData().forPath(partition + "/" + segment + "/" + name);
                    if (new String(record, StandardCharsets.ISO_8859_1).endsWith(item)) {
                        partitions.add(partition);
                    }
                }
            }
        }
        return partitions;
    }

    private String pathWith(String part) {
        return nodes.stream()
                .map(StoredNode::path)
                .filter(path -> path.contains(part))
                .findFirst()
                .orElseThrow();
    }
}
