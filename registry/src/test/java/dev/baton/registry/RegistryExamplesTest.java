package dev.baton.registry;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import dev.baton.session.SessionManager;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.Test;

/** The examples of docs/registry.md. */
class RegistryExamplesTest extends RegistryFixture {
    private final Duration timeout = WAIT;

    @Test
    void registerAndLookUp() throws Exception {
        SessionManager session = session();

        RouteRegistry registry = RouteRegistry.of(session, "/services");
        ServiceDescriptor orders = ServiceDescriptor.of("orders").withRoutePath("/api/orders");
        Registration mine = registry.register(orders, Endpoint.of("orders-1", 8080), timeout);

        RouteTable table = registry.watchAll(timeout);
        Optional<ServiceRoute> route = table.route("orders");
        EndpointSelector selector = table.selector("orders", Balancing.ROUND_ROBIN);
        Optional<Endpoint> target = selector.pick();

        assertThat(route.orElseThrow().descriptor()).isEqualTo(orders);
        assertThat(target.orElseThrow().address()).isEqualTo("orders-1:8080");

        mine.drain(timeout);
        // Finish the requests under way, and then:
        mine.close();

        awaitEndpoints(table);
    }

    @Test
    void setRoutesAndListen() throws Exception {
        SessionManager session = session();

        RouteRegistry caches = RouteRegistry.builder(session, "/caches")
                .lifetime(Lifetime.permanent())
                .build();
        List<Endpoint> nodes = List.of(Endpoint.of("redis-1", 6379), Endpoint.of("redis-2", 6379));
        caches.setRoutes(List.of(ServiceRoute.of(ServiceDescriptor.of("sessions"), nodes)), timeout);

        RouteTable table = caches.watchAll(timeout);
        Map<String, List<Endpoint>> pools = new ConcurrentHashMap<>();

        table.addListener(event -> {
            switch (event.type()) {
                case CREATED, CHANGED ->
                    pools.put(event.serviceId(), event.newRoute().orElseThrow().endpoints());
                case REMOVED -> pools.remove(event.serviceId());
            }
        });

        eventually(() -> assertThat(pools).containsOnly(entry("sessions", nodes)));
    }

    @Test
    void followDeltas() throws Exception {
        RouteRegistry registry = registry();
        registry.register(ORDERS, A, timeout);
        RouteTable table = registry.watchAll(timeout);

        RouteReplica replica = RouteReplica.empty();
        String json = table.changesSince(replica.cursor()).toJson();
        boolean verified = replica.apply(RouteDelta.fromJson(json));

        assertThat(verified).isTrue();
        assertThat(replica.routes()).isEqualTo(table.routes());
    }

    @Test
    void changeSettings() throws Exception {
        RouteRegistry registry = registry();

        SettingsWatch watch = registry.watchSettings("orders", timeout);
        ServiceSettings read = registry.settings("orders", timeout);
        registry.compareAndSetSettings("orders", read.revision(), Map.of("timeout", "500ms"), timeout);

        eventually(() -> assertThat(watch.current().getDuration("timeout")).contains(Duration.ofMillis(500)));
    }
}
