package dev.baton.registry;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.registry.internal.table.LiveRouteTable;
import dev.baton.session.ClosedException;
import dev.baton.session.SessionManager;
import dev.baton.testkit.Link;
import dev.baton.testkit.SeenRequest;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.data.ACL;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

@Execution(ExecutionMode.CONCURRENT)
class RouteTableTest extends RegistryFixture {
    private RouteTable keepingVanished(Duration keepFor) throws InterruptedException {
        return RouteRegistry.builder(session(), base)
                .keepVanishedEndpoints(keepFor)
                .build()
                .watchAll(WAIT);
    }

    @Test
    void whatChangedWhileCutOffIsSeenAfterwards(Link link) throws Exception {
        RouteRegistry provider = registry();
        Registration updated = provider.register(ServiceDescriptor.of("updated"), A, WAIT);
        Registration removed = provider.register(ServiceDescriptor.of("removed"), A, WAIT);
        provider.register(ORDERS, A, WAIT);
        put(base + "/foreign/edited", foreign("old"));
        put(base + "/recreated/x", foreign("old"));
        SessionManager session = session(link);
        RouteTable table = RouteRegistry.of(session, base).watchAll(WAIT);
        List<ServiceRoute> before = table.routes();

        cut(link, session);
        updated.drain(WAIT);
        removed.deregister(WAIT);
        provider.register(ORDERS, B.withId(A.id()), WAIT);
        provider.register(ServiceDescriptor.of("new"), A, WAIT);
        put(base + "/foreign/edited", foreign("new"));
        outside().delete().forPath(base + "/recreated/x");
        put(base + "/recreated/x", foreign("new"));
        assertThat(table.routes()).isEqualTo(before).hasSize(5);
        assertThat(table.staleness()).isPositive();
        eventually(
                () -> assertThat(meters.get("baton.registry.staleness").gauge().value())
                        .isPositive());
        link.heal();

        eventually(() -> assertThat(table.staleness()).isZero());
        assertThat(table.routes()).isEqualTo(provider.list(WAIT)).doesNotContainAnyElementsOf(before);
        assertThat(meters.get("baton.registry.instances").gauge().value()).isEqualTo(5);
    }

    @Test
    void aTableFollowsItsManagerToANewSession(Link link) throws Exception {
        RouteRegistry provider = registry();
        RouteTable table = registry(link).watch(List.of("orders"), WAIT);
        link.expireSession();
        provider.register(ORDERS, A, WAIT);
        awaitEndpoints(table, A);

        provider.register(ServiceDescriptor.of("unwatched"), A, WAIT);
        provider.register(ORDERS, B, WAIT);
        awaitEndpoints(table, A, B);
        assertThat(table.routes()).hasSize(1);
    }

    @ParameterizedTest
    @EnumSource(
            value = SeenRequest.Kind.class,
            names = {"MULTI", "GET_CHILDREN"})
    void aLoadSurvivesALostReply(SeenRequest.Kind kind, Link link) throws Exception {
        RouteRegistry provider = registry();
        provider.register(ORDERS, A, WAIT);
        CompletableFuture<SeenRequest> lost = link.loseReply(request -> kind == SeenRequest.Kind.MULTI
                ? request.paths().contains(nodeOfA)
                : request.kind() == kind && request.paths().contains(base + "/orders"));

        RouteTable table = registry(link).watchAll(WAIT);

        assertThat(lost).isDone();
        assertThat(endpoints(table)).containsExactly(A);
    }

    @Test
    void aChangeWhoseReadWasLostIsReadAgain(Link link) throws Exception {
        Registration mine = registry().register(ORDERS, A, WAIT);
        RouteTable table = registry(link).watchAll(WAIT);
        CompletableFuture<SeenRequest> lost =
                link.loseReply(request -> request.paths().contains(nodeOfA));

        mine.drain(WAIT);

        awaitEndpoints(table, A.withDraining(true));
        assertThat(lost).isDone();
    }

