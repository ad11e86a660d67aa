package dev.baton.integration;

import static java.util.concurrent.TimeUnit.SECONDS;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.baton.election.Election;
import dev.baton.election.ElectionObserver;
import dev.baton.locks.FairLock;
import dev.baton.locks.FairReadWriteLock;
import dev.baton.locks.FairSemaphore;
import dev.baton.locks.Hold;
import dev.baton.locks.KeyedLocks;
import dev.baton.queues.Codec;
import dev.baton.queues.PutOptions;
import dev.baton.queues.Ticket;
import dev.baton.queues.TurnQueue;
import dev.baton.queues.WorkQueue;
import dev.baton.registry.Endpoint;
import dev.baton.registry.Registration;
import dev.baton.registry.RouteRegistry;
import dev.baton.registry.RouteTable;
import dev.baton.registry.ServiceDescriptor;
import dev.baton.registry.ServiceRoute;
import dev.baton.session.Grant;
import dev.baton.session.GrantLostException;
import dev.baton.session.SessionManager;
import dev.baton.session.Writes;
import dev.baton.shards.ShardGroup;
import dev.baton.shards.ShardObserver;
import dev.baton.testkit.ChildJvm;
import dev.baton.testkit.Link;
import dev.baton.testkit.LocalZooKeeper;
import dev.baton.testkit.SeenRequest;
import dev.baton.testkit.SeenRequest.Kind;
import dev.baton.testkit.internal.ServerProcess;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** The recipes on Debian's ZooKeeper 3.8, whose events carry no zxid and which keeps one watch mode per connection and path. */
@Execution(ExecutionMode.CONCURRENT)
class OlderServerTest {
    private static final Path SERVER_JAR = Path.of("/usr/share/java/zookeeper.jar");
    private static final Duration WAIT = Duration.ofSeconds(60);
    private static final ServiceDescriptor ORDERS = ServiceDescriptor.of("orders");

    private static int port;
    private static ChildJvm server;

    private final String path = "/" + UUID.randomUUID();
    private final List<SessionManager> sessions = new ArrayList<>();
    private final Link link = Link.toPorts(List.of(port));

    @BeforeAll
    static void startServer(@TempDir Path data) throws Exception {
        require(Files.exists(SERVER_JAR), "Debian's package zookeeper is not installed: there is no " + SERVER_JAR);
        Path testkit = Path.of(ServerProcess.class
                .getProtectionDomain()
                .getCodeSource()
                .getLocation()
                .toURI());
        port = LocalZooKeeper.freePort();
        Path config = ServerProcess.configure(data, 0, port, List.of(), Map.of("tickTime", "500", "forceSync", "no"));
        server = ChildJvm.start(
                List.of(
                        "-XX:TieredStopAtLevel=1",
                        "-Xmx256m",
                        "-cp",
                        SERVER_JAR + ":/usr/share/java/slf4j-nop.jar:" + testkit),
                ServerProcess.class,
                config.toString());
        String status =
                await().atMost(WAIT).until(() -> ServerProcess.ask(port, "srvr"), text -> text.contains("Mode:"));
        require(status.contains("version: 3.8."), SERVER_JAR + " is not ZooKeeper 3.8: " + status);
    }

    @AfterAll
    static void stopServer() {
        if (server != null) {
            server.close();
        }
    }

    @AfterEach
    void closeClients() {
        sessions.forEach(SessionManager::close);
        link.close();
    }

    @Test
    void withoutZxidsThereIsNoBatonAndTheSuccessorListsTheLine() throws Exception {
        Hold holder = FairLock.of(direct(), path).acquire(WAIT);
        CompletableFuture<Hold> next = watchingWaiter();
        holder.close();
        assertThat(get(next).token()).isGreaterThan(holder.token());
        assertThat(listingsOfTheLine()).isOne();
    }

    @Test
    void keysGetTheirTokensFromMergedTransactionsAndLeaveNothing() throws Exception {
        SessionManager session = direct();
        KeyedLocks locks = KeyedLocks.of(session, path);
        List<CompletableFuture<Hold>> holds = new ArrayList<>();
        for (int key = 0; key < 50; key++) {
            holds.add(locks.forKey("" + key).acquireAsync());
        }
        for (int key = 0; key < 50; key++) {
            Hold hold = get(holds.get(key));
            assertThat(locks.forKey("" + key).participants(WAIT).get(0).token()).isEqualTo(hold.token());
            hold.release(WAIT);
            assertThat(session.curator().checkExists().forPath(path + "/" + key))
                    .isNull();
        }
    }

