package dev.baton.registry;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.baton.session.SessionManager;
import dev.baton.session.SessionState;
import dev.baton.testkit.Link;
import dev.baton.testkit.LocalZooKeeper;
import dev.baton.testkit.SeenRequest;
import dev.baton.testkit.ZooKeeperExtension;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.curator.framework.CuratorFramework;
import org.apache.zookeeper.data.Stat;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.ExtendWith;

/** A base path of the test's own on the class's server, and sessions that close after the test. */
@ExtendWith(ZooKeeperExtension.class)
abstract class RegistryFixture {
    static final Duration WAIT = Duration.ofSeconds(30);
    static final ServiceDescriptor ORDERS = ServiceDescriptor.of("orders");
    static final Endpoint A = Endpoint.of("a", 80);
    static final Endpoint B = Endpoint.of("b", 80);
    static final Endpoint C = Endpoint.of("c", 80);

    private static final AtomicInteger serial = new AtomicInteger();

    final String root = "/test-" + serial.incrementAndGet();
    final String base = root + "/services";
    final String nodeOfA = base + "/orders/a:80";
    final String ownersOfA = base + "-baton/owners/orders/a:80";
    final MeterRegistry meters = new SimpleMeterRegistry();
    LocalZooKeeper zooKeeper;
    private final List<SessionManager> sessions = new CopyOnWriteArrayList<>();

    @BeforeEach
    void remember(LocalZooKeeper server) {
        zooKeeper = server;
    }

    @AfterEach
    void closeSessions() {
        sessions.forEach(SessionManager::close);
    }

    SessionManager session(SessionManager.Builder builder) throws InterruptedException {
        SessionManager session = builder.meterRegistry(meters).build();
        sessions.add(session);
        session.awaitConnected(WAIT);
        return session;
    }

    SessionManager session() throws InterruptedException {
        return session(SessionManager.builder(zooKeeper.connectString()));
    }

    SessionManager session(Link link) throws InterruptedException {
        return session(SessionManager.builder(link.connectString()));
    }

    RouteRegistry registry() throws InterruptedException {
        return RouteRegistry.of(session(), base);
    }

    RouteRegistry registry(Link link) throws InterruptedException {
        return RouteRegistry.of(session(link), base);
    }

    RouteRegistry registry(SessionManager session, Lifetime lifetime) {
        return RouteRegistry.builder(session, base).lifetime(lifetime).build();
    }

    CuratorFramework outside() {
        return zooKeeper.client();
    }

    Stat stat(String path) throws Exception {
        return outside().checkExists().forPath(path);
    }

    String data(String path) throws Exception {
        return new String(outside().getData().forPath(path), UTF_8);
    }

    void put(String path, String data) throws Exception {
        outside().create().orSetData().creatingParentsIfNeeded().forPath(path, data.getBytes(UTF_8));
    }

    double count(String name) {
        return meters.find(name).counters().stream().mapToDouble(Counter::count).sum();
    }

    static String foreign(String host) {
        return "{\"address\":\"" + host + "\",\"port\":80}";
    }

    static long idOf(SessionManager session) throws Exception {
        return session.curator().getZookeeperClient().getZooKeeper().getSessionId();
    }

    static List<Endpoint> endpoints(Routes routes) {
        return routes.route("orders").map(ServiceRoute::endpoints).orElse(List.of());
    }

    static List<RouteEvent> eventsOf(RouteTable table) {
        List<RouteEvent> events = new CopyOnWriteArrayList<>();
        table.addListener(events::add);
        return events;
    }

    static List<SeenRequest> writes(Link link) {
        return link.requests().stream().filter(SeenRequest::isWrite).toList();
    }

    static void eventually(ThrowingRunnable assertion) {
        await().atMost(WAIT)
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(20))
                .ignoreExceptions()
                .untilAsserted(assertion);
    }

    static void awaitEndpoints(Routes routes, Endpoint... expected) {
        eventually(() -> assertThat(endpoints(routes)).containsExactly(expected));
    }

    /** Returns once the session has seen the cut, so that what follows happens behind its back. */
    static void cut(Link link, SessionManager session) {
        link.cut();
        eventually(() -> assertThat(session.state()).isEqualTo(SessionState.SUSPENDED));
    }

    /** Returns once all that the session had sent, and what that led to at once, is answered. */
    void settle(SessionManager session) throws InterruptedException {
        RouteRegistry.of(session, base).settings("unused", WAIT);
    }
}
