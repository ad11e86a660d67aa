package dev.baton.spring;

import static dev.baton.spring.Apps.PATIENCE;
import static dev.baton.spring.Apps.ZOOKEEPER;
import static dev.baton.spring.Apps.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;
import static org.awaitility.Awaitility.await;

import dev.baton.registry.Endpoint;
import dev.baton.registry.Registration;
import dev.baton.registry.RouteRegistry;
import dev.baton.registry.ServiceDescriptor;
import dev.baton.session.DeadlineExceededException;
import dev.baton.testkit.Link;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.cloud.client.ServiceInstance;
import org.springframework.cloud.client.discovery.DiscoveryClient;
import org.springframework.cloud.client.discovery.ReactiveDiscoveryClient;
import org.springframework.cloud.client.loadbalancer.LoadBalanced;
import org.springframework.cloud.client.loadbalancer.LoadBalancerClient;
import org.springframework.cloud.loadbalancer.cache.LoadBalancerCacheManager;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.http.client.SimpleClientHttpRequestFactory;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.client.RestClient;

@Execution(ExecutionMode.CONCURRENT)
class DiscoveryTest {
    @AutoClose
    final Apps apps = new Apps();

    private static final ServiceDescriptor STOCK = ServiceDescriptor.of("stock").withAccessToken("s3cret");
    private static final Endpoint A = Endpoint.of("127.0.0.1", 1);
    private static final Endpoint B = Endpoint.of("127.0.0.1", 2);

    @EnableAutoConfiguration
    static class Caller {
        @Bean
        @LoadBalanced
        RestClient.Builder restClient() {
            return RestClient.builder().requestFactory(new SimpleClientHttpRequestFactory());
        }
    }

    @EnableAutoConfiguration
    @RestController
    static class Stock {
        final AtomicInteger served = new AtomicInteger();

        @GetMapping("/items/{id}")
        String item(@PathVariable int id) {
            served.incrementAndGet();
            return "item " + id;
        }
    }

    private ConfigurableApplicationContext startCaller() {
        return apps.run(apps.builder(Caller.class));
    }

    private static Set<Integer> portsPicked(ConfigurableApplicationContext app, String service) {
        LoadBalancerClient balancer = app.getBean(LoadBalancerClient.class);
        return Stream.generate(() -> balancer.choose(service))
                .limit(4)
                .filter(Objects::nonNull)
                .map(ServiceInstance::getPort)
                .collect(Collectors.toSet());
    }

    @Test
    void theBalancerAndTheClientsAreNeverBehindTheTable() throws Exception {
        ConfigurableApplicationContext app = apps.with(
                        "spring.cloud.discovery.client.simple.instances.legacy[0].uri", "http://127.0.0.1:9")
                .run(apps.builder(Caller.class));
        RouteRegistry registry = app.getBean(RouteRegistry.class);
        DiscoveryClient discovery = app.getBean(DiscoveryClient.class);
        assertThat(app.getBeanNamesForType(LoadBalancerCacheManager.class))
                .as("the cache to get past")
                .isNotEmpty();
        assertThat(portsPicked(app, "stock")).isEmpty();

        Registration first = registry.register(STOCK, A, PATIENCE);
        registry.register(STOCK, B.withMetadata("zone", "eu").withSecure(true), PATIENCE);
        registry.register(STOCK, Endpoint.of("127.0.0.1", 3).withWeight(0), PATIENCE);
        until(() -> discovery.getInstances("stock").size() == 2);
        assertThat(portsPicked(app, "stock")).containsOnly(1, 2);

        first.drain(PATIENCE);
        until(() -> discovery.getInstances("stock").size() == 1);
        assertThat(portsPicked(app, "stock")).containsOnly(2);

        ServiceInstance left =
                app.getBean(ReactiveDiscoveryClient.class).getInstances("stock").blockFirst(PATIENCE);
        assertThat(left.getUri()).hasToString("https://127.0.0.1:2");
        assertThat(left.getMetadata()).containsOnly(entry("zone", "eu"), entry("weight", "1"));
        assertThat(discovery.getServices()).contains("stock", "legacy");
        assertThat(portsPicked(app, "legacy"))
                .as("a service that the application finds elsewhere")
                .containsOnly(9);

        registry.register(ServiceDescriptor.of("six"), Endpoint.of("::1", 4), PATIENCE);
        until(() -> !discovery.getInstances("six").isEmpty());
        assertThat(discovery.getInstances("six").get(0).getUri()).hasToString("http://[::1]:4");
    }

