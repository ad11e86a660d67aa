package dev.baton.integration.neighbours;

import static dev.baton.integration.neighbours.Neighbour.WAIT;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import dev.baton.locks.FairLock;
import dev.baton.registry.Endpoint;
import dev.baton.registry.Registration;
import dev.baton.registry.RouteRegistry;
import dev.baton.registry.RouteTable;
import dev.baton.registry.ServiceDescriptor;
import dev.baton.registry.ServiceRoute;
import dev.baton.session.DeadlineExceededException;
import dev.baton.session.LimitExceededException;
import dev.baton.session.OutcomeUnknownException;
import dev.baton.session.SessionManager;
import dev.baton.testkit.Link;
import dev.baton.testkit.LocalZooKeeper;
import dev.baton.testkit.ZooKeeperExtension;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.api.transaction.CuratorOp;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Large registries on slow links, and the registry's calls as fast as a loop can make them. */
@ExtendWith(ZooKeeperExtension.class)
@Execution(ExecutionMode.CONCURRENT)
class NoisyRegistryTest {
    private static final ServiceDescriptor ORDERS = ServiceDescriptor.of("orders");
    private static final int LARGEST_TEXT = 63_000;

    private final String path = "/" + UUID.randomUUID().toString().substring(0, 8);

    @ParameterizedTest
    @ValueSource(ints = {10, 100})
    void tenThousandInstancesLoadWhileLocksComeAndGo(int megabits, LocalZooKeeper zooKeeper, Link link)
            throws Exception {
        store(zooKeeper.client(), 10_000, 300);
        Neighbour.assertUndisturbedBy(Loading.class, link, megabits, path);
    }

    @Test
    void soDoTheLargestRecords(LocalZooKeeper zooKeeper, Link link) throws Exception {
        store(zooKeeper.client(), 160, LARGEST_TEXT);
        Neighbour.assertUndisturbedBy(Loading.class, link, 10, path);
    }

    static final class Loading implements Neighbour.Load {
        @Override
        public void run(SessionManager session, String path, CompletableFuture<Void> callbacksMayRun) throws Exception {
            int stored = session.curator()
                    .checkExists()
                    .forPath(path + "/services/orders")
                    .getNumChildren();
            Future<RouteTable> table = Executors.newSingleThreadExecutor()
                    .submit(() -> RouteRegistry.of(session, path + "/services").watchAll(WAIT));
            while (!table.isDone()) {
                FairLock.of(session, path + "/free").acquire(WAIT).release(WAIT);
            }
            assertThat(table.get().route("orders").orElseThrow().endpoints()).hasSize(stored);
        }
    }

    @Test
    void thousandsOfRegistrationsLetALockGoFirst(Link link) throws Exception {
        Neighbour.assertUndisturbedBy(Registering.class, link, 10, path);
    }

    static final class Registering implements Neighbour.Load {
        @Override
        public void run(SessionManager session, String path, CompletableFuture<Void> callbacksMayRun) throws Exception {
            RouteRegistry registry = RouteRegistry.of(session, path + "/services");
            assertThatThrownBy(() -> registry.setRoutes(routes(20_001), WAIT))
                    .isInstanceOf(LimitExceededException.class)
                    .hasMessageContaining("20000");
            registry.setRoutes(routes(1), WAIT);
            assertThatThrownBy(() -> registry.setRoutes(routes(2_000), Duration.ZERO))
                    .isInstanceOf(OutcomeUnknownException.class);
            Callable<Integer> stored = () -> session.curator()
                    .checkExists()
                    .forPath(path + "/services/orders")
                    .getNumChildren();
            await().atMost(WAIT).pollInterval(Duration.ofMillis(5)).until(stored, count -> count > 1);

            FairLock.of(session, path + "/free").acquire(WAIT).release(WAIT);
            assertThat(stored.call()).isLessThan(1_500);
            registry.setRoutes(routes(2_000), WAIT);
            assertThat(stored.call()).isEqualTo(2_000);
        }

        private static List<ServiceRoute> routes(int instances) {
            return List.of(ServiceRoute.of(
                    ORDERS,
                    IntStream.rangeClosed(1, instances)
                            .mapToObj(port -> Endpoint.of("a", port))
                            .toList()));
        }
    }

    @Test
    void loopsOfEveryCallStayInTheHeapWhileCallbacksAreStuck(Link link) throws Exception {
        Neighbour.assertUndisturbedBy(Loops.class, link, 100, path);
    }

    static final class Loops implements Neighbour.Load {
        @Override
        public void run(SessionManager session, String path, CompletableFuture<Void> callbacksMayRun) throws Exception {
            RouteRegistry registry = RouteRegistry.of(session, path + "/services");
            Registration registration = registry.register(ORDERS, largest(), WAIT);
            RouteTable table = registry.watchAll(WAIT);
            table.addListener(event -> {});

            repeat(
                    2_200,
                    () -> registry.register(ORDERS, largest().withId("other"), Duration.ZERO)
                            .close());
            repeat(3_000, () -> registry.watchAll(Duration.ZERO).close());
            repeat(3_000, () -> registry.watchSettings("orders", Duration.ZERO).close());
            repeat(3_000, () -> registry.subscribe("orders", Duration.ZERO).close());

            repeat(2_200, () -> registration.update(largest(), Duration.ZERO));
            registration.update(largest(), WAIT);

            RouteTable calm = registry.watch(List.of("absent"), WAIT);
            String cursor = calm.snapshot().cursor();
            long waiting = Stream.generate(() -> calm.nextChangesSince(cursor))
                    .limit(1_000_000)
                    .filter(poll -> !poll.isDone())
                    .count();
            assertThat(waiting).isBetween(50_000L, 100_000L);
            calm.close();
            FairLock.of(session, path + "/free").acquire(WAIT);
        }

        private static void repeat(int times, ThrowingCallable call) {
            for (int i = 0; i < times; i++) {
                Throwable thrown = catchThrowable(call);
                if (thrown != null) {
                    assertThat(thrown).isInstanceOfAny(DeadlineExceededException.class, OutcomeUnknownException.class);
                }
            }
        }

        /** A new text each time, as if it had been read from somewhere. */
        private static Endpoint largest() {
            return Endpoint.of("a", 80).withMetadata("text", "x".repeat(LARGEST_TEXT));
        }
    }

    /** Stores other libraries' records, each with a text of the given length. */
    private void store(CuratorFramework client, int instances, int textLength) throws Exception {
        String folder = client.create().creatingParentsIfNeeded().forPath(path + "/services/orders");
        byte[] record =
                ("{\"address\":\"a\",\"port\":80,\"payload\":\"" + "x".repeat(textLength) + "\"}").getBytes(UTF_8);
        List<CuratorOp> creates = new ArrayList<>();
        for (int i = 1; i <= instances; i++) {
            creates.add(client.transactionOp().create().forPath(folder + "/" + new UUID(0, i), record));
            if (i == instances || creates.size() * record.length > 500_000) {
                client.transaction().forOperations(creates);
                creates.clear();
            }
        }
    }
}
