package dev.baton.integration;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.InstanceOfAssertFactories.STRING;
import static org.awaitility.Awaitility.await;

import dev.baton.election.Election;
import dev.baton.election.ElectionListener;
import dev.baton.election.LeaderTask;
import dev.baton.locks.FairLock;
import dev.baton.locks.FairSemaphore;
import dev.baton.locks.Hold;
import dev.baton.locks.KeyedLocks;
import dev.baton.queues.Codec;
import dev.baton.queues.WorkQueue;
import dev.baton.registry.Endpoint;
import dev.baton.registry.Registration;
import dev.baton.registry.RouteRegistry;
import dev.baton.registry.ServiceDescriptor;
import dev.baton.session.EndReason;
import dev.baton.session.Grant;
import dev.baton.session.SessionManager;
import dev.baton.session.Writes;
import dev.baton.session.internal.client.Core;
import dev.baton.shards.ShardGroup;
import dev.baton.shards.ShardTask;
import dev.baton.testkit.ChildJvm;
import dev.baton.testkit.LocalZooKeeper;
import dev.baton.testkit.ZooKeeperExtension;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.curator.framework.recipes.leader.LeaderLatch;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** What Baton logs at INFO and above. Each fleet has a JVM of its own, since the logger's settings are global. */
@ExtendWith(ZooKeeperExtension.class)
@Execution(ExecutionMode.CONCURRENT)
class LogTest {
    private static final Duration WAIT = Duration.ofSeconds(90);
    private static final ServiceDescriptor ORDERS = ServiceDescriptor.of("orders");
    private static final Endpoint A = Endpoint.of("a", 80);

    @Test
    void aCalmFleetLogsNothing(LocalZooKeeper zooKeeper) throws Exception {
        assertThat(outputOf(Calm.class, zooKeeper)).isEmpty();
    }

    static final class Calm {
        public static void main(String[] servers) throws Exception {
            try (SessionManager one = SessionManager.builder(servers[0]).build();
                    SessionManager two = SessionManager.builder(servers[0]).build()) {
                Hold hold = FairLock.of(one, "/lock").acquire(WAIT);
                assertThat(FairLock.of(two, "/lock").tryAcquire()).isEmpty();
                CompletableFuture<Hold> heldAtClose = FairLock.of(two, "/lock").acquireAsync();
                hold.close();
                heldAtClose.get();
                FairSemaphore.of(one, "/permits", 2).acquire(WAIT).close();
                Hold key = KeyedLocks.of(one, "/keys").forKey("17").acquire(WAIT);
                assertThat(KeyedLocks.of(two, "/keys").forKey("17").tryAcquire())
                        .isEmpty();
                key.close();

                LeaderTask sleep = term -> Thread.sleep(Long.MAX_VALUE);
                Election first =
                        Election.builder(one, "/election").runWhileLeader(sleep).join();
                first.awaitLeadership(WAIT);
                Election second =
                        Election.builder(two, "/election").runWhileLeader(sleep).join();
                Election.observe(one, "/election").awaitKnown(WAIT);
                first.close();
                second.awaitLeadership(WAIT);

                ShardTask idle = shard -> Thread.sleep(Long.MAX_VALUE);
                ShardGroup leaving = ShardGroup.builder(one, "/shards", 4)
                        .runWhileOwner(idle)
                        .join();
                leaving.awaitJoined(WAIT);
                ShardGroup staying = ShardGroup.builder(two, "/shards", 4)
                        .runWhileOwner(idle)
                        .join();
                leaving.close();
                await().atMost(WAIT).until(() -> staying.owned().size() == 4);

                RouteRegistry.of(two, "/services").watchAll(WAIT).addListener(event -> {});
                Registration registration = RouteRegistry.of(one, "/services").register(ORDERS, A, WAIT);
                registration.drain(WAIT);
                registration.deregister(WAIT);
                RouteRegistry.of(one, "/services").register(ORDERS, A, WAIT);

                CountDownLatch handled = new CountDownLatch(1);
                WorkQueue.builder(two, "/queue", Codec.utf8()).build().consume(2, delivery -> handled.countDown());
                WorkQueue.builder(one, "/queue", Codec.utf8()).build().put("item", WAIT);
                handled.await();
            }
        }
    }

    @Test
    void eachFailureIsLoggedWithItsPathTokenAndCauseAndAFloodIsCutShort(LocalZooKeeper zooKeeper) throws Exception {
        List<String> output = outputOf(Troubled.class, zooKeeper);

        assertThat(linesWith("/lock", output))
                .singleElement(STRING)
                .containsPattern("WARN .*The hold on /lock \\(token [1-9]\\d*\\) is lost: its node was deleted");
        assertThat(String.join("\n", output))
                .containsPattern("/task \\(token [1-9].*threw\\s+java.lang.StackOverflowError: From the task\\s+at ")
                .containsPattern("/listener threw from elected, with token [1-9].*\\s+java.lang.NoClassDefFoundError")
                .containsPattern("/unprintable .*cannot be printed")
                .containsPattern("routes at /services threw\\s+java.lang.AssertionError: From the listener")
                .containsPattern("/services/orders/a:80 .* registered again");
        assertThat(linesWith("Skipping /services/junk/", output)).hasSizeBetween(10, 15);
    }

