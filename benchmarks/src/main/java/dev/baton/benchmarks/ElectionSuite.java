package dev.baton.benchmarks;

import dev.baton.benchmarks.Electorate.Library;
import dev.baton.benchmarks.Electorate.Win;
import dev.baton.testkit.Link;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.HdrHistogram.Histogram;

/** Baton's election beside Curator's {@code LeaderLatch}. */
final class ElectionSuite {
    private static final Duration SESSION_TIMEOUT = Duration.ofSeconds(20);
    private static final Duration CRASH_TIMEOUT = Duration.ofSeconds(3);
    private static final Duration DEFAULT_TAKEOVER_DELAY = Duration.ofSeconds(1);
    private static final Duration FAILOVER_LIMIT =
            CRASH_TIMEOUT.plus(Servers.TICK).plus(DEFAULT_TAKEOVER_DELAY).plusMillis(200);

    private ElectionSuite() {}

    static List<Scenario> scenarios() {
        return List.of(handOver(2), handOver(50), failover(2), failover(50), new Scenario("calm", ElectionSuite::calm));
    }

    private static Scenario handOver(int candidates) {
        Comparison comparison = new Comparison(
                        round -> handOvers(round, Library.BATON, candidates),
                        Library.CURATOR.label,
                        round -> handOvers(round, Library.CURATOR, candidates))
                .target(Network.LOOPBACK, 0.5)
                .target(Network.PLUS_2_MS, 0.5);
        // Half the usual lengths, since connecting this many sessions for each round takes time too.
        return new Scenario(
                "hand-over-" + candidates,
                (name, bench) -> comparison.run(
                        name,
                        new Bench(
                                bench.servers(),
                                bench.networks(),
                                bench.rounds(),
                                bench.roundLength().dividedBy(2),
                                bench.warmUp().dividedBy(2),
                                bench.report())));
    }

    /** The rate counts only the time without a master, and not the time that the last one takes to stand again. */
    private static Round.Result handOvers(Round round, Library library, int candidates) throws Exception {
        // The links first, so that they close after the sessions.
        List<String> addresses =
                Stream.generate(round::connectString).limit(candidates).toList();
        Electorate electorate = round.closing(new Electorate(round, library));
        for (String address : addresses) {
            electorate.add(address, SESSION_TIMEOUT);
        }
        List<Long> gaps = new ArrayList<>();
        Round.Result whole = round.time(() -> {
            Win master = electorate.nextWin();
            long end = System.nanoTime() + round.length().toNanos();
            do {
                long start = System.nanoTime();
                electorate.leave(master.candidate());
                Win next = electorate.nextWin();
                gaps.add(next.nanoTime() - start);
                electorate.standAgain(master.candidate());
                master = next;
            } while (System.nanoTime() - end < 0);
            return (long) gaps.size();
        });
        Histogram waits = new Histogram(3);
        gaps.forEach(waits::recordValue);
        long nanos = gaps.stream().mapToLong(Long::longValue).sum();
        return new Round.Result(whole.operations(), nanos, waits, whole.requests(), whole.bytes());
    }

    private static Scenario failover(int candidates) {
        return new Scenario("failover-" + candidates, (name, bench) -> {
            for (Library library : Library.values()) {
                List<Double> times = new ArrayList<>();
                for (int i = 0; i < bench.rounds(); i++) {
                    times.add((double) crash(bench, library, candidates));
                }
                Spread spread = Spread.of(times);
                long limit = FAILOVER_LIMIT.toNanos();
                bench.report()
                        .row(
                                List.of("Scenario", "Contestant", "Least", "Median", "Greatest", "Target"),
                                name,
                                library.label,
                                Report.millis(spread.min()),
                                Report.millis(spread.median()),
                                Report.millis(spread.max()),
                                library == Library.BATON
                                        ? Report.verdict(Report.millis((double) limit), spread.max() <= limit)
                                        : Report.NONE);
            }
        });
    }

    /** To the server, a link that is cut for good is a process that was killed. */
    private static long crash(Bench bench, Library library, int candidates) throws Exception {
        try (Round round = bench.newRound(Network.LOOPBACK)) {
            Link masters = round.link();
            Electorate electorate = round.closing(new Electorate(round, library));
            electorate.add(masters.connectString(), CRASH_TIMEOUT);
            electorate.nextWin();
            for (int i = 1; i < candidates; i++) {
                electorate.add(round.connectString(), SESSION_TIMEOUT);
            }
            long start = System.nanoTime();
            masters.cut();
            long elapsed = electorate.nextWin().nanoTime() - start;
            masters.heal();
            return elapsed;
        }
    }

    private static void calm(String name, Bench bench) throws Exception {
        for (Library library : Library.values()) {
            try (Round round = bench.newRound(Network.LOOPBACK)) {
                List<Link> standbys = Stream.generate(round::link).limit(49).toList();
                Electorate electorate = round.closing(new Electorate(round, library));
                electorate.add(round.connectString(), SESSION_TIMEOUT);
                for (Link link : standbys) {
                    electorate.add(link.connectString(), SESSION_TIMEOUT);
                }
                standbys.forEach(Link::resetCounts);
                Duration window = SESSION_TIMEOUT.dividedBy(2);
                Thread.sleep(window.toMillis());
                long all = standbys.stream().mapToLong(Link::requestCount).sum();
                long others = standbys.stream()
                        .flatMap(link -> link.requests().stream())
                        .filter(request -> !request.isHeartbeat())
                        .count();
                bench.report()
                        .row(
                                List.of(
                                        "Scenario",
                                        "Contestant",
                                        "Requests per standby and second",
                                        "Not heartbeats, in all",
                                        "Target"),
                                name,
                                library.label,
                                Report.number((double) all / standbys.size() / (double) window.toSeconds()),
                                Long.toString(others),
                                library == Library.BATON ? Report.verdict("0", others == 0) : Report.NONE);
            }
        }
    }
}
