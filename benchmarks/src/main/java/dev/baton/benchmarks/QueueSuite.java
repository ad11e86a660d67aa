package dev.baton.benchmarks;

import static dev.baton.benchmarks.QueueWork.ITEM;
import static dev.baton.benchmarks.Report.number;
import static dev.baton.benchmarks.Round.TIMEOUT;

import dev.baton.benchmarks.Round.Result;
import dev.baton.locks.FairLock;
import dev.baton.locks.Hold;
import dev.baton.queues.WorkQueue;
import dev.baton.session.SessionManager;
import dev.baton.testkit.ChildJvm;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.curator.framework.recipes.queue.DistributedQueue;
import org.apache.zookeeper.server.ZKDatabase;

/** {@link WorkQueue} beside Curator's {@code DistributedQueue} and beside bare batched transactions. */
final class QueueSuite {
    private static final int SMALL_BACKLOG = 10_000;
    private static final int LARGE_BACKLOG = 1_000_000;
    static final List<String> FIGURE = List.of("Scenario", "Figure", "Measured", "Target");

    private QueueSuite() {}

    static List<Scenario> scenarios() {
        return Stream.of(plainQueues(), features(), LargeBacklog.scenarios())
                .flatMap(List::stream)
                .toList();
    }

    /** The peer is a queue without the feature. */
    private static List<Scenario> features() {
        return List.of(
                shortened(
                        "deduplicated-puts",
                        4,
                        new Comparison(
                                        round -> QueueFeatureWork.deduplicatedPuts(round, 0),
                                        "Plain",
                                        QueueWork::batonPuts)
                                .target(Network.LOOPBACK, 0.35)),
                shortened(
                        "repeated-puts",
                        4,
                        new Comparison(
                                        round -> QueueFeatureWork.deduplicatedPuts(round, 10),
                                        "Plain",
                                        QueueWork::batonPuts)
                                .target(Network.LOOPBACK, 0.2)),
                shortened(
                        "prioritized-drain",
                        4,
                        new Comparison(QueueFeatureWork::prioritizedDrain, "Plain", QueueWork::batonDrain)
                                .target(Network.LOOPBACK, 0.8)));
    }

    private static List<Scenario> plainQueues() {
        return List.of(
                shortened(
                        "puts",
                        4,
                        new Comparison(QueueWork::batonPuts, "Curator", QueueWork::curatorPuts)
                                .beside("Bare", QueueWork::barePuts)
                                .target(Network.LOOPBACK, 4)
                                .target(Network.PLUS_2_MS, 5)),
                shortened(
                        "drain",
                        4,
                        new Comparison(QueueWork::batonDrain, "Curator", QueueWork::curatorDrain)
                                .beside("Bare", QueueWork::bareDrain)
                                .target(Network.LOOPBACK, 30)
                                .target(Network.PLUS_2_MS, 50)),
                shortened(
                        "idle-latency",
                        6,
                        new Comparison(QueueSuite::batonLatency, "Curator", QueueSuite::curatorLatency)),
                new Scenario("sharing", QueueSuite::sharing),
                new Scenario("backlog", QueueSuite::backlog));
    }

    /** Rounds are a fraction of the usual length, since each also has a backlog to make or to delete. */
    static Scenario shortened(String scenario, int divisor, Scenario.Measurement comparison) {
        return new Scenario(
                scenario,
                (name, bench) -> comparison.run(
                        name,
                        new Bench(
                                bench.servers(),
                                bench.networks(),
                                bench.rounds(),
                                bench.roundLength().dividedBy(divisor),
                                bench.warmUp().dividedBy(2),
                                bench.report())));
    }

    private static Result batonLatency(Round round) throws Exception {
        Semaphore handled = new Semaphore(0);
        QueueWork.queue(round).consume(1, delivery -> handled.release());
        WorkQueue<byte[]> producer = QueueWork.queue(round);
        return latency(round, handled, () -> producer.put(ITEM, TIMEOUT));
    }

    private static Result curatorLatency(Round round) throws Exception {
        Semaphore handled = new Semaphore(0);
        round.closing(QueueWork.curatorQueue(round.curator(), round.path(), handled::release))
                .start();
        DistributedQueue<byte[]> producer = round.closing(QueueWork.curatorQueue(round.curator(), round.path(), null));
        producer.start();
        return latency(round, handled, () -> producer.put(ITEM, 1, TimeUnit.MINUTES));
    }

    /** The pause lets the consumer finish and fall idle. The rate leaves it out. */
    private static Result latency(Round round, Semaphore handled, Round.Operation put) throws Exception {
        put.run();
        QueueWork.acquire(handled, 1);
        long[] waited = {0};
        Result whole = round.time(() -> {
            long count = 0;
            for (long end = System.nanoTime() + round.length().toNanos(); System.nanoTime() - end < 0; count++) {
                Thread.sleep(20);
                long start = System.nanoTime();
                put.run();
                QueueWork.acquire(handled, 1);
                round.recordWait(start);
                waited[0] += System.nanoTime() - start;
            }
            return count;
        });
        return new Result(whole.operations(), waited[0], whole.waits(), whole.requests(), whole.bytes());
    }

