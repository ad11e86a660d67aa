package dev.baton.registry;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.baton.session.DeadlineExceededException;
import dev.baton.session.SessionManager;
import dev.baton.testkit.Link;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

@Execution(ExecutionMode.CONCURRENT)
class HealthCheckTest extends RegistryFixture {
    private static final Duration OFTEN = Duration.ofMillis(20);
    private static final Endpoint DRAINING = A.withDraining(true);

    private final AtomicBoolean healthy = new AtomicBoolean(true);
    private final AtomicInteger checks = new AtomicInteger();
    private final HealthCheck check = HealthCheck.every(OFTEN, () -> {
        checks.incrementAndGet();
        return healthy.get();
    });

    private void awaitChecks() {
        int before = checks.get();
        eventually(() -> assertThat(checks).hasValueGreaterThan(before + 3));
    }

    @Test
    void theEndpointDrainsWhileTheCheckFails() throws Exception {
        RouteRegistry registry = registry();
        RouteTable table = registry.watchAll(WAIT);
        AtomicBoolean database = healthy;
        ServiceDescriptor orders = ORDERS;
        Endpoint endpoint = A;
        Duration timeout = WAIT;

        HealthCheck health =
                HealthCheck.every(Duration.ofMillis(200), database::get).withMaxFailures(3);
        Registration mine = registry.register(orders, endpoint, health, timeout);

        awaitEndpoints(table, A);
        database.set(false);
        awaitEndpoints(table, DRAINING);
        assertThat(mine.isHealthy()).isFalse();
        assertThat(mine.endpoint()).isEqualTo(A);
        database.set(true);
        awaitEndpoints(table, A);
    }

    @Test
    void anInstanceThatStartsUnhealthyIsNeverOffered() throws Exception {
        RouteRegistry registry = registry();
        List<RouteEvent> events = eventsOf(registry.watchAll(WAIT));
        HealthCheck throwing = HealthCheck.every(OFTEN, () -> {
            throw new IOException("no database");
        });

        registry.register(ORDERS, A, throwing.withMaxFailures(1_000), WAIT);

        eventually(() -> assertThat(events).isNotEmpty());
        assertThat(events.get(0).newRoute().orElseThrow().endpoints()).containsExactly(DRAINING);
    }

    @Test
    void aPassingCheckDoesNotUndoADrain() throws Exception {
        RouteRegistry registry = registry();
        healthy.set(false);
        Registration mine = registry.register(ORDERS, A, check, WAIT);
        mine.drain(WAIT);

        healthy.set(true);
        eventually(() -> assertThat(mine.isHealthy()).isTrue());
        mine.update(ORDERS.withRoutePath("/orders"), WAIT);

        assertThat(registry.list(WAIT).get(0).endpoints()).containsExactly(DRAINING);
    }

    @Test
    void aCheckThatHangsFailsAndIsNotStartedAgain() throws Exception {
        RouteRegistry registry = registry();
        RouteTable table = registry.watchAll(WAIT);
        CountDownLatch answer = new CountDownLatch(1);
        HealthCheck hanging = HealthCheck.every(OFTEN, () -> {
            checks.incrementAndGet();
            answer.await();
            return true;
        });

        registry.register(ORDERS, A, hanging, WAIT);

        awaitEndpoints(table, DRAINING);
        await().during(OFTEN.multipliedBy(5)).until(() -> checks.get() == 1);
        answer.countDown();
        awaitEndpoints(table, A);
    }

    @Test
    void fewerFailuresThanAllowedChangeNothing() throws Exception {
        RouteRegistry registry = registry();
        Registration mine = registry.register(ORDERS, A, check.withMaxFailures(10_000), WAIT);
        eventually(() -> assertThat(mine.isHealthy()).isTrue());

        healthy.set(false);
        awaitChecks();

        assertThat(mine.isHealthy()).isTrue();
    }

    @Test
    void checksEndWithTheRegistrationAndWithOneThatFails(Link link) throws Exception {
        registry().register(ORDERS, A, check, WAIT).deregister(WAIT);
        SessionManager session = session(link);
        cut(link, session);
        assertThatThrownBy(() -> RouteRegistry.of(session, base).register(ORDERS, B, check, OFTEN))
                .isInstanceOf(DeadlineExceededException.class);

        AtomicInteger last = new AtomicInteger(-1);
        await().pollInterval(OFTEN.multipliedBy(10)).until(() -> last.getAndSet(checks.get()) == checks.get());
    }

    @Test
    void badOptionsAreRefused() {
        assertThatThrownBy(() -> HealthCheck.every(Duration.ZERO, () -> true)).hasMessageContaining("at least 10 ms");
        assertThatThrownBy(() -> check.withMaxFailures(0)).hasMessageContaining("at least 1");
    }
}