    @Test
    void springsWaysOfChoosingStillApply() throws Exception {
        apps.with("spring.cloud.loadbalancer.configurations", "zone-preference")
                .with("spring.cloud.loadbalancer.zone", "eu");
        ConfigurableApplicationContext app = startCaller();
        RouteRegistry registry = app.getBean(RouteRegistry.class);
        registry.register(STOCK, A, PATIENCE);
        Registration near = registry.register(STOCK, B.withMetadata("zone", "eu"), PATIENCE);
        assertThat(portsPicked(app, "stock")).containsOnly(2);

        near.deregister(PATIENCE);
        until(() -> app.getBean(DiscoveryClient.class).getInstances("stock").size() == 1);
        assertThat(portsPicked(app, "stock")).containsOnly(1);
    }

    @Test
    void aLookUpFailsUntilTheTableHasLoadedAndThenNeedsNoServer() throws Exception {
        try (Link link = ZOOKEEPER.newLink()) {
            link.cut();
            apps.with("baton.connect-string", link.connectString() + apps.root).with("baton.discovery.timeout", "1s");
            ConfigurableApplicationContext app = apps.start();
            DiscoveryClient discovery = app.getBean(DiscoveryClient.class);
            assertThatThrownBy(discovery::getServices).isInstanceOf(DeadlineExceededException.class);

            link.heal();
            app.getBean(RouteRegistry.class).register(STOCK, A, PATIENCE);
            await().atMost(PATIENCE)
                    .ignoreExceptions()
                    .until(() -> discovery.getInstances("stock").size() == 1);
            link.cut();
            assertThat(discovery.getInstances("stock")).hasSize(1);
        }
    }

    private ConfigurableApplicationContext startProvider() {
        return apps.run(apps.builder(Stock.class)
                .web(WebApplicationType.SERVLET)
                .properties("spring.application.name=stock", "baton.route.enabled=true", "baton.route.drain-time=1s"));
    }

    @Test
    void aRollingRestartUnderLoadFailsNoRequest() throws Exception {
        List<ConfigurableApplicationContext> providers =
                Stream.generate(this::startProvider).limit(3).toList();
        RestClient restClient = startCaller().getBean(RestClient.Builder.class).build();
        AtomicBoolean loaded = new AtomicBoolean(true);
        List<FutureTask<Integer>> callers = Stream.generate(() -> Apps.inBackground(() -> {
                    int requests = 0;
                    for (; loaded.get(); requests++) {
                        String item = restClient
                                .get()
                                .uri("http://stock/items/7")
                                .retrieve()
                                .body(String.class);
                        assertThat(item).isEqualTo("item 7");
                        Thread.sleep(10);
                    }
                    return requests;
                }))
                .limit(4)
                .toList();
        try {
            for (ConfigurableApplicationContext old : providers) {
                awaitRequestsAt(old, callers);
                old.close();
                awaitRequestsAt(startProvider(), callers);
            }
        } finally {
            loaded.set(false);
        }
        for (FutureTask<Integer> caller : callers) {
            assertThat(caller.get()).isPositive();
        }
    }

    private static void awaitRequestsAt(ConfigurableApplicationContext provider, List<FutureTask<Integer>> callers) {
        AtomicInteger served = provider.getBean(Stock.class).served;
        until(() -> served.get() > 5 || callers.stream().anyMatch(FutureTask::isDone));
    }
}
