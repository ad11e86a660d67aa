package dev.baton.registry;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.session.ClosedException;
import dev.baton.session.IncompatibleException;
import dev.baton.session.InvalidInputException;
import dev.baton.session.LimitExceededException;
import dev.baton.session.SessionManager;
import dev.baton.session.WriteConflictException;
import dev.baton.testkit.Link;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

@Execution(ExecutionMode.CONCURRENT)
class ProviderTest extends RegistryFixture {
    @Test
    void everyStepFromRegisteringToClosingReachesAReaderInOrder() throws Exception {
        RouteTable table = registry().watchAll(WAIT);
        List<RouteEvent> events = eventsOf(table);
        ServiceDescriptor descriptor =
                ORDERS.withRoutePath("/api/orders").withAccessToken("s3cret").withMetadata("Team", "shop");
        Endpoint heavy = A.withSecure(true).withWeight(5).withMetadata("zone", "eu");

        Registration mine = registry().register(descriptor, A, WAIT);
        assertThat(mine.state()).isEqualTo(Registration.State.REGISTERED);
        awaitEndpoints(table, A);
        assertThat(table.routeByPath("api/orders/").orElseThrow().descriptor()).isEqualTo(descriptor);
        mine.update(heavy, WAIT);
        awaitEndpoints(table, heavy);
        mine.drain(WAIT);
        awaitEndpoints(table, heavy.withDraining(true));
        mine.deregister(WAIT);

        assertThat(stat(nodeOfA)).isNull();
        assertThat(stat(ownersOfA)).isNull();
        eventually(() -> assertThat(events)
                .extracting(event -> event.type().name())
                .containsExactly("CREATED", "CHANGED", "CHANGED", "REMOVED"));
        assertThat(events.get(1).oldRoute().orElseThrow().endpoints()).containsExactly(A);
        assertThat(events.get(1).newRoute().orElseThrow().endpoints()).containsExactly(heavy);
        assertThat(events.toString()).contains("orders").doesNotContain("s3cret");
        assertThat(table.routeByPath("/api/orders")).isEmpty();
        assertThat(count("baton.registry.events")).isEqualTo(4);
        assertThatThrownBy(() -> mine.drain(WAIT)).isInstanceOf(ClosedException.class);
        mine.deregister(WAIT);
    }

    @Test
    void unusualNamesRoundTripAndPlainOnesStayPlain() throws Exception {
        RouteRegistry registry = registry();
        List<String> names = List.of("my orders", "a/b", "订单", "🚀", "..", "50%", "%2F");
        for (String name : names) {
            registry.register(ServiceDescriptor.of(name), A.withId(name), WAIT);
        }
        RouteTable table = registry.watch(names, WAIT);

        assertThat(names)
                .allSatisfy(name ->
                        assertThat(table.route(name).orElseThrow().endpoints()).containsExactly(A.withId(name)));
        assertThat(outside().getChildren().forPath(base))
                .containsExactlyInAnyOrder("my orders", "a%2Fb", "订单", "%F0%9F%9A%80", "%2E%2E", "50%", "%252F");
    }

    @Test
    void theDescriptorSetLastWins() throws Exception {
        RouteRegistry registry = registry();
        RouteTable table = registry.watchAll(WAIT);
        Registration first = registry.register(ORDERS.withRoutePath("/v1"), A, WAIT);
        registry.register(ORDERS.withRoutePath("/v2"), B, WAIT);
        first.drain(WAIT);
        awaitEndpoints(table, A.withDraining(true), B);
        assertThat(table.routeByPath("/v2")).isPresent();
        assertThat(table.routeByPath("/v1")).isEmpty();

        first.update(ORDERS.withRoutePath("/v3"), WAIT);
        eventually(() -> assertThat(table.routeByPath("/v3")).isPresent());
        first.close();
        eventually(() -> assertThat(table.routeByPath("/v2")).isPresent());
    }

    @Test
    void anUpdateCannotChangeAnIdOrPassTheSizeLimit() throws Exception {
        Registration mine = registry().register(ORDERS, A, WAIT);

        assertThatThrownBy(() -> mine.update(B, WAIT)).isInstanceOf(InvalidInputException.class);
        assertThatThrownBy(() -> mine.update(ServiceDescriptor.of("other"), WAIT))
                .isInstanceOf(InvalidInputException.class);
        assertThatThrownBy(() -> mine.update(A.withMetadata("big", "x".repeat(70_000)), WAIT))
                .isInstanceOf(LimitExceededException.class);
        assertThat(mine.endpoint()).isEqualTo(A);
    }

