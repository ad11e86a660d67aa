package dev.baton.benchmarks;

import static dev.baton.benchmarks.QueueWork.queue;

import dev.baton.locks.FairLock;
import dev.baton.locks.Hold;
import dev.baton.queues.WorkQueue;
import dev.baton.session.SessionManager;
import dev.baton.testkit.Link;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.HdrHistogram.Histogram;

/** What bulk work gets of a slow link, and what it costs a lock on the same session. */
final class NeighbourSuite {
    private static final int LARGE_ITEM = 500_000;
    private static final List<String> COLUMNS =
            List.of("Scenario", "Figure", "Measured", "Lock wait p50", "Lock wait p99", "Target");

    private NeighbourSuite() {}

    static List<Scenario> scenarios() {
        return List.of(
                new Scenario("slow-link", NeighbourSuite::slowLink),
                new Scenario("lock-beside-drain", NeighbourSuite::lockBesideDrain));
    }

    private static void slowLink(String name, Bench bench) throws Exception {
        for (int megabits : List.of(10, 100)) {
            try (Round round = bench.newRound(Network.LOOPBACK)) {
                // As many as the link carries in the time of all rounds.
                long bitsPerSecond = megabits * 1_000_000L;
                long millis = bench.roundLength().toMillis() * bench.rounds();
                int items = (int) Math.max(1, bitsPerSecond / Byte.SIZE * millis / 1000 / LARGE_ITEM);
                fill(round.closing(queue(round.session(), round.path() + "/queue")), items, LARGE_ITEM);
                Link link = round.link();
                link.limitBandwidth(bitsPerSecond);
                SessionManager session = round.closing(
                        SessionManager.builder(link.connectString()).build());
                Round.Result drained = drainBesideALock(round, session, items, Duration.ofMillis(200));
                double share = drained.perSecond() * LARGE_ITEM * Byte.SIZE / (double) bitsPerSecond;
                report(
                        bench,
                        name,
                        "Share of " + megabits + " Mbit/s that items of 500,000 bytes take",
                        Report.number(100 * share) + "%",
                        drained.waits(),
                        megabits == 10 ? Report.verdict("70%", share >= 0.7) : Report.NONE);
            }
        }
    }

    private static void lockBesideDrain(String name, Bench bench) throws Exception {
        for (int bytes : List.of(QueueWork.ITEM.length, LARGE_ITEM)) {
            Histogram waits = new Histogram(3);
            List<Double> rates = new ArrayList<>();
            // The first round is the warm-up.
            for (int turn = 0; turn <= bench.rounds(); turn++) {
                try (Round round = bench.newRound(Network.LOOPBACK)) {
                    SessionManager session = round.session();
                    int items = QueueWork.backlog(round) / (bytes == LARGE_ITEM ? 500 : 1);
                    fill(round.closing(queue(session, round.path() + "/queue")), items, bytes);
                    Round.Result drained = drainBesideALock(round, session, items, Duration.ofMillis(2));
                    if (turn > 0) {
                        waits.add(drained.waits());
                        rates.add(drained.perSecond());
                    }
                }
            }
            report(
                    bench,
                    name,
                    "Items of " + Report.number(bytes) + " bytes drained per second",
                    Report.number(Spread.of(rates).median()),
                    waits,
                    Report.verdict("p99 under 100 ms", waits.getValueAtPercentile(99) < 100_000_000));
        }
    }

    private static void fill(WorkQueue<byte[]> queue, int items, int bytes) throws InterruptedException {
        int atOnce = Math.min(10_000, 10_000_000 / bytes);
        for (int left = items; left > 0; left -= atOnce) {
            queue.putAll(Collections.nCopies(Math.min(left, atOnce), new byte[bytes]), Round.TIMEOUT);
        }
    }

    /** Meanwhile one thread takes and releases a lock that nobody else wants, with a rest in between. */
    private static Round.Result drainBesideALock(Round round, SessionManager session, int items, Duration rest)
            throws Exception {
        WorkQueue<byte[]> queue = round.closing(queue(session, round.path() + "/queue"));
        FairLock lock = FairLock.of(session, round.path() + "/lock");
        try (Hold bystander = FairLock.of(session, round.path() + "/held").acquire(Round.TIMEOUT)) {
            Loops locking = Loops.start(List.of(() -> {
                long start = System.nanoTime();
                try (Hold hold = lock.acquire(Round.TIMEOUT)) {
                    round.recordWait(start);
                }
                Thread.sleep(rest.toMillis());
            }));
            try (AutoCloseable stopping = locking::stop) {
                locking.awaitFirstPass();
                Round.Result drained = round.time(() -> QueueWork.drain(queue, items));
                QueueWork.require(bystander.isValid(), "The drain cost a lock on its session");
                return drained;
            }
        }
    }

    private static void report(Bench bench, String name, String figure, String value, Histogram waits, String target) {
        bench.report()
                .row(
                        COLUMNS,
                        name,
                        figure,
                        value,
                        Report.millis((double) waits.getValueAtPercentile(50)),
                        Report.millis((double) waits.getValueAtPercentile(99)),
                        target);
    }
}
