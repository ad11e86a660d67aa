package dev.baton.benchmarks;

import static dev.baton.benchmarks.Report.NONE;
import static dev.baton.benchmarks.Report.millis;
import static dev.baton.benchmarks.Report.number;

import dev.baton.benchmarks.Round.Result;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/** Baton, its peer and any others doing the same work in alternating rounds, on each network. */
final class Comparison implements Scenario.Measurement {
    interface Workload {
        Result run(Round round) throws Exception;
    }

    private record Contestant(String name, Workload workload) {}

    private static final List<String> COLUMNS = List.of(
            "Scenario",
            "Network",
            "Contestant",
            "Per second",
            "Ratio to peer (min-max)",
            "Wait p50",
            "Wait p99",
            "Requests each",
            "Bytes each",
            "Target");

    private record SecondPeer(Contestant contestant, double target) {}

    private final Contestant baton;
    private final Contestant peer;
    private final List<Contestant> contestants = new ArrayList<>();
    private final Map<Network, Double> targets = new HashMap<>();
    private @Nullable SecondPeer secondPeer;

    Comparison(Workload batonWorkload, String peerName, Workload peerWorkload) {
        baton = new Contestant("Baton", batonWorkload);
        peer = new Contestant(peerName, peerWorkload);
        Collections.addAll(contestants, baton, peer);
    }

    /** Adds a contestant that has no target, such as a floor. */
    Comparison beside(String name, Workload workload) {
        contestants.add(new Contestant(name, workload));
        return this;
    }

    /** Adds a peer on another store, with its own target. It runs on loopback only: the proxy speaks ZooKeeper's protocol. */
    Comparison secondPeer(String name, Workload workload, double target) {
        secondPeer = new SecondPeer(new Contestant(name, workload), target);
        return this;
    }

    /** Sets the least ratio of Baton's rate to the peer's, on a stand-alone server. */
    Comparison target(Network network, double ratio) {
        targets.put(network, ratio);
        return this;
    }

    @Override
    public void run(String name, Bench bench) throws Exception {
        for (Network network : bench.networks()) {
            SecondPeer second = network.isDirect() ? secondPeer : null;
            List<Contestant> playing = new ArrayList<>(contestants);
            if (second != null) {
                playing.add(second.contestant());
            }
            Map<Contestant, List<Result>> timed = alternate(playing, bench, network);
            List<Double> peerRates = rates(timed.getOrDefault(peer, List.of()));
            for (Contestant contestant : playing) {
                List<Result> results = timed.getOrDefault(contestant, List.of());
                // Counting needs a proxy, which would disturb a timed round on loopback.
                List<Result> counted = network.isDirect() && contestants.contains(contestant)
                        ? List.of(play(contestant, bench, network, bench.roundLength(), /* counted= */ true))
                        : results;
                Spread ratio = Spread.ofRatios(rates(results), peerRates);
                Histogram waits = new Histogram(3);
                results.forEach(result -> waits.add(result.waits()));
                bench.report()
                        .row(
                                COLUMNS,
                                name,
                                network.toString(),
                                contestant.name(),
                                number(Spread.of(rates(results)).median()),
                                contestant.equals(peer) ? NONE : describe(ratio),
                                percentile(waits, 50),
                                percentile(waits, 99),
                                perOperation(counted, Result::requests),
                                perOperation(counted, Result::bytes),
                                contestant.equals(baton) ? verdict(bench, targets.get(network), ratio) : NONE);
            }
            if (second != null) {
                compareWith(second, name, bench, timed);
            }
        }
    }

    private void compareWith(SecondPeer second, String name, Bench bench, Map<Contestant, List<Result>> timed) {
        List<Double> secondRates = rates(timed.getOrDefault(second.contestant(), List.of()));
        for (Contestant contestant : contestants) {
            if (!contestant.equals(peer)) {
                Spread ratio = Spread.ofRatios(rates(timed.getOrDefault(contestant, List.of())), secondRates);
                bench.report()
                        .row(
                                List.of(
                                        "Scenario",
                                        "Contestant",
                                        "Ratio to " + second.contestant().name(),
                                        "Target"),
                                name,
                                contestant.name(),
                                describe(ratio),
                                contestant.equals(baton) ? verdict(bench, second.target(), ratio) : NONE);
            }
        }
    }

    private static Map<Contestant, List<Result>> alternate(List<Contestant> contestants, Bench bench, Network network)
            throws Exception {
        if (!bench.warmUp().isZero()) {
            for (Contestant contestant : contestants) {
                play(contestant, bench, network, bench.warmUp(), /* counted= */ false);
            }
        }
        Map<Contestant, List<Result>> results = new HashMap<>();
        List<Contestant> order = new ArrayList<>(contestants);
        for (int round = 0; round < bench.rounds(); round++) {
            for (Contestant contestant : order) {
                Result result = play(contestant, bench, network, bench.roundLength(), /* counted= */ false);
                results.computeIfAbsent(contestant, first -> new ArrayList<>()).add(result);
            }
            // Nobody always goes first, or always inherits the same contestant's garbage.
            Collections.reverse(order);
        }
        return results;
    }

    private static Result play(Contestant contestant, Bench bench, Network network, Duration length, boolean counted)
            throws Exception {
        try (Round round = new Round(bench.servers(), network, length, counted)) {
            return contestant.workload().run(round);
        }
    }

    private static String verdict(Bench bench, @Nullable Double target, Spread ratio) {
        if (target == null || bench.servers().ports().size() > 1) {
            return NONE;
        }
        return Report.verdict(
                BigDecimal.valueOf(target).stripTrailingZeros().toPlainString() + "x", ratio.median() >= target);
    }

    private static List<Double> rates(List<Result> results) {
        return results.stream().map(Result::perSecond).toList();
    }

    private static String describe(Spread ratio) {
        return number(ratio.median()) + "x (" + number(ratio.min()) + "-" + number(ratio.max()) + ")";
    }

    private static String percentile(Histogram waits, double percent) {
        return waits.getTotalCount() == 0 ? NONE : millis((double) waits.getValueAtPercentile(percent));
    }

    private static String perOperation(List<Result> results, ToLongFunction<Result> count) {
        double total = (double) results.stream().mapToLong(count).sum();
        long operations = results.stream().mapToLong(Result::operations).sum();
        // Only traffic to ZooKeeper is counted.
        return total == 0 ? NONE : number(total / (double) operations);
    }
}
