package dev.baton.integration.peers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.baton.registry.Endpoint;
import dev.baton.registry.Registration;
import dev.baton.registry.RouteRegistry;
import dev.baton.registry.RouteTable;
import dev.baton.registry.ServiceDescriptor;
import dev.baton.registry.ServiceRoute;
import dev.baton.session.SessionManager;
import dev.baton.testkit.LocalZooKeeper;
import dev.baton.testkit.ZooKeeperExtension;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.curator.x.discovery.ServiceCache;
import org.apache.curator.x.discovery.ServiceDiscovery;
import org.apache.curator.x.discovery.ServiceDiscoveryBuilder;
import org.apache.curator.x.discovery.ServiceInstance;
import org.apache.curator.x.discovery.ServiceProvider;
import org.apache.curator.x.discovery.details.JsonInstanceSerializer;
import org.apache.zookeeper.KeeperException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Baton and the real curator-x-discovery on one base path. */
@ExtendWith(ZooKeeperExtension.class)
class CuratorDiscoveryTest {
    private static final Duration WAIT = Duration.ofSeconds(30);
    private static final ServiceDescriptor ORDERS = ServiceDescriptor.of("orders");

    private final String base = "/curator-" + UUID.randomUUID();
    private SessionManager session;
    private RouteRegistry registry;
    private ServiceDiscovery<Details> curator;

    /** An application's own payload. */
    public static final class Details {
        public String zone = "eu";
        public int cores = 4;
    }

    @BeforeEach
    void connect(LocalZooKeeper zooKeeper) throws Exception {
        session = SessionManager.builder(zooKeeper.connectString()).build();
        registry = RouteRegistry.of(session, base);
        curator = ServiceDiscoveryBuilder.builder(Details.class)
                .client(zooKeeper.client())
                .serializer(new JsonInstanceSerializer<>(Details.class, false))
                .basePath(base)
                .build();
        curator.start();
    }

    @AfterEach
    void close() throws Exception {
        curator.close();
        session.close();
    }

    @Test
    void curatorFindsOurInstancesWithItsDefaultSerializer(LocalZooKeeper zooKeeper) throws Exception {
        registry.register(ORDERS.withMetadata("team", "shop"), Endpoint.of("a", 80), WAIT);
        registry.register(ORDERS, Endpoint.of("b", 443).withSecure(true), WAIT);
        registry.register(ServiceDescriptor.of("订单 2"), Endpoint.of("c", 80), WAIT);

        try (ServiceDiscovery<Void> stock = ServiceDiscoveryBuilder.builder(Void.class)
                .client(zooKeeper.client())
                .basePath(base)
                .build()) {
            stock.start();
            assertThat(stock.queryForNames()).containsExactlyInAnyOrder("orders", "订单 2");
            assertThat(stock.queryForInstances("orders"))
                    .extracting(each -> each.buildUriSpec() + " " + each.getPort() + " " + each.getSslPort())
                    .containsExactlyInAnyOrder("http://a:80 80 null", "https://b:443 null 443");
            assertThat(stock.queryForInstance("订单 2", "c:80").getAddress()).isEqualTo("c");
        }
    }

    @Test
    void curatorSendsNothingToOurDrainingInstance(LocalZooKeeper zooKeeper) throws Exception {
        Registration draining = registry.register(ORDERS, Endpoint.of("a", 80), WAIT);
        registry.register(ORDERS, Endpoint.of("b", 80), WAIT);

        try (ServiceDiscovery<Void> stock = ServiceDiscoveryBuilder.builder(Void.class)
                        .client(zooKeeper.client())
                        .basePath(base)
                        .build();
                ServiceProvider<Void> provider =
                        stock.serviceProviderBuilder().serviceName("orders").build();
                ServiceCache<Void> cache =
                        stock.serviceCacheBuilder().name("orders").build()) {
            stock.start();
            provider.start();
            cache.start();
            assertThat(picks(provider)).containsOnly("a", "b");

            draining.drain(WAIT);
            await().atMost(WAIT).untilAsserted(() -> assertThat(picks(provider)).containsOnly("b"));
            draining.deregister(WAIT);
            await().atMost(WAIT)
                    .untilAsserted(() -> assertThat(cache.getInstances())
                            .extracting(ServiceInstance::getAddress)
                            .containsExactly("b"));
        }
    }

    private static List<String> picks(ServiceProvider<Void> provider) throws Exception {
        List<String> hosts = new ArrayList<>();
        for (int i = 0; i < 10; i++) {
            hosts.add(provider.getInstance().getAddress());
        }
        return hosts;
    }

    @Test
    void weFollowCuratorsInstancesWithTheirPayloadAsMetadata() throws Exception {
        RouteTable table = registry.watchAll(WAIT);
        Endpoint expected = Endpoint.of("c", 80).withId("theirs").withMetadata(Map.of("zone", "eu", "cores", "4"));

        curator.registerService(instance("theirs", true));
        await().atMost(WAIT).until(() -> table.routes().equals(List.of(ServiceRoute.of(ORDERS, List.of(expected)))));
        curator.updateService(instance("theirs", false));
        await().atMost(WAIT)
                .until(() -> table.routes().get(0).endpoints().equals(List.of(expected.withDraining(true))));
        curator.unregisterService(instance("theirs", false));
        await().atMost(WAIT).until(() -> table.routes().isEmpty());
    }

    @Test
    void anInstanceCanRestartOnEitherLibrary() throws Exception {
        curator.registerService(instance("shared", true));

        Registration ours = registry.register(ORDERS, Endpoint.of("a", 80).withId("shared"), WAIT);
        assertThat(curator.queryForInstance("orders", "shared").getAddress()).isEqualTo("a");

        long ourTime = curator.queryForInstance("orders", "shared").getRegistrationTimeUTC();
        await().until(() -> System.currentTimeMillis() > ourTime);
        // Curator deletes the node and then creates it, and fails if our repair falls between the two.
        await().atMost(WAIT)
                .ignoreException(KeeperException.NodeExistsException.class)
                .untilAsserted(() -> curator.registerService(instance("shared", true)));

        assertThat(ours.whenEnded()).succeedsWithin(WAIT).isEqualTo(Registration.State.SUPERSEDED);
        assertThat(curator.queryForInstance("orders", "shared").getAddress()).isEqualTo("c");
    }

    private static ServiceInstance<Details> instance(String id, boolean enabled) throws Exception {
        return ServiceInstance.<Details>builder()
                .name("orders")
                .id(id)
                .address("c")
                .port(80)
                .enabled(enabled)
                .payload(new Details())
                .build();
    }
}
