package dev.baton.registry;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.registry.internal.model.Instance;
import dev.baton.registry.internal.model.InstanceTree;
import dev.baton.registry.internal.model.RouteIndex;
import dev.baton.registry.internal.table.ChangeLog;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DeltaTest {
    private static final Duration RETENTION = Duration.ofMinutes(3);

    private final RouteIndex index = new RouteIndex(PackageAccess.API);
    private final ChangeLog log = new ChangeLog(PackageAccess.API, RETENTION, 20);
    private long now;

    DeltaTest() {
        log.restart("table");
    }

    private static Instance instance(String service, int id, int weight) {
        return new Instance(
                ServiceDescriptor.of(service), Endpoint.of("h" + id, 80).withWeight(weight), weight);
    }

    private void set(Instance instance, boolean present) {
        index.apply(
                instance.service(),
                Collections.singletonMap(instance.id(), present ? instance : null),
                step -> log.add(step, now));
    }

    private RouteDelta since(String cursor) {
        return log.since(cursor, now)
                .map(log::merge)
                .map(changes -> new RouteDelta(cursor, log.cursor(), index.digest(), changes))
                .orElseGet(() -> new RouteDelta(
                        null,
                        log.cursor(),
                        index.digest(),
                        index.instancesOf(index.routes()).stream()
                                .map(each -> new InstanceChange(InstanceChange.Type.REGISTER, each))
                                .toList()));
    }

    @Property(seed = "38", tries = 200)
    void aSnapshotPlusDeltasEqualsTheTable(@ForAll long seed) {
        Random random = new Random(seed);
        Map<Instance.Key, Instance> model = new HashMap<>();
        index.instancesOf(index.routes()).forEach(each -> model.put(each.key(), each));
        RouteReplica replica = RouteReplica.empty();
        for (int poll = 0; poll < 8; poll++) {
            for (int step = random.nextInt(30); step > 0; step--) {
                Instance instance = instance("s" + random.nextInt(3), random.nextInt(5), random.nextInt(3));
                instance = instance.with(
                        instance.descriptor().withRoutePath("/" + random.nextInt(2)),
                        instance.endpoint().withDraining(random.nextBoolean()),
                        random.nextInt(4));
                boolean present = random.nextInt(3) > 0;
                set(instance, present);
                model.put(instance.key(), present ? instance : null);
                now += TimeUnit.SECONDS.toNanos(random.nextInt(20));
            }
            RouteDelta delta = since(replica.cursor());

            assertThat(replica.apply(random.nextBoolean() ? delta : RouteDelta.fromJson(delta.toJson())))
                    .isTrue();
            model.values().removeIf(Objects::isNull);
            assertThat(index.instancesOf(replica.routes())).containsExactlyInAnyOrderElementsOf(model.values());
            assertThat(replica.routes()).isEqualTo(index.routes());
            assertThat(replica.routeByPath("/1")).isEqualTo(index.routeByPath("/1"));
        }
    }

    @Property(seed = "39", tries = 30)
    void aServicesTreeStaysSortedAndShallow(@ForAll long seed) {
        Random random = new Random(seed);
        TreeMap<String, Instance> model = new TreeMap<>();
        InstanceTree tree = null;
        for (int step = 0; step < 600; step++) {
            Instance instance = instance("s", step < 300 ? 1000 + step : 1000 + random.nextInt(400), 1);
            Instance value = step < 300 || random.nextBoolean() ? instance : null;
            tree = InstanceTree.with(tree, instance.id(), value);
            model.compute(instance.id(), (id, old) -> value);
        }
        List<Instance> listed = new ArrayList<>();
        InstanceTree.forEach(tree, listed::add);

        assertThat(listed).isEqualTo(List.copyOf(model.values()));
        assertThat(InstanceTree.height(tree)).isLessThanOrEqualTo(12);
    }

    @Test
    void changesAreMergedForEachInstance() {
        List.of(1, 2, 3).forEach(id -> set(instance("s", id, 1), true));
        String cursor = log.cursor();

        set(instance("s", 1, 2), true);
        set(instance("s", 1, 3), true);
        set(instance("s", 2, 1), false);
        set(instance("s", 3, 1), false);
        set(instance("s", 3, 1), true);
        set(instance("s", 4, 1), true);
        set(instance("s", 4, 1), false);
        set(instance("s", 5, 1), true);
        set(instance("s", 5, 2), true);

        assertThat(since(cursor).changes())
                .extracting(InstanceChange::toString)
                .containsExactly("UPDATE s h1:80 weight 3", "REMOVE s h2:80", "REGISTER s h5:80 weight 2");
    }

    @Test
    void aCursorPastTheLogsAgeOrSizeGetsASnapshot() {
        String first = log.cursor();
        set(instance("s", 0, 1), true);
        String second = log.cursor();
        now += RETENTION.toNanos();
        assertThat(log.since(first, now)).isPresent();
        now++;
        assertThat(log.since(first, now)).isEmpty();
        assertThat(log.since(second, now)).contains(List.of());

        IntStream.rangeClosed(1, 20).forEach(id -> set(instance("s", id, 1), true));
        assertThat(log.since(second, now)).isPresent();
        set(instance("s", 21, 1), true);
        assertThat(log.since(second, now)).isEmpty();
    }

    @Test
    void largeRecordsShortenTheLog() {
        ChangeLog roomy = new ChangeLog(PackageAccess.API, RETENTION, 10_000);
        roomy.restart("table");
        Instance large = new Instance(
                ServiceDescriptor.of("s"), Endpoint.of("h", 80).withMetadata("text", "x".repeat(60_000)), 0);
        List<String> cursors = new ArrayList<>();
        for (int i = 0; i < 1_000; i++) {
            cursors.add(roomy.cursor());
            roomy.add(new RouteIndex.Step(large.key(), large, large), now);
        }
        assertThat(roomy.since(cursors.get(600), now)).isEmpty();
        assertThat(roomy.since(cursors.get(700), now)).isPresent();
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "table.", "table.1", "table.-1", "table.-9223372036854775808", "table.x", "other.0"})
    void aCursorThatTheTableNeverGaveGetsASnapshot(String cursor) {
        assertThat(log.since(cursor, now)).isEmpty();
    }

    @Test
    void aReplicaRefusesADeltaThatIsOutOfStepOrFailsTheDigest() {
        set(instance("s", 1, 1), true);
        RouteReplica replica = RouteReplica.empty();
        replica.apply(since(""));
        List<ServiceRoute> good = replica.routes();
        set(instance("s", 2, 1), true);
        String skipped = log.cursor();
        set(instance("s", 3, 1), true);

        assertThat(replica.apply(since(skipped))).isFalse();
        assertThat(replica.apply(
                        RouteDelta.fromJson(since(replica.cursor()).toJson().replace("\"h3\"", "\"h4\""))))
                .isFalse();

        assertThat(replica.routes()).isEqualTo(good);
        assertThat(since(replica.cursor()).isFullSnapshot()).isTrue();
    }

    /** The value comes from the Python in the manual, run on the delta that is shown there. */
    @Test
    void theDigestFollowsTheDocumentedMethodAndNeitherItNorTheJsonHoldsTheToken() {
        set(
                new Instance(
                        ServiceDescriptor.of("orders")
                                .withRoutePath("/api/orders")
                                .withAccessToken("s3cret"),
                        Endpoint.of("orders-1", 8080)
                                .withMetadata("area", "zürich")
                                .withMetadata("Zone", "eu"),
                        1_700_000_000_000L),
                true);

        assertThat(index.digest()).isEqualTo("fa307e4d4d1c12c9");
        assertThat(since("").toJson()).contains("orders-1").doesNotContain("s3cret");
    }
}
