package dev.baton.spring;

import static dev.baton.spring.Apps.PATIENCE;
import static dev.baton.spring.Apps.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.session.DeadlineExceededException;
import dev.baton.session.Grant;
import dev.baton.session.GrantLostException;
import dev.baton.session.InvalidInputException;
import dev.baton.session.SessionManager;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.mockito.Mockito;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.beans.factory.InitializingBean;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.core.task.SimpleAsyncTaskExecutor;
import org.springframework.core.task.TaskExecutor;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

@Execution(ExecutionMode.CONCURRENT)
class LockedTest {
    @AutoClose
    final Apps apps = new Apps();

    public record Order(Object id) {}

    static class Counter {
        @Autowired
        JdbcTemplate jdbc;

        @Locked(name = "counter", key = "#row", timeout = "60s")
        @Transactional
        public int raise(String row) {
            int next = jdbc.queryForObject("select n from counter", Integer.class) + 1;
            jdbc.update("update counter set n = ?", next);
            // Widens the gap between the method's return and its commit.
            TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
                @Override
                public void beforeCommit(boolean readOnly) {
                    LockSupport.parkNanos(next % 20 == 0 ? 20_000_000 : 0);
                }
            });
            return next;
        }

        @Async
        @Locked(name = "counter", key = "#row", timeout = "60s")
        @Transactional
        public CompletableFuture<Integer> raiseLater(String row) {
            return CompletableFuture.completedFuture(raise(row));
        }
    }

    @EnableAsync
    static class Threads {
        @Bean
        TaskExecutor taskExecutor() {
            return new SimpleAsyncTaskExecutor();
        }
    }

    @Test
    void threeInstancesLoseNoUpdate() {
        List<FutureTask<List<Integer>>> callers = new ArrayList<>();
        List<Counter> counters = Stream.generate(() ->
                        apps.start(Database.class, Threads.class, Counter.class).getBean(Counter.class))
                .limit(3)
                .toList();
        for (Counter counter : counters) {
            callers.add(Apps.inBackground(
                    () -> Stream.generate(() -> counter.raise("a")).limit(100).toList()));
            callers.add(Apps.inBackground(
                    () -> Stream.generate(() -> counter.raiseLater("a").join())
                            .limit(100)
                            .toList()));
        }

        Set<Integer> results = new HashSet<>();
        callers.forEach(caller -> results.addAll(
                assertThat(caller).succeedsWithin(PATIENCE.multipliedBy(3)).actual()));

        assertThat(results).hasSize(600).contains(1, 600);
    }

    static class Orders {
        @Locked(name = "${lock:orders}", key = "#order.id", timeout = "${wait:0}")
        public <T> T with(Order order, Callable<T> work) throws Exception {
            return work.call();
        }

        @Locked(name = "orders", key = "#tenant + ':' + #p1")
        public Grant ofTenant(String tenant, Long id) {
            return CurrentGrant.get();
        }

        @Locked(name = "orders", key = "#order.id", timeout = "0")
        public CompletionStage<String> later(Order order, CompletableFuture<String> work) {
            return work;
        }
    }

    private static final Order ONE = new Order(1);

    private Orders orders() {
        return apps.with("baton.connect-timeout", "30s").start(Orders.class).getBean(Orders.class);
    }

    private static boolean isFree(Orders orders, Order order) throws Exception {
        return Apps.inBackground(() -> {
                    try {
                        return orders.with(order, () -> true);
                    } catch (DeadlineExceededException busy) {
                        return false;
                    }
                })
                .get();
    }

    @Test
    void aKeyIsReentrantOnItsThreadAndExcludesOnlyItself() throws Exception {
        Orders orders = orders();
        Grant hold = orders.with(ONE, () -> {
            Grant outer = CurrentGrant.get();
            assertThat(orders.with(new Order("1"), CurrentGrant::get)).isSameAs(outer);
            assertThat(orders.with(new Order(2), CurrentGrant::get)).isNotSameAs(outer);
            assertThat(CurrentGrant.get()).isSameAs(outer);
            assertThat(isFree(orders, ONE)).isFalse();
            assertThat(isFree(orders, new Order(3))).isTrue();
            assertThat(apps.ephemeralsBelow("/locks/orders/1")).hasSize(1);
            assertThatThrownBy(CurrentTerm::get).isInstanceOf(InvalidInputException.class);
            return outer;
        });
        assertThat(hold.isValid()).isFalse();
        assertThatThrownBy(CurrentGrant::get).isInstanceOf(InvalidInputException.class);
    }

    @Test
    void aCallThatDoesNotWaitNeverFindsTheLastCallsLockBusy() {
        Orders orders = orders();
        List<FutureTask<Set<Grant>>> callers = IntStream.range(0, 8)
                .mapToObj(key -> Apps.inBackground(() -> {
                    Set<Grant> holds = new HashSet<>();
                    for (int i = 0; i < 50; i++) {
                        holds.add(orders.with(new Order(key), CurrentGrant::get));
                    }
                    return holds;
                }))
                .toList();
        callers.forEach(caller ->
                assertThat(assertThat(caller).succeedsWithin(PATIENCE).actual()).hasSize(50));
    }

    @Test
    void aMethodThatThrowsReleasesItsLock() {
        Orders orders = orders();
        assertThatThrownBy(() -> orders.with(ONE, () -> {
                    throw new IOException("no stock");
                }))
                .isInstanceOf(IOException.class);
        until(() -> isFree(orders, ONE));
    }

    @Test
    void aKeyThatWouldNotNameOneThingIsAnError() {
        Orders orders = orders();
        Callable<String> never = () -> {
            throw new AssertionError("ran without a lock");
        };
        for (Order order :
                Arrays.asList(null, new Order(null), new Order(""), new Order(new Object()), new Order(List.of(1)))) {
            assertThatThrownBy(() -> orders.with(order, never)).isInstanceOf(InvalidInputException.class);
        }
        assertThatThrownBy(() -> orders.ofTenant(null, 7L)).hasMessageContainingAll("Orders.ofTenant", "null");
        assertThat(orders.ofTenant("a/ü", 7L).token()).isPositive();
    }

    @Test
    void aCallerHearsOfALossAndCannotEnterAgain() {
        Orders orders = orders();
        assertThatThrownBy(() -> orders.with(ONE, () -> {
                    Grant hold = CurrentGrant.get();
                    apps.deleteGrantsBelow("/locks");
                    until(() -> !hold.isValid());
                    assertThatThrownBy(() -> orders.with(ONE, () -> "again")).hasMessageContaining("was not called");
                    return "done";
                }))
                .isInstanceOf(GrantLostException.class)
                .hasMessageContaining("may have run without it");
    }

    @Test
    void aFutureKeepsTheLockEvenFromItsOwnThreadAndThroughACancel() throws Exception {
        Orders orders = orders();
        CompletableFuture<String> work = new CompletableFuture<>();

        orders.later(ONE, work).toCompletableFuture().cancel(true);

        assertThatThrownBy(() -> orders.with(ONE, () -> "second")).isInstanceOf(DeadlineExceededException.class);
        assertThat(work.complete("done")).isTrue();
        until(() -> isFree(orders, ONE));
    }

    @Test
    void aFutureGivesItsValueItsErrorOrTheLoss() throws Exception {
        Orders orders = orders();
        assertThat(orders.later(new Order(1), CompletableFuture.completedFuture("done")))
                .isCompletedWithValue("done");
        assertThat(orders.later(new Order(2), CompletableFuture.failedFuture(new IOException("no stock"))))
                .failsWithin(PATIENCE)
                .withThrowableThat()
                .withCauseInstanceOf(IOException.class);
        until(() -> apps.ephemeralsBelow("/locks").isEmpty());

        CompletableFuture<String> work = new CompletableFuture<>();
        AtomicReference<CompletionStage<String>> result = new AtomicReference<>();
        Grant hold = orders.with(ONE, () -> {
            result.set(orders.later(ONE, work));
            return CurrentGrant.get();
        });
        assertThat(hold.isValid()).isTrue();
        apps.deleteGrantsBelow("/locks");
        until(() -> !hold.isValid());
        work.complete("done");
        assertThat(result.get())
                .failsWithin(PATIENCE)
                .withThrowableThat()
                .withCauseInstanceOf(GrantLostException.class);
    }

    @Test
    void aWaitEndsWithItsTimeoutOrAnInterrupt() throws Exception {
        apps.with("wait", "200ms");
        Orders orders = orders();
        CompletableFuture<String> work = new CompletableFuture<>();
        orders.later(new Order("a:1"), work);

        assertThatThrownBy(() -> orders.with(new Order("a:1"), () -> "second"))
                .isInstanceOf(DeadlineExceededException.class)
                .hasMessageContaining("200 ms");
        Thread.currentThread().interrupt();
        assertThatThrownBy(() -> orders.with(new Order("a:1"), () -> "second"))
                .isInstanceOf(InterruptedException.class);
        Thread.currentThread().interrupt();
        assertThatThrownBy(() -> orders.ofTenant("a", 1L)).isInstanceOf(CancellationException.class);
        assertThat(Thread.interrupted()).isTrue();
    }

    static class Whole {
        @Locked(name = "orders")
        @LeaderOnly("billing")
        void all(Runnable work) {
            work.run();
        }
    }

    @Test
    void aCallThatIsSkippedTakesNoLock() throws Exception {
        ConfigurableApplicationContext app =
                apps.with("baton.election.enabled", false).start(Whole.class);
        app.getBean(SessionManager.class).close();
        AtomicBoolean ran = new AtomicBoolean();
        app.getBean(Whole.class).all(() -> ran.set(true));
        assertThat(ran).isFalse();
    }

    record UsesALockAtBothEnds(Orders orders, List<Boolean> valid) implements InitializingBean, DisposableBean {
        @Autowired
        UsesALockAtBothEnds(Orders orders) {
            this(orders, new ArrayList<>());
        }

        @Override
        public void afterPropertiesSet() {
            valid.add(orders.ofTenant("start", 1L).token() > 0);
        }

        @Override
        public void destroy() {
            valid.add(orders.ofTenant("end", 1L).token() > 0);
        }
    }

    @Test
    void otherBeansCanLockWhileTheyAreMadeAndDestroyed() {
        ConfigurableApplicationContext app = apps.start(UsesALockAtBothEnds.class, Orders.class);
        List<Boolean> valid = app.getBean(UsesALockAtBothEnds.class).valid();
        app.close();
        assertThat(valid).containsExactly(true, true);
    }

    @Test
    void whatCouldNotLockIsRefusedAtStartUp() {
        assertThat(apps.refusalOf(Orders.class, Whole.class)).contains("only one of the two has a key");
        assertThat(apps.with("wait", "soon").refusalOf(Orders.class)).contains("Orders.with", "timeout", "soon");
        assertThat(apps.with("wait", "-1s").refusalOf(Orders.class)).contains("timeout is negative");
        assertThat(apps.with("lock", "a/b").refusalOf(Orders.class)).contains("without a slash");
        assertThat(apps.with("baton.enabled", false).refusalOf(Orders.class))
                .contains("@Locked", "baton.enabled=false");
    }

    @Test
    void aMockNeedsNeitherProxyNorBaton() {
        Orders mock = Mockito.mock(Orders.class);
        ConfigurableApplicationContext app = apps.run(apps.builder(Threads.class)
                .initializers((ConfigurableApplicationContext context) ->
                        context.getBeanFactory().registerSingleton("orders", mock)));
        assertThat(app.getBean(Orders.class)).isSameAs(mock);
    }
}
