package dev.baton.benchmarks;

import static dev.baton.benchmarks.Round.TIMEOUT;

import dev.baton.benchmarks.Round.Operation;
import dev.baton.benchmarks.Round.Result;
import dev.baton.locks.FairLock;
import dev.baton.locks.Hold;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.recipes.locks.InterProcessMutex;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.ZooDefs.Ids;
import org.apache.zookeeper.ZooKeeper;

/** {@link FairLock} beside Curator's mutex. Scenarios are named sessions x threads per session, all on one lock. */
final class LockSuite {
    private static final int WAITERS = 5_000;

    private LockSuite() {}

    static List<Scenario> scenarios() {
        // The busy ones first: a single thread does too little in its warm-up to get the code compiled.
        return List.of(
                contention(1, 64, 7, 12),
                contention(8, 8, 1.4, 3),
                contention(8, 1, 1.2, 1.6),
                contention(1, 1, 1.3, 2),
                contention(8, 128, 5, 5),
                new Scenario("async-waiters", LockSuite::asyncWaiters));
    }

    private static Scenario contention(int sessions, int threads, double onLoopback, double withDelay) {
        return new Scenario(
                sessions + "x" + threads,
                new Comparison(
                                round -> baton(round, sessions, threads),
                                "Curator",
                                round -> curator(round, sessions, threads))
                        .beside("Floor", round -> floor(round, sessions, threads))
                        .target(Network.LOOPBACK, onLoopback)
                        .target(Network.PLUS_2_MS, withDelay));
    }

    private static Result baton(Round round, int sessions, int threads) throws Exception {
        AtomicBoolean occupied = new AtomicBoolean();
        List<Operation> operations = new ArrayList<>();
        for (int session = 0; session < sessions; session++) {
            FairLock lock = FairLock.of(round.session(), round.path());
            operations.addAll(Collections.<Operation>nCopies(threads, () -> {
                long start = System.nanoTime();
                try (Hold hold = lock.acquire(TIMEOUT)) {
                    criticalSection(round, start, occupied);
                }
            }));
        }
        return round.repeat(operations);
    }

    private static Result curator(Round round, int sessions, int threads) throws Exception {
        AtomicBoolean occupied = new AtomicBoolean();
        List<Operation> operations = new ArrayList<>();
        for (int session = 0; session < sessions; session++) {
            CuratorFramework client = round.curator();
            for (int thread = 0; thread < threads; thread++) {
                // Its best set-up: threads that share a mutex object all wake at each release.
                InterProcessMutex mutex = new InterProcessMutex(client, round.path());
                operations.add(() -> {
                    long start = System.nanoTime();
                    mutex.acquire();
                    try {
                        criticalSection(round, start, occupied);
                    } finally {
                        mutex.release();
                    }
                });
            }
        }
        return round.repeat(operations);
    }

    /** The two writes that a grant costs, with no waiting in line and so no exclusion. */
    private static Result floor(Round round, int sessions, int threads) throws Exception {
        round.servers().client().create().forPath(round.path());
        String prefix = round.path() + "/lock-";
        List<Operation> operations = new ArrayList<>();
        for (int session = 0; session < sessions; session++) {
            ZooKeeper zooKeeper = round.curator().getZookeeperClient().getZooKeeper();
            operations.addAll(Collections.<Operation>nCopies(threads, () -> {
                long start = System.nanoTime();
                String node =
                        zooKeeper.create(prefix, new byte[0], Ids.OPEN_ACL_UNSAFE, CreateMode.EPHEMERAL_SEQUENTIAL);
                round.recordWait(start);
                zooKeeper.delete(node, -1);
            }));
        }
        return round.repeat(operations);
    }

    private static void criticalSection(Round round, long waitStart, AtomicBoolean occupied) {
        if (occupied.getAndSet(true)) {
            throw new IllegalStateException("Two threads hold the lock");
        }
        round.recordWait(waitStart);
        occupied.set(false);
    }

    private static void asyncWaiters(String name, Bench bench) throws Exception {
        try (Round round = bench.newRound(Network.LOOPBACK)) {
            round.closing(FairLock.of(round.session(), round.path()).acquire(TIMEOUT));
            FairLock lock = FairLock.of(round.session(), round.path());
            // A few early waiters pay for what is set up once, such as classes and meters.
            List<CompletableFuture<Hold>> waiters = new ArrayList<>();
            enqueue(round, lock, 10, waiters);
            long heapBefore = settledHeap();
            int threadsBefore = ManagementFactory.getThreadMXBean().getThreadCount();

            enqueue(round, lock, WAITERS, waiters);
            double bytesEach = (double) (settledHeap() - heapBefore) / WAITERS;
            int threads = ManagementFactory.getThreadMXBean().getThreadCount() - threadsBefore;
            checkWaiting(waiters);
            bench.report()
                    .row(
                            List.of("Scenario", "Waiters", "Heap bytes each", "Target", "Extra threads", "Target"),
                            name,
                            Report.number(WAITERS),
                            Report.number(bytesEach),
                            Report.verdict("under 4,096", bytesEach < 4096),
                            Integer.toString(threads),
                            Report.verdict("none", threads <= 0));
        }
    }

    /** Adds waiters, and returns once all have their nodes behind the holder's. */
    private static void enqueue(Round round, FairLock lock, int count, List<CompletableFuture<Hold>> waiters)
            throws Exception {
        Stream.generate(lock::acquireAsync).limit(count).forEachOrdered(waiters::add);
        long start = System.nanoTime();
        while (round.servers().client().checkExists().forPath(round.path()).getNumChildren() <= waiters.size()) {
            checkWaiting(waiters);
            if (System.nanoTime() - start > TIMEOUT.toNanos()) {
                throw new TimeoutException("Not all " + waiters.size() + " waiters have joined the line");
            }
            TimeUnit.MILLISECONDS.sleep(100);
        }
    }

    private static void checkWaiting(List<CompletableFuture<Hold>> waiters) {
        for (CompletableFuture<Hold> waiter : waiters) {
            if (waiter.isDone()) {
                throw new IllegalStateException("The lock is held, yet a waiter was granted " + waiter.join());
            }
        }
    }

    /** The used heap once it has stopped changing, since waiters list and set watches after their nodes appear. */
    private static long settledHeap() throws InterruptedException, TimeoutException {
        long previous = Heap.usedAfterGc();
        for (int second = 0; second < TIMEOUT.toSeconds(); second++) {
            TimeUnit.SECONDS.sleep(1);
            long used = Heap.usedAfterGc();
            if (Math.abs(used - previous) < 32 << 10) {
                return used;
            }
            previous = used;
        }
        throw new TimeoutException("The heap does not settle");
    }
}