    @Test
    void aSlowFirstReadDoesNotOverwriteWhatCameAfterIt(Link link) throws Exception {
        RouteRegistry provider = registry();
        LiveRouteTable table = registry(link).newTable(null);
        link.delay(Duration.ofMillis(100));
        CompletableFuture<Void> loaded = table.open();
        List<RouteEvent> events = eventsOf(table);
        eventually(() -> assertThat(link.requests()).anyMatch(each -> each.kind() == SeenRequest.Kind.GET_CHILDREN));

        Registration mine = provider.register(ORDERS, A, WAIT);
        for (int weight = 2; weight <= 30; weight++) {
            mine.update(A.withWeight(weight), WAIT);
        }

        assertThat(loaded).succeedsWithin(WAIT);
        awaitEndpoints(table, A.withWeight(30));
        assertThat(events.stream()
                        .map(event -> event.newRoute()
                                .orElseThrow()
                                .endpoints()
                                .get(0)
                                .weight()))
                .isSorted();
    }

    @Test
    void aReconnectReadsOnlyTheServicesThatChanged(Link link) throws Exception {
        RouteRegistry provider = registry();
        List<Endpoint> many = IntStream.range(0, 150)
                .mapToObj(i -> Endpoint.of("host-" + i, 80))
                .toList();
        provider.setRoutes(List.of(ServiceRoute.of(ServiceDescriptor.of("large"), many)), WAIT);
        Registration small = provider.register(ORDERS, A, WAIT);
        SessionManager session = session(link);
        RouteTable table = RouteRegistry.of(session, base).watchAll(WAIT);
        assertThat(count("baton.registry.records.read")).isEqualTo(151);
        link.resetCounts();
        provider.register(ServiceDescriptor.of("large"), B, WAIT);
        eventually(
                () -> assertThat(link.requests()).anyMatch(each -> each.paths().contains(base + "/large")));
        settle(session);
        assertThat(count("baton.registry.records.read")).isEqualTo(152);

        cut(link, session);
        small.drain(WAIT);
        link.resetCounts();
        link.heal();
        eventually(() -> assertThat(table.staleness()).isZero());

        assertThat(endpoints(table)).containsExactly(A.withDraining(true));
        assertThat(count("baton.registry.records.read")).isEqualTo(153);
        assertThat(link.bytesReceived()).isLessThan(5_000);
    }

    @Test
    void recordsThatMustBeFetchedAgainComeOneSmallBatchAtATime(Link link) throws Exception {
        for (int i = 0; i < 200; i++) {
            put(base + "/orders/" + i, foreign("a"));
        }
        SessionManager session = session(link);
        RouteTable table = RouteRegistry.of(session, base).watchAll(WAIT);
        cut(link, session);
        link.resetCounts();
        link.delay(Duration.ofMillis(50));
        link.heal();
        AtomicLong mostUnanswered = new AtomicLong();

        eventually(() -> {
            long asked = link.requests().stream()
                    .flatMap(request -> request.paths().stream())
                    .filter(path -> path.startsWith(base + "/orders/"))
                    .count();
            mostUnanswered.accumulateAndGet(asked - (long) (count("baton.registry.records.read") - 200), Math::max);
            assertThat(count("baton.registry.records.read")).isEqualTo(400);
        });
        assertThat(mostUnanswered).hasValueLessThanOrEqualTo(60);
        assertThat(endpoints(table)).hasSize(200);
    }

    @Test
    void eventsThatQueueUpShareTheirReads(Link link) throws Exception {
        RouteRegistry provider = registry();
        RouteTable table = registry(link).watchAll(WAIT);
        List<Endpoint> many = IntStream.range(0, 200)
                .mapToObj(i -> Endpoint.of("host-" + i, 80))
                .toList();
        link.resetCounts();
        link.holdReplies();
        provider.setRoutes(List.of(ServiceRoute.of(ORDERS, many)), WAIT);
        link.heal();

        eventually(() -> assertThat(endpoints(table)).hasSize(200));
        assertThat(link.requestCount()).isLessThan(30);
    }

