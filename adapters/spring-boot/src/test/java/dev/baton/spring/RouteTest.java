package dev.baton.spring;

import static dev.baton.spring.Apps.PATIENCE;
import static dev.baton.spring.Apps.ZOOKEEPER;
import static dev.baton.spring.Apps.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.registry.Endpoint;
import dev.baton.registry.HealthCheck;
import dev.baton.registry.RouteRegistry;
import dev.baton.registry.ServiceDescriptor;
import dev.baton.registry.ServiceRoute;
import dev.baton.session.SessionManager;
import dev.baton.spring.internal.health.HealthPart;
import dev.baton.testkit.Link;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.ApplicationArguments;
import org.springframework.boot.ApplicationRunner;
import org.springframework.boot.Banner;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.availability.AvailabilityChangeEvent;
import org.springframework.boot.availability.ReadinessState;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;

@Execution(ExecutionMode.CONCURRENT)
class RouteTest {
    private static final Endpoint MINE = Endpoint.of("127.0.0.1", 8080);

    @AutoClose
    final Apps apps = new Apps()
            .with("spring.application.name", "orders")
            .with("baton.route.enabled", true)
            .with("baton.route.port", 8080)
            .with("baton.route.drain-time", "0s");

    @AutoClose
    final SessionManager outside =
            SessionManager.builder(ZOOKEEPER.connectString() + apps.root).build();

    private final RouteRegistry registry = RouteRegistry.of(outside, "/services");

    private List<Endpoint> endpoints() throws InterruptedException {
        return registry.list(PATIENCE).stream()
                .flatMap(route -> route.endpoints().stream())
                .toList();
    }

    @Test
    void nothingIsRegisteredUnlessAskedFor() throws Exception {
        apps.without("baton.route.enabled").start();
        assertThat(endpoints()).isEmpty();
    }

    @Test
    void thePropertiesDescribeTheRoute() throws Exception {
        apps.with("baton.route.service", "checkout")
                .with("baton.route.path", "/api/checkout")
                .with("baton.route.access-token", "t0ken")
                .with("baton.route.host", " localhost ")
                .with("baton.route.instance-id", "one")
                .with("baton.route.weight", 3)
                .with("baton.route.metadata.zone", "eu-1 ")
                .with("server.ssl.bundle", "web")
                .start();

        ServiceDescriptor descriptor =
                ServiceDescriptor.of("checkout").withRoutePath("/api/checkout").withAccessToken("t0ken");
        Endpoint endpoint = Endpoint.of("localhost", 8080)
                .withId("one")
                .withWeight(3)
                .withMetadata("zone", "eu-1")
                .withSecure(true);
        assertThat(registry.list(PATIENCE)).containsExactly(ServiceRoute.of(descriptor, List.of(endpoint)));
    }

    @Test
    void switchesAreReadAsBootReadsOtherBooleans() throws Exception {
        apps.with("baton.enabled", "true ").with("baton.route.enabled", "yes").start();
        assertThat(endpoints()).containsExactly(MINE);
        assertThat(apps.with("baton.enabled", "ture").refusalOf()).contains("ture");
    }

    record WarmsUp(RouteRegistry registry) implements ApplicationRunner {
        @Override
        public void run(ApplicationArguments arguments) throws Exception {
            assertThat(registry.list(PATIENCE)).isEmpty();
        }
    }

    @Test
    void theRouteFollowsReadinessAndTheLifeCycle() throws Exception {
        ConfigurableApplicationContext app = apps.start(WarmsUp.class);
        assertThat(endpoints()).containsExactly(MINE);

        AvailabilityChangeEvent.publish(app, ReadinessState.REFUSING_TRAFFIC);
        until(() -> endpoints().equals(List.of(MINE.withDraining(true))));
        AvailabilityChangeEvent.publish(app, ReadinessState.ACCEPTING_TRAFFIC);
        until(() -> endpoints().equals(List.of(MINE)));

        app.stop();
        assertThat(endpoints()).isEmpty();
        app.start();
        assertThat(endpoints()).containsExactly(MINE);
    }

    record StartsAChild(ConfigurableApplicationContext parent, RouteRegistry registry) implements ApplicationRunner {
        static class Child {}

        @Override
        public void run(ApplicationArguments arguments) throws Exception {
            new SpringApplicationBuilder(Child.class)
                    .parent(parent)
                    .web(WebApplicationType.NONE)
                    .bannerMode(Banner.Mode.OFF)
                    .registerShutdownHook(false)
                    .run()
                    .close();
            assertThat(registry.list(PATIENCE)).isEmpty();
            assertThat(Apps.stateOf(parent, "listeners", "mail")).isEqualTo("not started");
        }
    }

    static class Listener {
        @QueueListener(name = "mail")
        void send(String mail) {}
    }

    @Test
    void aChildContextsReadinessAndClosingDoNotCount() throws Exception {
        ConfigurableApplicationContext app = apps.start(StartsAChild.class, Listener.class);
        assertThat(endpoints()).containsExactly(MINE);
        assertThat(Apps.stateOf(app, "listeners", "mail")).isEqualTo("running");
    }

    static class Checked {
        final AtomicBoolean database = new AtomicBoolean();

        /** As a check that asks for the application's health has. */
        @Autowired
        List<HealthPart> health;

        @Bean
        HealthCheck routeHealth() {
            return HealthCheck.every(Duration.ofMillis(50), database::get);
        }
    }

    @Test
    void theRouteFollowsAHealthCheckBean() throws Exception {
        ConfigurableApplicationContext app = apps.start(Checked.class);
        assertThat(endpoints()).containsExactly(MINE.withDraining(true));
        assertThat(Apps.health(app).details()).containsEntry("route", "unhealthy");

        app.getBean(Checked.class).database.set(true);
        until(() -> endpoints().equals(List.of(MINE)));
    }

    @Test
    void stoppingKeepsTheEndpointDrainingForTheDrainTimeOrUntilInterrupted() throws Exception {
        ConfigurableApplicationContext app =
                apps.with("baton.route.drain-time", "1m").start();
        Thread stopper = new Thread(app::stop);
        stopper.start();

        until(() -> endpoints().equals(List.of(MINE.withDraining(true))));
        stopper.join(100);
        assertThat(endpoints()).containsExactly(MINE.withDraining(true));

        stopper.interrupt();
        until(() -> endpoints().isEmpty());
        stopper.join();
    }

    @Test
    void aSupersededInstanceIsDownAndLeavesItsSuccessorAlone() throws Exception {
        ConfigurableApplicationContext old = apps.start();
        apps.start();

        until(() -> "superseded".equals(Apps.health(old).details().get("route")));
        assertThat(Apps.health(old).status()).isEqualTo("DOWN");
        old.close();
        assertThat(endpoints()).containsExactly(MINE);
    }

    @Test
    void startUpFailsIfTheRouteCannotBeStored() {
        try (Link link = ZOOKEEPER.newLink()) {
            link.cut();
            apps.with("baton.connect-string", link.connectString()).with("baton.route.timeout", "100ms");
            assertThat(apps.refusalOf()).contains("was not stored within 100 ms");
        }
    }

    @ParameterizedTest
    @CsvSource({
        "spring.application.name, '', set baton.route.service",
        "baton.route.port, '', Set baton.route.port",
        "baton.route.host, 0.0.0.0, no caller can reach",
        "baton.route.weight, -1, baton.route: The weight"
    })
    void anUnusableRouteFailsTheStartUp(String property, String value, String message) {
        assertThat(apps.with(property, value).refusalOf()).contains(message);
    }
}
