package dev.baton.registry;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.management.ThreadMXBean;
import dev.baton.registry.internal.model.Instance;
import dev.baton.registry.internal.model.RouteIndex;
import dev.baton.registry.internal.table.BalancingSelector;
import dev.baton.session.InvalidInputException;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class SelectorTest {
    private static final Endpoint A = Endpoint.of("a", 80);
    private static final Endpoint B = Endpoint.of("b", 80);
    private static final Endpoint C = Endpoint.of("c", 80);

    private final RouteIndex index = new RouteIndex(PackageAccess.API);
    private long now;

    private void add(Endpoint... endpoints) {
        for (Endpoint endpoint : endpoints) {
            index.apply("s", Map.of(endpoint.id(), new Instance(ServiceDescriptor.of("s"), endpoint, 0)), step -> {});
        }
    }

    private EndpointSelector selector(Balancing balancing) {
        return new BalancingSelector(index, "s", balancing, () -> now);
    }

    private static List<String> hosts(EndpointSelector selector, int picks) {
        return IntStream.range(0, picks)
                .mapToObj(key -> selector.pick("key-" + key).orElseThrow().host())
                .toList();
    }

    @Test
    void aRecordThatIsWrittenAgainUnchangedKeepsTheRouteThatSelectorsPreparedFor() {
        add(A, B);
        ServiceRoute route = index.find("s");

        add(A);

        assertThat(index.find("s")).isSameAs(route);
    }

    @Test
    void roundRobinTakesTurns() {
        add(A, B.withWeight(5), C);

        assertThat(hosts(selector(Balancing.ROUND_ROBIN), 5)).containsExactly("a", "b", "c", "a", "b");
    }

    @Test
    void weightedRandomFollowsTheWeights() {
        add(A, B.withWeight(3), C.withWeight(6));

        List<String> hosts = hosts(selector(Balancing.WEIGHTED_RANDOM), 50_000);

        assertThat(Collections.frequency(hosts, "a")).isBetween(4_000, 6_000);
        assertThat(Collections.frequency(hosts, "b")).isBetween(14_000, 16_000);
    }

    @Test
    void aConsistentHashSpreadsKeysAndMovesOnlyThoseOfAnEndpointThatLeaves() {
        add(A, B, C);
        EndpointSelector selector = selector(Balancing.CONSISTENT_HASH);
        List<String> before = hosts(selector, 3_000);
        assertThat(hosts(selector(Balancing.CONSISTENT_HASH), 3_000)).isEqualTo(before);
        assertThat(List.of("a", "b", "c"))
                .allSatisfy(
                        host -> assertThat(Collections.frequency(before, host)).isBetween(750, 1_250));

        add(A.withDraining(true));
        List<String> after = hosts(selector, 3_000);

        assertThat(IntStream.range(0, 3_000)
                        .filter(i -> !before.get(i).equals(after.get(i)))
                        .mapToObj(before::get))
                .containsOnly("a");
        assertThatThrownBy(selector::pick).isInstanceOf(InvalidInputException.class);
    }

    @ParameterizedTest
    @EnumSource(Balancing.class)
    void drainingWeightlessAndFailingEndpointsAreSkipped(Balancing balancing) {
        EndpointSelector selector = selector(balancing);
        assertThat(selector.pick("key")).isEmpty();
        add(A, B, C.withDraining(true), Endpoint.of("d", 80).withWeight(0));
        assertThat(hosts(selector, 200)).containsOnly("a", "b");

        selector.reportFailure(A);
        assertThat(hosts(selector, 200)).containsOnly("b");
        selector.reportFailure(B, Duration.ofSeconds(1));
        assertThat(selector.pick("key")).isEmpty();

        now += TimeUnit.SECONDS.toNanos(1);
        assertThat(hosts(selector, 200)).containsOnly("b");
        now += TimeUnit.SECONDS.toNanos(29);
        assertThat(hosts(selector, 200)).containsOnly("a", "b");
    }

    @ParameterizedTest
    @EnumSource(Balancing.class)
    void aPickAllocatesNothing(Balancing balancing) {
        add(A, B, C);
        EndpointSelector selector = selector(balancing);
        selector.pick("key");
        ThreadMXBean threads = ManagementFactory.getPlatformMXBean(ThreadMXBean.class);
        long before = threads.getCurrentThreadAllocatedBytes();

        for (int i = 0; i < 100_000; i++) {
            selector.pick("key");
        }

        assertThat(threads.getCurrentThreadAllocatedBytes() - before).isLessThan(100_000);
    }
}