    @Test
    void setRoutesWritesOnlyWhatDiffersAndLeavesOthersAlone(Link link) throws Exception {
        registry().register(ORDERS, C, WAIT);
        RouteRegistry registry = registry(link);
        ServiceRoute billing = ServiceRoute.of(ServiceDescriptor.of("billing"), List.of(A));
        registry.setRoutes(List.of(ServiceRoute.of(ORDERS, List.of(A, B)), billing), WAIT);

        link.resetCounts();
        registry.setRoutes(List.of(billing, ServiceRoute.of(ORDERS, List.of(B, A))), WAIT);
        assertThat(writes(link)).isEmpty();

        registry.setRoutes(List.of(ServiceRoute.of(ORDERS, List.of(A, B.withWeight(2)))), WAIT);
        assertThat(writes(link)).hasSize(2).noneMatch(write -> write.paths().contains(nodeOfA));
        assertThat(registry.list(WAIT)).containsExactly(ServiceRoute.of(ORDERS, List.of(A, B.withWeight(2), C)));

        registry.setRoutes(List.of(), WAIT);
        assertThat(registry.list(WAIT)).containsExactly(ServiceRoute.of(ORDERS, List.of(C)));
        assertThatThrownBy(() -> registry.setRoutes(List.of(billing, billing), WAIT))
                .isInstanceOf(InvalidInputException.class);
    }

    @Test
    void repeatingSetRoutesDoesNotTakeASupersededIdBack() throws Exception {
        RouteRegistry old = registry();
        List<ServiceRoute> routes = List.of(ServiceRoute.of(ORDERS, List.of(A, B)));
        old.setRoutes(routes, WAIT);
        Registration successor = registry().register(ORDERS, A.withWeight(7), WAIT);

        eventually(
                () -> assertThatThrownBy(() -> old.setRoutes(routes, WAIT)).isInstanceOf(WriteConflictException.class));
        assertThatThrownBy(() -> old.setRoutes(routes, WAIT)).isInstanceOf(WriteConflictException.class);
        assertThat(old.list(WAIT).get(0).endpoints()).containsExactly(A.withWeight(7), B);

        successor.deregister(WAIT);
        old.setRoutes(routes, WAIT);
        assertThat(old.list(WAIT)).isEqualTo(routes);
    }

    @Test
    void aPermanentInstanceOutlastsItsSessionUntilAnOperatorRemovesIt() throws Exception {
        try (SessionManager session = session()) {
            RouteRegistry permanent = registry(session, Lifetime.permanent());
            permanent.register(ORDERS, A, WAIT);
            permanent.register(ServiceDescriptor.of("billing"), A.withId("other"), WAIT);
            permanent.register(ORDERS, B, WAIT);
        }
        put(base + "/orders/note", "not a record");
        RouteRegistry operator = registry();

        assertThat(operator.removeAddress(" A ", 80, WAIT)).isEqualTo(2);
        assertThat(operator.list(WAIT)).containsExactly(ServiceRoute.of(ORDERS, List.of(B)));
        assertThat(operator.clear(WAIT)).isEqualTo(1);
        assertThat(outside().getChildren().forPath(base + "/orders")).containsExactly("note");
    }

    @Test
    void aLiveProviderComesBackAfterAnOperatorClearsTheRegistry() throws Exception {
        registry().register(ORDERS, A, WAIT);
        long before = stat(nodeOfA).getCzxid();

        assertThat(registry().clear(WAIT)).isEqualTo(1);

        eventually(() -> assertThat(stat(nodeOfA).getCzxid()).isGreaterThan(before));
        eventually(() -> assertThat(count("baton.registry.reregistrations")).isEqualTo(1));
    }

