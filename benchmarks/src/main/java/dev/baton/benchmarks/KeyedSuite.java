package dev.baton.benchmarks;

import static dev.baton.benchmarks.Round.TIMEOUT;

import dev.baton.benchmarks.Round.Operation;
import dev.baton.benchmarks.Round.Result;
import dev.baton.locks.Hold;
import dev.baton.locks.KeyedLocks;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.recipes.locks.InterProcessMutex;
import org.redisson.Redisson;
import org.redisson.api.RLock;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;

/** {@link KeyedLocks} beside Curator's mutex and Redisson's fair lock. Scenarios end in sessions x threads per session. */
final class KeyedSuite {
    private static final int ZIPF_KEYS = 1_000;
    private static final int MANY_KEYS = 1_000_000;

    /** One session's way to run something under the lock on a key. */
    private interface Locker {
        void withLock(String key, Runnable work) throws Exception;
    }

    private interface Library {
        Locker connect(Round round) throws Exception;
    }

    private record Load(int sessions, int threads, Supplier<String> keys) {}

    private KeyedSuite() {}

    static List<Scenario> scenarios() {
        // The busy ones first: a single thread does too little in its warm-up to get the code compiled.
        return List.of(
                comparison("new-1x64", new Load(1, 64, newKeys()), 10, 2),
                comparison("zipf-8x8", new Load(8, 8, zipfKeys()), 2, 1.5),
                comparison("new-1x1", new Load(1, 1, newKeys()), 3, 1),
                new Scenario("million-keys", KeyedSuite::millionKeys));
    }

    private static Scenario comparison(String scenario, Load load, double toCurator, double toRedisson) {
        return new Scenario(scenario, (name, bench) -> {
            try (RedisServer redis = RedisServer.start(bench.servers())) {
                new Comparison(under(load, KeyedSuite::baton), "Curator", under(load, KeyedSuite::curator))
                        .beside("Baton, waiting release", under(load, KeyedSuite::batonWaiting))
                        .secondPeer("Redisson", under(load, round -> redisson(round, redis)), toRedisson)
                        .target(Network.LOOPBACK, toCurator)
                        .run(name, bench);
            }
        });
    }

    private static Supplier<String> newKeys() {
        AtomicLong last = new AtomicLong();
        return () -> "order-" + last.incrementAndGet();
    }

    /** The key of rank n is chosen in proportion to 1/n. */
    private static Supplier<String> zipfKeys() {
        double[] upTo = new double[ZIPF_KEYS];
        Arrays.setAll(upTo, rank -> 1.0 / (rank + 1));
        Arrays.parallelPrefix(upTo, Double::sum);
        return () -> {
            int found = Arrays.binarySearch(upTo, ThreadLocalRandom.current().nextDouble(upTo[ZIPF_KEYS - 1]));
            return "account-" + (found < 0 ? -found - 1 : found);
        };
    }

    private static Comparison.Workload under(Load load, Library library) {
        return round -> {
            Set<String> occupied = ConcurrentHashMap.newKeySet();
            List<Operation> operations = new ArrayList<>();
            for (int session = 0; session < load.sessions(); session++) {
                Locker locker = library.connect(round);
                operations.addAll(Collections.<Operation>nCopies(load.threads(), () -> {
                    String key = load.keys().get();
                    long start = System.nanoTime();
                    locker.withLock(key, () -> {
                        if (!occupied.add(key)) {
                            throw new IllegalStateException("Two threads hold the lock on " + key);
                        }
                        round.recordWait(start);
                        occupied.remove(key);
                    });
                }));
            }
            return round.repeat(operations);
        };
    }

    private static Locker baton(Round round) throws InterruptedException {
        KeyedLocks locks = KeyedLocks.of(round.session(), round.path());
        return (key, work) -> {
            try (Hold hold = locks.forKey(key).acquire(TIMEOUT)) {
                work.run();
            }
        };
    }

    /** Like both peers, it goes on only once the server has the release. */
    private static Locker batonWaiting(Round round) throws InterruptedException {
        KeyedLocks locks = KeyedLocks.of(round.session(), round.path());
        return (key, work) -> {
            Hold hold = locks.forKey(key).acquire(TIMEOUT);
            work.run();
            hold.release(TIMEOUT);
        };
    }

    private static Locker curator(Round round) throws InterruptedException {
        CuratorFramework client = round.curator();
        return (key, work) -> {
            InterProcessMutex mutex = new InterProcessMutex(client, round.path() + "/" + key);
            mutex.acquire();
            work.run();
            mutex.release();
        };
    }

    private static Locker redisson(Round round, RedisServer redis) {
        Config config = new Config();
        config.useSingleServer().setAddress(redis.uri());
        RedissonClient client = Redisson.create(config);
        round.closing(() -> client.shutdown(0, TIMEOUT.toSeconds(), TimeUnit.SECONDS));
        return (key, work) -> {
            RLock lock = client.getFairLock(round.path() + "/" + key);
            lock.lock();
            try {
                work.run();
            } finally {
                lock.unlock();
            }
        };
    }

    private static void millionKeys(String name, Bench bench) throws Exception {
        try (Round round = bench.newRound(Network.LOOPBACK)) {
            Locker locker = batonWaiting(round);
            // Early keys make the base, and pay for what is set up once, such as classes and meters.
            useKeys(locker, "early-", 10_000);
            int nodesBefore = nodeCount(round);
            long heapBefore = Heap.usedAfterGc();

            Result result = round.time(() -> useKeys(locker, "order-", MANY_KEYS));
            int nodes = nodeCount(round) - nodesBefore;
            long heap = Heap.usedAfterGc() - heapBefore;
            bench.report()
                    .row(
                            List.of(
                                    "Scenario",
                                    "Keys",
                                    "Per second",
                                    "Nodes added",
                                    "Target",
                                    "Heap bytes added",
                                    "Target"),
                            name,
                            Report.number(MANY_KEYS),
                            Report.number(result.perSecond()),
                            Integer.toString(nodes),
                            Report.verdict("none", nodes <= 0),
                            Report.number((double) heap),
                            Report.verdict("under one for each key", heap < MANY_KEYS));
        }
    }

    private static long useKeys(Locker locker, String prefix, int count) throws Exception {
        AtomicLong taken = new AtomicLong();
        Callable<Boolean> worker = () -> {
            for (long key = taken.getAndIncrement(); key < count; key = taken.getAndIncrement()) {
                locker.withLock(prefix + key, () -> {});
            }
            return true;
        };
        ExecutorService threads = Executors.newCachedThreadPool();
        try {
            for (Future<Boolean> done : threads.invokeAll(Collections.nCopies(256, worker))) {
                done.get();
            }
        } finally {
            threads.shutdownNow();
            threads.awaitTermination(TIMEOUT.toSeconds(), TimeUnit.SECONDS);
        }
        return count;
    }

    private static int nodeCount(Round round) throws Exception {
        return round.servers().client().getZookeeperClient().getZooKeeper().getAllChildrenNumber("/");
    }
}