    @Test
    void badRecordsAreSkippedAndCountedOnce() throws Exception {
        put(nodeOfA, foreign("a"));
        put(base + "/orders/garbage", "{\"address\":");
        put(base + "/orders/portless", "{\"address\":\"x\"}");
        put(base + "/orders/newer", "{\"address\":\"x\",\"port\":1,\"baton\":{\"format\":2}}");
        put(nodeOfA + "/too-deep", "?");
        RouteTable table = registry().watchAll(WAIT);
        assertThat(endpoints(table)).containsExactly(A);
        assertThat(count("baton.registry.records.bad")).isEqualTo(3);

        put(base + "/orders/garbage", foreign("b"));
        put(nodeOfA, "");

        awaitEndpoints(table, B.withId("garbage"));
        assertThat(count("baton.registry.records.bad")).isEqualTo(4);
    }

    @ParameterizedTest
    @ValueSource(strings = {"/orders", "/orders/a:80"})
    void whatAnAclHidAtTheLoadAppearsOnceItOpens(String hidden) throws Exception {
        put(nodeOfA, foreign("a"));
        List<ACL> unreadable = List.of(new ACL(ZooDefs.Perms.ADMIN, ZooDefs.Ids.ANYONE_ID_UNSAFE));
        outside().setACL().withACL(unreadable).forPath(base + hidden);
        RouteTable table = registry().watchAll(WAIT);
        assertThat(table.routes()).isEmpty();

        outside().setACL().withACL(ZooDefs.Ids.OPEN_ACL_UNSAFE).forPath(base + hidden);

        awaitEndpoints(table, A);
        assertThat(count("baton.registry.records.bad")).isEqualTo(1);
    }

    @Test
    void endpointsThatExpireTogetherAreKeptUntilOneIsBack() throws Exception {
        List<SessionManager> providers = List.of(session(), session());
        RouteRegistry.of(providers.get(0), base).register(ORDERS, A, WAIT);
        RouteRegistry.of(providers.get(1), base).register(ORDERS, B, WAIT);
        RouteTable table = keepingVanished(Duration.ofHours(1));
        RouteTable plain = registry().watchAll(WAIT);

        providers.get(0).close();
        awaitEndpoints(table, B);
        providers.get(1).close();

        awaitEndpoints(plain);
        awaitEndpoints(table, A, B);
        assertThat(table.staleness("orders")).isPositive();
        assertThat(table.staleness()).isZero();
        registry().register(ORDERS, B, WAIT);
        awaitEndpoints(table, B);
        assertThat(table.staleness("orders")).isZero();
    }

    @Test
    void vanishedEndpointsGoAfterTheirTime() throws Exception {
        put(nodeOfA, foreign("a"));
        RouteTable table = keepingVanished(Duration.ofMillis(500));
        long start = System.nanoTime();

        outside().delete().forPath(nodeOfA);

        awaitEndpoints(table);
        assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThanOrEqualTo(Duration.ofMillis(500));
        assertThat(table.staleness("orders")).isZero();
    }

    @Test
    void endpointsThatAreRemovedOnPurposeAreNotKept() throws Exception {
        RouteTable table = keepingVanished(Duration.ofHours(1));
        SessionManager session = session();
        RouteRegistry registry = RouteRegistry.of(session, base);

        Registration closed = registry.register(ORDERS, A, WAIT);
        awaitEndpoints(table, A);
        closed.close();
        awaitEndpoints(table);

        put(nodeOfA, foreign("a"));
        awaitEndpoints(table, A);
        registry.clear(WAIT);
        awaitEndpoints(table);

        registry.register(ORDERS, B, WAIT).drain(WAIT);
        awaitEndpoints(table, B.withDraining(true));
        session.close();
        awaitEndpoints(table);
    }