    @Test
    void aTtlInstanceIsRenewedWithoutEventsAndLapsesAfterItsProvider() throws Exception {
        RouteTable table = registry().watchAll(WAIT);
        List<RouteEvent> events = eventsOf(table);
        try (SessionManager session = session()) {
            registry(session, Lifetime.ttl(Duration.ofSeconds(2))).register(ORDERS, A, WAIT);
            eventually(() -> assertThat(stat(nodeOfA).getVersion()).isGreaterThanOrEqualTo(2));
        }
        assertThat(events).hasSize(1);
        assertThat(stat(nodeOfA)).isNotNull();

        eventually(() -> {
            zooKeeper.reapContainers();
            assertThat(table.routes()).isEmpty();
        });
    }

    @Test
    void registriesOnOneSessionStayApart() throws Exception {
        SessionManager session = session();
        RouteRegistry services = RouteRegistry.of(session, base);
        RouteRegistry caches = RouteRegistry.builder(session, base + "2")
                .ownersPath(root + "/o")
                .subscribersPath(root + "/s")
                .settingsPath(root + "/t")
                .build();
        RouteTable serviceTable = services.watchAll(WAIT);
        RouteTable cacheTable = caches.watchAll(WAIT);

        Registration service = services.register(ORDERS, A, WAIT);
        caches.register(ORDERS, A.withWeight(2), WAIT);
        caches.subscribe("orders", WAIT);
        caches.compareAndSetSettings("orders", 0, Map.of("retries", "1"), WAIT);

        awaitEndpoints(serviceTable, A);
        awaitEndpoints(cacheTable, A.withWeight(2));
        assertThat(service.state()).isEqualTo(Registration.State.REGISTERED);
        assertThat(services.subscribers("orders", WAIT)).isEmpty();
        assertThat(services.settings("orders", WAIT).values()).isEmpty();
        assertThat(outside().getChildren().forPath(root)).contains("o", "s", "t");
        assertThatThrownBy(() -> RouteRegistry.builder(session, base)
                        .ownersPath(base + "/owners")
                        .build())
                .isInstanceOf(InvalidInputException.class);
    }

    @Test
    void aNewerFormatIsLeftUntouched() throws Exception {
        String newer = "{\"address\":\"a\",\"port\":80,\"baton\":{\"format\":2}}";
        put(nodeOfA, newer);
        RouteRegistry registry = registry();

        assertThatThrownBy(() -> registry.register(ORDERS, A, WAIT)).isInstanceOf(IncompatibleException.class);
        assertThat(registry.clear(WAIT)).isZero();
        assertThat(data(nodeOfA)).isEqualTo(newer);
    }

    @Test
    void closingTheManagerEndsRegistrationsAndTables() throws Exception {
        SessionManager session = session();
        RouteRegistry registry = registry(session, Lifetime.permanent());
        Registration kept = registry.register(ORDERS, B, WAIT);
        RouteTable table = registry.watchAll(WAIT);
        registry.register(ORDERS, A, WAIT).close();
        session.close();

        assertThat(kept.whenEnded()).succeedsWithin(WAIT).isEqualTo(Registration.State.CLOSED);
        assertThat(outside().getChildren().forPath(base + "/orders")).containsExactly("b:80");
        assertThat(table.staleness()).isPositive();
        assertThatThrownBy(() -> kept.deregister(WAIT)).isInstanceOf(ClosedException.class);
        assertThatThrownBy(() -> registry.register(ORDERS, C, WAIT)).isInstanceOf(ClosedException.class);
        assertThatThrownBy(() -> registry.watchAll(WAIT)).isInstanceOf(ClosedException.class);
        assertThatThrownBy(() -> registry.subscribe("orders", WAIT)).isInstanceOf(ClosedException.class);
        assertThatThrownBy(() -> registry.watchSettings("orders", WAIT)).isInstanceOf(ClosedException.class);
    }

    @Test
    void theSizeLimitCountsTheWholeStoredRecord() throws Exception {
        RouteRegistry registry = registry();
        Registration mine = registry.register(ORDERS, A.withMetadata("pad", ""), WAIT);
        int room = 64_000 - stat(nodeOfA).getDataLength();

        assertThatThrownBy(() -> mine.update(A.withMetadata("pad", "x".repeat(room + 1)), WAIT))
                .isInstanceOf(LimitExceededException.class);
        mine.update(A.withMetadata("pad", "x".repeat(room - 10)), WAIT);
    }
}