    @Test
    void aWriteAndADeleteWithEqualMissingZxidsGrantNothing() throws Exception {
        SessionManager session = direct();
        Hold holder = FairLock.of(session, path).acquire(WAIT);
        String held = session.curator().getChildren().forPath(path).get(0);
        FairLock.of(session, path).acquireAsync();
        eventually(() -> session.curator().getChildren().forPath(path).size() == 2);
        String middle = path + "/"
                + session.curator().getChildren().forPath(path).stream()
                        .filter(name -> !name.equals(held))
                        .findFirst()
                        .orElseThrow();
        CompletableFuture<Hold> last = watchingWaiter();
        session.curator().setData().forPath(middle, new byte[0]);
        session.curator().delete().forPath(middle);
        eventually(() ->
                link.requests().stream().anyMatch(request -> request.paths().contains(path + "/" + held)));
        assertThat(last).isNotDone();
        holder.close();
        assertThat(get(last).isValid()).isTrue();
    }

    @Test
    void aHoldRenewsItsLeaseAndFencesItsWrites() throws Exception {
        SessionManager session = connect(link.connectString(), Duration.ofSeconds(8));
        Hold hold = FairLock.of(session, path + "/lock").acquire(WAIT);
        long firstDeadline = System.nanoTime() + hold.timeLeft().toNanos();
        eventually(() ->
                System.nanoTime() + hold.timeLeft().toNanos() > firstDeadline + SECONDS.toNanos(1) && hold.isValid());
        hold.write(Writes.transaction().create(path + "/value", new byte[] {1}), WAIT);
        direct().curator().delete().deletingChildrenIfNeeded().forPath(path + "/lock");
        assertThatThrownBy(() -> hold.write(Writes.transaction().delete(path + "/value"), WAIT))
                .isInstanceOf(GrantLostException.class);
        assertThat(session.curator().getData().forPath(path + "/value")).containsExactly(1);
    }

    @Test
    void readersShareAndAWriterWaitsForThemAll() throws Exception {
        Hold first = FairReadWriteLock.of(direct(), path).readLock().acquire(WAIT);
        Hold second = FairReadWriteLock.of(direct(), path).readLock().acquire(WAIT);
        FairLock write = FairReadWriteLock.of(direct(), path).writeLock();
        second.release(WAIT);
        assertThat(write.tryAcquire()).isEmpty();
        CompletableFuture<Hold> writer = write.acquireAsync();
        first.close();
        assertThat(get(writer).token()).isGreaterThan(second.token());
    }

    @Test
    void aSemaphoreKeepsItsLimit() throws Exception {
        Hold two = FairSemaphore.of(direct(), path, 3).acquire(2, WAIT);
        FairSemaphore other = FairSemaphore.of(direct(), path, 3);
        assertThat(other.tryAcquire(2)).isEmpty();
        CompletableFuture<Hold> all = other.acquireAsync(3);
        two.close();
        assertThat(get(all).isValid()).isTrue();
    }

    @Test
    void turnsComeInOrder() throws Exception {
        Ticket first = TurnQueue.of(direct(), path).join("first", WAIT);
        Ticket second = TurnQueue.of(direct(), path).join("second", WAIT);
        long token = first.awaitTurn(WAIT).token();
        assertThat(second.position(WAIT)).isOne();
        first.close();
        assertThat(second.awaitTurn(WAIT).token()).isGreaterThan(token);
    }

    @Test
    void aStandbyTakesOverAndItsOwnObserverSeesThat() throws Exception {
        Election first = Election.builder(direct(), path).candidateId("first").join();
        Grant term = first.awaitLeadership(WAIT);
        SessionManager session = direct();
        Election second = Election.builder(session, path).candidateId("second").join();
        ElectionObserver observer = Election.observe(session, path);
        eventually(() -> first.candidates(WAIT).size() == 2);
        assertThat(second.leadership()).isEmpty();
        first.close();
        long token = second.awaitLeadership(WAIT).token();
        assertThat(token).isGreaterThan(term.token());
        eventually(() -> observer.current()
                .master()
                .filter(master -> master.token() == token)
                .isPresent());
    }

    @Test
    void aQueueStoresAPutOnceThoughItsReplyIsLostAndKeepsAKeyInOrder() throws Exception {
        List<String> items = IntStream.range(0, 50).mapToObj(Integer::toString).toList();
        List<String> handled = new CopyOnWriteArrayList<>();
        WorkQueue<String> producer =
                WorkQueue.builder(linked(), path, Codec.utf8()).partitions(2).build();
        producer.put("first", PutOptions.ofKey("key"), WAIT);
        WorkQueue.builder(direct(), path, Codec.utf8()).build().consume(4, delivery -> handled.add(delivery.item()));
        CompletableFuture<SeenRequest> lost = link.loseReply(SeenRequest::isWrite);
        producer.putAll(items, PutOptions.ofKey("key"), WAIT);
        get(lost);
        eventually(() -> producer.stats(WAIT).isEmpty());
        assertThat(handled)
                .containsExactlyElementsOf(
                        Stream.concat(Stream.of("first"), items.stream()).toList());
    }

