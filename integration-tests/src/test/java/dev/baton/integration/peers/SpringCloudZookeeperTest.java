package dev.baton.integration.peers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.baton.registry.Balancing;
import dev.baton.registry.Endpoint;
import dev.baton.registry.EndpointSelector;
import dev.baton.registry.Registration;
import dev.baton.registry.RouteRegistry;
import dev.baton.registry.RouteTable;
import dev.baton.registry.ServiceDescriptor;
import dev.baton.session.SessionManager;
import dev.baton.testkit.LocalZooKeeper;
import dev.baton.testkit.ZooKeeperExtension;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.curator.x.discovery.ServiceDiscovery;
import org.apache.curator.x.discovery.ServiceDiscoveryBuilder;
import org.apache.curator.x.discovery.details.JsonInstanceSerializer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.cloud.client.ServiceInstance;
import org.springframework.cloud.client.discovery.DiscoveryClient;
import org.springframework.cloud.loadbalancer.core.DiscoveryClientServiceInstanceListSupplier;
import org.springframework.cloud.loadbalancer.support.LoadBalancerClientFactory;
import org.springframework.cloud.zookeeper.discovery.ZookeeperDiscoveryClient;
import org.springframework.cloud.zookeeper.discovery.ZookeeperInstance;
import org.springframework.cloud.zookeeper.discovery.ZookeeperServiceInstanceListSupplier;
import org.springframework.cloud.zookeeper.discovery.dependency.ZookeeperDependencies;
import org.springframework.cloud.zookeeper.serviceregistry.ServiceInstanceRegistration;
import org.springframework.cloud.zookeeper.serviceregistry.ZookeeperServiceRegistry;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.env.StandardEnvironment;

/** Baton and the real Spring Cloud Zookeeper on one base path: its registry, discovery client and load balancer's filter. */
@ExtendWith(ZooKeeperExtension.class)
class SpringCloudZookeeperTest {
    private static final Duration WAIT = Duration.ofSeconds(30);
    private static final ServiceDescriptor ORDERS = ServiceDescriptor.of("orders");

    private final String base = "/spring-" + UUID.randomUUID();
    private SessionManager session;
    private RouteRegistry registry;
    private ServiceDiscovery<ZookeeperInstance> discovery;
    private DiscoveryClient spring;

    @BeforeEach
    void connect(LocalZooKeeper zooKeeper) throws Exception {
        session = SessionManager.builder(zooKeeper.connectString()).build();
        registry = RouteRegistry.builder(session, base).springCloudPayload(true).build();
        discovery = ServiceDiscoveryBuilder.builder(ZookeeperInstance.class)
                .client(zooKeeper.client())
                .serializer(new JsonInstanceSerializer<>(ZookeeperInstance.class))
                .basePath(base)
                .build();
        discovery.start();
        spring = new ZookeeperDiscoveryClient(discovery, null, null);
    }

    @AfterEach
    void close() throws Exception {
        discovery.close();
        session.close();
    }

    @Test
    void springFindsOurInstanceWithItsMetadataButNotItsToken() throws Exception {
        registry.register(
                ORDERS.withMetadata("team", "shop").withAccessToken("s3cret"),
                Endpoint.of("a", 443).withSecure(true).withWeight(3).withMetadata("zone", "eu"),
                WAIT);

        assertThat(spring.getServices()).containsExactly("orders");
        ServiceInstance found = spring.getInstances("orders").get(0);
        assertThat(found.getUri()).hasToString("https://a:443");
        assertThat(found.isSecure()).isTrue();
        assertThat(found.getMetadata())
                .isEqualTo(Map.of("team", "shop", "zone", "eu", "weight", "3", "instance_status", "UP"));
    }

    @Test
    void springFindsOurInstanceWithoutThePayloadToo() throws Exception {
        RouteRegistry.of(session, base).register(ORDERS, Endpoint.of("a", 80), WAIT);

        assertThat(balancedHosts()).containsExactly("a");
    }

    @Test
    void springsLoadBalancerLeavesOutOurDrainingInstance() throws Exception {
        Registration draining = registry.register(ORDERS, Endpoint.of("a", 80), WAIT);
        registry.register(ORDERS, Endpoint.of("b", 80), WAIT);
        assertThat(balancedHosts()).containsExactlyInAnyOrder("a", "b");

        draining.drain(WAIT);

        await().atMost(WAIT).untilAsserted(() -> assertThat(balancedHosts()).containsExactly("b"));
    }

    private List<String> balancedHosts() {
        StandardEnvironment environment = new StandardEnvironment();
        environment
                .getPropertySources()
                .addFirst(new MapPropertySource("test", Map.of(LoadBalancerClientFactory.PROPERTY_NAME, "orders")));
        return new ZookeeperServiceInstanceListSupplier(
                        new DiscoveryClientServiceInstanceListSupplier(spring, environment),
                        new ZookeeperDependencies())
                .get().blockFirst(WAIT).stream().map(ServiceInstance::getHost).toList();
    }

    @Test
    void weFollowSpringsInstancesWithTheirMetadataAndStatus() throws Exception {
        RouteTable table = registry.watchAll(WAIT);
        EndpointSelector selector = table.selector("orders", Balancing.ROUND_ROBIN);
        ZookeeperServiceRegistry theirs = new ZookeeperServiceRegistry(discovery);
        Map<String, String> metadata = Map.of("Zone", "eu", "weight", "4");
        ServiceInstanceRegistration registration = ServiceInstanceRegistration.builder()
                .defaultUriSpec()
                .name("orders")
                .id("theirs")
                .address("s")
                .port(8080)
                .payload(new ZookeeperInstance("app", "orders", new HashMap<>(metadata)))
                .build();

        theirs.register(registration);
        await().atMost(WAIT)
                .untilAsserted(() -> assertThat(selector.pick())
                        .contains(Endpoint.of("s", 8080)
                                .withId("theirs")
                                .withWeight(4)
                                .withMetadata(metadata)));
        theirs.setStatus(registration, "OUT_OF_SERVICE");
        await().atMost(WAIT).until(() -> selector.pick().isEmpty());
        assertThat(table.route("orders").orElseThrow().endpoints()).allMatch(Endpoint::isDraining);
        theirs.deregister(registration);
        await().atMost(WAIT).until(() -> table.routes().isEmpty());
    }
}
