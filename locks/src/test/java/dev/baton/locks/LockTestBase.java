package dev.baton.locks;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import dev.baton.session.EndReason;
import dev.baton.session.GrantLostException;
import dev.baton.session.SessionManager;
import dev.baton.testkit.Link;
import dev.baton.testkit.LocalZooKeeper;
import dev.baton.testkit.SeenRequest;
import dev.baton.testkit.ZooKeeperExtension;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.data.ACL;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** Gives each test its own path and sessions on the class's server. */
@ExtendWith(ZooKeeperExtension.class)
@Execution(ExecutionMode.CONCURRENT)
abstract class LockTestBase {
    static final Duration LONG = Duration.ofSeconds(30);
    static final Duration SHORT = Duration.ofMillis(300);

    final String path = "/locks/" + UUID.randomUUID();
    final ExecutorService threads = Executors.newCachedThreadPool();
    final MeterRegistry meters = new SimpleMeterRegistry();
    private final List<SessionManager> sessions = new CopyOnWriteArrayList<>();
    LocalZooKeeper zooKeeper;

    @BeforeEach
    void useServer(LocalZooKeeper server) {
        zooKeeper = server;
    }

    @AfterEach
    void closeSessions() {
        threads.shutdownNow();
        sessions.forEach(SessionManager::close);
    }

    SessionManager session() throws InterruptedException {
        return connect(SessionManager.builder(zooKeeper.connectString()));
    }

    SessionManager session(Link link) throws InterruptedException {
        return connect(SessionManager.builder(link.connectString()));
    }

    SessionManager session(Link link, int timeoutSeconds) throws InterruptedException {
        return connect(SessionManager.builder(link.connectString()).sessionTimeout(Duration.ofSeconds(timeoutSeconds)));
    }

    SessionManager connect(SessionManager.Builder builder) throws InterruptedException {
        SessionManager session = builder.meterRegistry(meters).build();
        sessions.add(session);
        session.awaitConnected(LONG);
        return session;
    }

    FairLock lock() throws InterruptedException {
        return FairLock.of(session(), path);
    }

    FairLock lock(Link link) throws InterruptedException {
        return FairLock.of(session(link), path);
    }

    /** Joins the line and returns once the server has the node. */
    CompletableFuture<Hold> queue(FairLock lock) throws Exception {
        List<String> before = nodes(lock.path());
        CompletableFuture<Hold> hold = lock.acquireAsync();
        eventually(() -> !before.containsAll(nodes(lock.path())));
        return hold;
    }

    /** Returns once the link's waiter has armed its watches on another session's node. */
    void awaitWatching(Link link, SessionManager session, String node) throws Exception {
        eventually(() -> link.requests().stream()
                .anyMatch(request -> request.kind() == SeenRequest.Kind.GET_CHILDREN
                        && request.paths().contains(node)));
        roundTrip(session);
    }

    /** Returns once everything that the session had sent has been answered and acted on. */
    void roundTrip(SessionManager session) throws InterruptedException {
        FairLock.of(session, "/no-such-line").participants(LONG);
    }

    /** The full paths of the children of this test's path, in line order. */
    List<String> nodes() throws Exception {
        return nodes(path);
    }

    List<String> nodes(String path) throws Exception {
        try {
            return zooKeeper.client().getChildren().forPath(path).stream()
                    .sorted(Comparator.comparing(name -> name.substring(Math.max(0, name.length() - 10))))
                    .map(name -> path + "/" + name)
                    .toList();
        } catch (KeeperException.NoNodeException e) {
            return List.of();
        }
    }

    boolean exists(String node) throws Exception {
        return zooKeeper.client().checkExists().forPath(node) != null;
    }

    void create(String node) throws Exception {
        zooKeeper.client().create().creatingParentsIfNeeded().forPath(node, new byte[0]);
    }

    /** What the link has carried, without heartbeats. */
    static List<SeenRequest> requests(Link link) {
        return link.requests().stream()
                .filter(request -> !request.isHeartbeat())
                .toList();
    }

    static List<SeenRequest> writes(Link link) {
        return requests(link).stream().filter(SeenRequest::isWrite).toList();
    }

    static List<ACL> anyoneMay(int rights) {
        return Collections.singletonList(new ACL(rights, ZooDefs.Ids.ANYONE_ID_UNSAFE));
    }

    void delete(String node) throws Exception {
        zooKeeper.client().delete().forPath(node);
    }

    long listings(Link link) {
        return link.requests().stream().filter(this::isListing).count();
    }

    boolean isListing(SeenRequest request) {
        return request.kind() == SeenRequest.Kind.GET_CHILDREN
                && request.paths().contains(path);
    }

    static boolean isJoin(SeenRequest request) {
        return request.kind() == SeenRequest.Kind.CREATE
                && request.paths().get(0).contains("_c_");
    }

    static void eventually(Callable<Boolean> condition) {
        await().pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(5))
                .pollInSameThread()
                .atMost(LONG)
                .until(condition);
    }

    static <T> T get(CompletionStage<T> stage) throws Exception {
        return stage.toCompletableFuture().get(LONG.toSeconds(), TimeUnit.SECONDS);
    }

    static void assertStillWaiting(Future<?> future) {
        assertThatThrownBy(() -> future.get(SHORT.toMillis(), TimeUnit.MILLISECONDS))
                .isInstanceOf(TimeoutException.class);
    }

    static void assertLost(ThrowingCallable call, EndReason reason) {
        Throwable thrown = catchThrowable(call);
        assertThat(thrown instanceof ExecutionException ? thrown.getCause() : thrown)
                .isInstanceOfSatisfying(
                        GrantLostException.class,
                        lost -> assertThat(lost.reason()).isEqualTo(reason));
    }

    static byte[] bytes(String text) {
        return text.getBytes(UTF_8);
    }
}