    @Test
    void tablesAndAProviderOnOneConnectionKeepAllTheirWatches() throws Exception {
        RouteRegistry registry = RouteRegistry.of(linked(), path);
        RouteTable all = registry.watchAll(WAIT);
        RouteTable one = registry.watch(List.of("orders"), WAIT);
        Registration mine = registry.register(ORDERS, Endpoint.of("mine", 1), WAIT);
        RouteRegistry elsewhere = RouteRegistry.of(direct(), path);
        Registration theirs = elsewhere.register(ORDERS, Endpoint.of("theirs", 1), WAIT);
        for (int weight = 2; weight < 6; weight++) {
            if (weight == 4) {
                link.drop();
            }
            mine.update(mine.endpoint().withWeight(weight), WAIT);
            theirs.update(theirs.endpoint().withWeight(weight), WAIT);
            // The provider must hear of this to register again, and the tables of that.
            elsewhere.removeAddress("mine", 1, WAIT);
            eventually(() -> shows(elsewhere.list(WAIT), mine, theirs)
                    && shows(all.routes(), mine, theirs)
                    && shows(one.routes(), mine, theirs));
        }
        one.close();
        theirs.close();
        eventually(() -> shows(all.routes(), mine));
    }

    @Test
    void closingATableRemovesItsWatchAndSparesTheConnectionAndALaterTable() throws Exception {
        RouteRegistry registry = RouteRegistry.of(linked(), path);
        try (RouteTable first = registry.watchAll(WAIT)) {
            assertThat(ServerProcess.ask(port, "wchp")).contains(path);
        }
        eventually(() -> !ServerProcess.ask(port, "wchp").contains(path));
        RouteTable table = registry.watchAll(WAIT);
        Registration theirs = RouteRegistry.of(direct(), path).register(ORDERS, Endpoint.of("theirs", 1), WAIT);
        eventually(() -> shows(table.routes(), theirs));
        assertThat(link.requests())
                .extracting(SeenRequest::kind)
                .contains(Kind.REMOVE_WATCHES)
                .doesNotContain(Kind.SET_WATCHES);
    }

    @Test
    void shardsMoveToANewMemberAndAnObserverOnItsSessionFollows() throws Exception {
        ShardGroup first = ShardGroup.builder(direct(), path, 4).join();
        eventually(() -> first.owned().size() == 4);
        SessionManager shared = direct();
        ShardObserver observer = ShardGroup.observe(shared, path);
        ShardGroup second =
                ShardGroup.builder(shared, path, 4).memberId("second").join();
        second.awaitJoined(WAIT);

        first.close();

        eventually(() -> second.owned().size() == 4);
        eventually(() -> observer.current()
                .ownerOf(3)
                .filter(owner -> owner.id().equals("second"))
                .isPresent());
    }

    private static void require(boolean present, String otherwise) {
        assertThat(present || System.getenv("BATON_REQUIRE_TOOLS") == null)
                .as(otherwise)
                .isTrue();
        assumeTrue(present, otherwise);
    }

    private static boolean shows(List<ServiceRoute> routes, Registration... registrations) {
        return routes.stream()
                .flatMap(route -> route.endpoints().stream())
                .collect(toSet())
                .equals(Stream.of(registrations).map(Registration::endpoint).collect(toSet()));
    }

    /** Joins the line through the link, and returns once the server has its watches on the node ahead. */
    private CompletableFuture<Hold> watchingWaiter() throws Exception {
        SessionManager session = linked();
        CompletableFuture<Hold> waiter = FairLock.of(session, path).acquireAsync();
        eventually(() -> link.requests().stream()
                .dropWhile(request -> request.kind() != Kind.GET_DATA)
                .anyMatch(request -> request.kind() == Kind.GET_CHILDREN));
        session.curator().checkExists().forPath(path);
        link.resetCounts();
        return waiter;
    }

    private long listingsOfTheLine() {
        return link.requests().stream()
                .filter(request ->
                        request.kind() == Kind.GET_CHILDREN && request.paths().contains(path))
                .count();
    }

    private SessionManager direct() throws InterruptedException {
        return connect(ServerProcess.HOST + ":" + port, WAIT);
    }

    private SessionManager linked() throws InterruptedException {
        return connect(link.connectString(), WAIT);
    }

    private SessionManager connect(String servers, Duration sessionTimeout) throws InterruptedException {
        SessionManager session =
                SessionManager.builder(servers).sessionTimeout(sessionTimeout).build();
        sessions.add(session);
        session.awaitConnected(WAIT);
        return session;
    }

    private static <T> T get(CompletableFuture<T> future) throws Exception {
        return future.get(WAIT.toSeconds(), SECONDS);
    }

    private static void eventually(Callable<Boolean> condition) {
        await().atMost(WAIT).until(condition);
    }
}