    @Test
    void aCandidateWarnsOfALatchOnItsOwnPathUnlessItStandsBesideIt(LocalZooKeeper zooKeeper) throws Exception {
        assertThat(outputOf(AmongLatches.class, zooKeeper))
                .satisfiesExactly(
                        first -> assertThat(first)
                                .contains("WARN", "LeaderLatch also uses /latch-first,", "besideLeaderLatch"),
                        second -> assertThat(second).contains("WARN", "LeaderLatch also uses /latch-later,"));
    }

    static final class AmongLatches {
        public static void main(String[] servers) throws Exception {
            try (SessionManager session = SessionManager.builder(servers[0]).build()) {
                LeaderLatch early = new LeaderLatch(session.curator(), "/latch-first");
                early.start();
                early.await();
                Election.builder(session, "/latch-first").join().awaitLeadership(WAIT);
                Election.builder(session, "/beside")
                        .besideLeaderLatch("/beside")
                        .join()
                        .awaitLeadership(WAIT);

                Grant term = Election.builder(session, "/latch-later").join().awaitLeadership(WAIT);
                LeaderLatch late = new LeaderLatch(session.curator(), "/latch-later");
                late.start();
                late.await();
                // A master starts to look after three seconds. Timers fire in order, and the write is answered behind
                // the look.
                CountDownLatch looking = new CountDownLatch(1);
                Core.of(session).loop().schedule(Duration.ofSeconds(3).toNanos(), looking::countDown);
                looking.await();
                term.write(Writes.transaction().check("/beside", -1), WAIT);
            }
        }
    }

    static final class Troubled {
        public static void main(String[] servers) throws Exception {
            try (SessionManager session = SessionManager.builder(servers[0]).build()) {
                Hold hold = FairLock.of(session, "/lock").acquire(WAIT);
                session.curator().delete().deletingChildrenIfNeeded().forPath("/lock");
                hold.whenEnded().toCompletableFuture().get();

                // Each candidate is elected a second time, which shows that it went on.
                CountDownLatch elected = new CountDownLatch(3);
                Election.builder(session, "/task")
                        .runWhileLeader(failingOnce(new StackOverflowError("From the task"), elected))
                        .join();
                Election.builder(session, "/unprintable")
                        .runWhileLeader(failingOnce(new Unprintable(), elected))
                        .join();
                LeaderTask onElected = failingOnce(new NoClassDefFoundError(), elected);
                Election.builder(session, "/listener")
                        .listener(new ElectionListener() {
                            @Override
                            public void elected(Grant term) throws Exception {
                                onElected.run(term);
                            }

                            @Override
                            public void revoked(EndReason reason) {}
                        })
                        .join();

                RouteRegistry registry = RouteRegistry.of(session, "/services");
                registry.register(ORDERS, A, WAIT);
                for (int i = 0; i < 100; i++) {
                    session.curator().create().creatingParentsIfNeeded().forPath("/services/junk/" + i);
                }
                registry.watchAll(WAIT).addListener(event -> {
                    throw new AssertionError("From the listener");
                });
                registry.removeAddress("a", 80, WAIT);
                await().atMost(WAIT).until(() -> !registry.list(WAIT).isEmpty());
                elected.await();
            }
        }

        private static LeaderTask failingOnce(Error error, CountDownLatch ranAgain) {
            AtomicInteger runs = new AtomicInteger();
            return term -> {
                int run = runs.incrementAndGet();
                if (run == 1) {
                    throw error;
                } else if (run == 2) {
                    ranAgain.countDown();
                }
            };
        }
    }

    private static final class Unprintable extends Error {
        private static final long serialVersionUID = 1L;

        @Override
        public String getMessage() {
            throw new IllegalStateException();
        }
    }

    private static List<String> outputOf(Class<?> fleet, LocalZooKeeper zooKeeper) throws Exception {
        List<String> options = List.of(
                "-XX:TieredStopAtLevel=1",
                "-Dorg.slf4j.simpleLogger.logFile=System.out",
                "-Dorg.slf4j.simpleLogger.log.dev.baton=info");
        try (ChildJvm child = ChildJvm.start(options, fleet, zooKeeper.connectString() + "/" + fleet.getSimpleName())) {
            assertThat(child.awaitExit(WAIT)).isZero();
            return child.drainLines();
        }
    }

    private static List<String> linesWith(String text, List<String> output) {
        return output.stream().filter(line -> line.contains(text)).toList();
    }
}
