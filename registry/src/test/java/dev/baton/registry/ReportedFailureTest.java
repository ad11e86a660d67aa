package dev.baton.registry;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** A reported failure counts against one registration, not against its id. */
@Execution(ExecutionMode.CONCURRENT)
class ReportedFailureTest extends RegistryFixture {
    private static final Duration LONG = Duration.ofHours(1);

    @Test
    void itOutlastsAnUpdateButNotANewRegistration() throws Exception {
        RouteRegistry registry = registry();
        Registration first = registry.register(ORDERS, A, WAIT);
        RouteTable table = registry.watchAll(WAIT);
        EndpointSelector selector = table.selector("orders", Balancing.ROUND_ROBIN);
        selector.reportFailure(A, LONG);

        first.update(A.withWeight(2), WAIT);
        awaitEndpoints(table, A.withWeight(2));
        assertThat(selector.pick()).isEmpty();

        first.deregister(WAIT);
        registry.register(ORDERS, A, WAIT);
        awaitEndpoints(table, A);
        assertThat(selector.pick()).contains(A);
    }

    @Test
    void itEndsEvenIfTheTableNeverSawTheInstanceGo() throws Exception {
        put(nodeOfA, foreign("a"));
        EndpointSelector selector = registry().watchAll(WAIT).selector("orders", Balancing.ROUND_ROBIN);
        selector.reportFailure(A, LONG);
        assertThat(selector.pick()).isEmpty();

        outside()
                .transaction()
                .forOperations(
                        outside().transactionOp().delete().forPath(nodeOfA),
                        outside()
                                .transactionOp()
                                .create()
                                .forPath(nodeOfA, foreign("a").getBytes(UTF_8)));

        eventually(() -> assertThat(selector.pick()).contains(A));
    }
}
