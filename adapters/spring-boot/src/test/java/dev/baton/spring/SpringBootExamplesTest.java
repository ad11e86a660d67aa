package dev.baton.spring;

import static dev.baton.spring.Apps.PATIENCE;
import static dev.baton.spring.Apps.until;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.registry.Endpoint;
import dev.baton.registry.RouteRegistry;
import dev.baton.session.Grant;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.IOException;
import java.io.InputStream;
import java.net.Proxy;
import java.net.URI;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.SmartLifecycle;
import org.springframework.context.event.EventListener;
import org.springframework.scheduling.annotation.EnableScheduling;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;

/** Runs the manual's examples in two whole web applications, which find the starter by auto-configuration. */
@Execution(ExecutionMode.CONCURRENT)
class SpringBootExamplesTest {
    @AutoClose
    final Apps apps = new Apps()
            .with("spring.application.name", "orders")
            .with("baton.route.enabled", true)
            .with("baton.route.drain-time", "0s")
            .with("baton.route.access-token", "s3cret-value")
            .with("management.endpoint.health.show-details", "always")
            .with("management.endpoints.web.exposure.include", "health,configprops");

    @EnableAutoConfiguration
    @EnableScheduling
    static class Shop {}

    private ConfigurableApplicationContext startShop() {
        return apps.run(apps.builder(Shop.class, Ledger.class, Billing.class).web(WebApplicationType.SERVLET));
    }

    @Test
    void twoShopsShareOneJobAndOneRoute() throws Exception {
        ConfigurableApplicationContext first = startShop();
        apps.with("management.health.baton.enabled", false);
        ConfigurableApplicationContext second = startShop();
        Ledger firstLedger = first.getBean(Ledger.class);
        Ledger secondLedger = second.getBean(Ledger.class);
        Endpoint firstEndpoint = endpointOf(first);
        until(() -> !firstLedger.tokens.isEmpty());

        assertThat(get(firstEndpoint, "/actuator/health"))
                .contains("\"baton\":{", "\"session\":\"connected\"", "\"billing\":\"master\"")
                .contains("\"route\":\"registered\"");
        assertThat(get(firstEndpoint, "/actuator/configprops/baton"))
                .contains("accessToken")
                .doesNotContain("s3cret-value");
        assertThat(second.containsBean("batonHealthIndicator")).isFalse();
        assertThat(first.getBean(MeterRegistry.class)
                        .get("baton.election.master")
                        .gauge()
                        .value())
                .isOne();
        assertThat(secondLedger.tokens).isEmpty();

        RouteRegistry registry = second.getBean(RouteRegistry.class);
        assertThat(endpoints(registry)).containsExactlyInAnyOrder(firstEndpoint, endpointOf(second));

        FutureTask<String> lastRequest = new FutureTask<>(() -> {
            assertThat(endpoints(registry)).containsExactly(endpointOf(second));
            return get(firstEndpoint, "/actuator");
        });
        first.getBeanFactory().registerSingleton("lastCaller", new BeforeTheWebServerStops(lastRequest));
        first.close();

        assertThat(lastRequest).succeedsWithin(PATIENCE).asString().contains("health");
        until(() -> !secondLedger.tokens.isEmpty());
        assertThat(secondLedger.tokens.get(0)).isGreaterThan(firstLedger.tokens.get(0));
        assertThat(firstLedger.notes).containsExactly("master of billing", "no longer master of billing: RELEASED");
    }

    private record BeforeTheWebServerStops(Runnable action) implements SmartLifecycle {
        @Override
        public int getPhase() {
            // Boot's graceful shutdown is 1,024 phases from the last.
            return DEFAULT_PHASE - 1_000;
        }

        @Override
        public void start() {}

        @Override
        public void stop() {
            action.run();
        }

        @Override
        public boolean isRunning() {
            return true;
        }
    }

    private static List<Endpoint> endpoints(RouteRegistry registry) throws InterruptedException {
        return registry.list(PATIENCE).get(0).endpoints();
    }

    private static Endpoint endpointOf(ConfigurableApplicationContext app) {
        return Endpoint.of("127.0.0.1", app.getEnvironment().getRequiredProperty("local.server.port", Integer.class));
    }

    private static String get(Endpoint endpoint, String path) throws IOException {
        URI uri = URI.create("http://" + endpoint.address() + path);
        try (InputStream body = uri.toURL().openConnection(Proxy.NO_PROXY).getInputStream()) {
            return new String(body.readAllBytes(), UTF_8);
        }
    }
}

class Ledger {
    final List<Long> tokens = new CopyOnWriteArrayList<>();
    final List<String> notes = new CopyOnWriteArrayList<>();

    void sendInvoices(long token) {
        tokens.add(token);
    }

    void note(String text) {
        notes.add(text);
    }
}

@Component
class Billing {
    private final Ledger ledger;

    Billing(Ledger ledger) {
        this.ledger = ledger;
    }

    @Scheduled(fixedDelay = 1_000)
    @LeaderOnly("billing")
    void sendInvoices() {
        Grant term = CurrentTerm.get();
        ledger.sendInvoices(term.token());
    }

    @EventListener
    void onElected(ElectedEvent event) {
        ledger.note("master of " + event.election());
    }

    @EventListener
    void onRevoked(RevokedEvent event) {
        ledger.note("no longer master of " + event.election() + ": " + event.reason());
    }
}