    private static void sharing(String name, Bench bench) throws Exception {
        try (Round round = bench.newRound(Network.LOOPBACK)) {
            CountDownLatch left = new CountDownLatch(10);
            for (int i = 0; i < 5; i++) {
                QueueWork.queue(round).consume(1, delivery -> {
                    Thread.sleep(1_000);
                    left.countDown();
                });
            }
            WorkQueue<byte[]> producer = QueueWork.queue(round);
            long start = System.nanoTime();
            QueueWork.fill(producer, 10);
            QueueWork.require(left.await(1, TimeUnit.MINUTES), "The jobs were not all handled");
            double seconds = (System.nanoTime() - start) / 1e9;
            bench.report()
                    .row(
                            FIGURE,
                            name,
                            "Ten 1 s jobs on five workers",
                            number(seconds) + " s",
                            Report.verdict("2.5 s", seconds <= 2.5));
        }
    }

    private static void backlog(String name, Bench bench) throws Exception {
        try (Round round = bench.newRound(Network.LOOPBACK);
                ChildJvm client = ChildJvm.start(
                        List.of("-Xmx128m"), SmallClient.class, bench.servers().connectString(), round.path())) {
            // The first ten are the warm-up.
            List<Double> small = new ArrayList<>();
            for (int i = 0; i < 30; i++) {
                ask(client, "fill " + SMALL_BACKLOG);
                small.add(Double.valueOf(ask(client, "drain " + SMALL_BACKLOG)));
            }
            double smallRate = Spread.of(small.subList(10, small.size())).median();
            long heapBefore = heapOfNodes(round);
            ask(client, "fill " + LARGE_BACKLOG);
            long heapWithLog = bench.servers().usedHeap();
            long heapAfter = heapOfNodes(round);
            double heapPerItem = (double) (heapAfter - heapBefore) / LARGE_BACKLOG;
            double largeRate = Double.parseDouble(ask(client, "drain " + LARGE_BACKLOG));
            boolean lockValid = Boolean.parseBoolean(ask(client, "lock 0"));
            Report report = bench.report();
            report.row(FIGURE, name, "Drained per second from 10,000", number(smallRate), Report.NONE);
            report.row(
                    FIGURE,
                    name,
                    "Drained per second from 1,000,000",
                    number(largeRate),
                    Report.verdict("80% of that", largeRate >= 0.8 * smallRate));
            report.row(FIGURE, name, "Server's heap per 100-byte item", number(heapPerItem) + " bytes", Report.NONE);
            report.row(
                    FIGURE,
                    name,
                    "Server's heap for its recent transactions",
                    number((heapWithLog - heapAfter) / 1e6) + " MB",
                    Report.NONE);
            report.row(
                    FIGURE,
                    name,
                    "A lock on the same session",
                    lockValid ? "valid" : "lost",
                    Report.verdict("valid", lockValid));
        }
    }

    /** Small writes first push the batches out of the server's recent transactions, which do not grow with a backlog. */
    private static long heapOfNodes(Round round) throws Exception {
        for (int i = 0; i <= ZKDatabase.DEFAULT_COMMIT_LOG_COUNT; i++) {
            round.servers().client().setData().forPath(round.path(), new byte[0]);
        }
        return round.servers().usedHeap();
    }

    private static String ask(ChildJvm client, String command) throws Exception {
        client.writeLine(command);
        return client.awaitLine("= ", Duration.ofMinutes(5)).substring(2);
    }

    /** A client in a JVM of its own, so that its heap can be small. It holds a lock throughout. */
    static final class SmallClient {
        private SmallClient() {}

        public static void main(String[] args) throws Exception {
            BufferedReader commands = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
            try (SessionManager session = SessionManager.builder(args[0]).build();
                    WorkQueue<byte[]> queue = QueueWork.queue(session, args[1] + "/queue");
                    Hold hold = FairLock.of(session, args[1] + "/lock").acquire(TIMEOUT)) {
                for (String line = commands.readLine(); line != null; line = commands.readLine()) {
                    int items = Integer.parseInt(line.substring(line.indexOf(' ') + 1));
                    long start = System.nanoTime();
                    if (line.startsWith("fill")) {
                        QueueWork.fill(queue, items);
                    } else if (line.startsWith("drain")) {
                        QueueWork.drain(queue, items);
                    }
                    double rate = items * 1e9 / (double) (System.nanoTime() - start);
                    System.out.println("= " + (line.startsWith("lock") ? hold.isValid() : rate));
                }
            }
        }
    }
}