    @Test
    void aBlockedListenerHoldsUpNobodyAndMissesNothing(Link link) throws Exception {
        RouteRegistry registry = registry(link);
        registry.register(ORDERS, A, WAIT);
        RouteTable table = registry.watchAll(WAIT);
        CompletableFuture<Void> release = new CompletableFuture<>();
        List<RouteEvent> slow = new CopyOnWriteArrayList<>();
        table.addListener(event -> {
            release.join();
            slow.add(event);
        });
        List<RouteEvent> prompt = eventsOf(table);
        CompletableFuture<Registration> fromListener = new CompletableFuture<>();
        table.addListener(event -> {
            if (!fromListener.isDone()) {
                assertThat(Thread.currentThread().getName()).doesNotContain("EventThread");
                fromListener.complete(register(registry, B));
            }
        });
        assertThat(fromListener).succeedsWithin(WAIT);

        link.expireSession();
        eventually(() -> assertThat(count("baton.registry.reregistrations")).isEqualTo(2));
        registry.register(ORDERS, C, WAIT);
        eventually(() -> assertThat(
                        prompt.get(prompt.size() - 1).newRoute().orElseThrow().endpoints())
                .containsExactly(A, B, C));

        assertThat(slow).isEmpty();
        release.complete(null);
        eventually(() -> assertThat(slow.toString()).isEqualTo(prompt.toString()));
    }

    private static Registration register(RouteRegistry registry, Endpoint endpoint) {
        try {
            return registry.register(ORDERS, endpoint, WAIT);
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    @Test
    void aReplicaThatPollsDuringChangesEndsUpEqual() throws Exception {
        RouteRegistry registry = registry();
        RouteTable table = registry().watchAll(WAIT);
        RouteReplica replica = RouteReplica.empty();
        Random random = new Random(38);

        for (int i = 0; i < 60; i++) {
            List<Endpoint> some = Stream.of(A, B, C)
                    .filter(each -> random.nextBoolean())
                    .map(each -> each.withDraining(random.nextBoolean()).withMetadata("n", "" + random.nextInt(3)))
                    .toList();
            registry.setAll(registry.instancesOf(List.of(ServiceRoute.of(ORDERS, some))));
            assertThat(replica.apply(table.changesSince(replica.cursor()))).isTrue();
            if (i % 3 == 0) {
                registry.setRoutes(List.of(ServiceRoute.of(ORDERS, some)), WAIT);
            }
        }
        registry.setRoutes(List.of(ServiceRoute.of(ORDERS, List.of(A, C))), WAIT);

        awaitEndpoints(table, A, C);
        assertThat(replica.apply(table.changesSince(replica.cursor()))).isTrue();
        assertThat(endpoints(replica)).containsExactly(A, C);
        assertThat(count("baton.registry.full.fetches")).isEqualTo(1);
        assertThat(count("baton.registry.deltas")).isEqualTo(60);
        assertThat(registry.watchAll(WAIT).changesSince(replica.cursor()).isFullSnapshot())
                .isTrue();
    }

    @Test
    void aLongPollEndsWithTheNextChangeOrTheTable() throws Exception {
        RouteRegistry registry = registry();
        RouteTable table = registry.watchAll(WAIT);
        CompletableFuture<RouteDelta> poll =
                table.nextChangesSince(table.snapshot().cursor());
        assertThat(poll).isNotDone();
        assertThat(table.nextChangesSince("nonsense")).isCompletedWithValueMatching(RouteDelta::isFullSnapshot);

        registry.register(ORDERS, A, WAIT);
        RouteDelta delta = poll.get(30, TimeUnit.SECONDS);
        assertThat(delta.changes()).extracting(InstanceChange::endpoint).containsExactly(A);

        CompletableFuture<RouteDelta> last = table.nextChangesSince(delta.cursor());
        table.close();
        assertThat(last).failsWithin(WAIT).withThrowableThat().withCauseInstanceOf(ClosedException.class);
    }
}
