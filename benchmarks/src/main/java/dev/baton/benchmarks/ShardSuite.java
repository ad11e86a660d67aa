package dev.baton.benchmarks;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** How fast a group of shards settles, and what a change costs. Curator has no such recipe to stand beside it. */
final class ShardSuite {
    private static final int SHARDS = 1024;
    private static final int MEMBERS = 50;
    private static final Duration DEFAULT_DELAY = Duration.ofSeconds(3);

    /** For scenarios with many joins, where the default would only add waiting. */
    private static final Duration SHORT_DELAY = Duration.ofMillis(100);

    /** Long enough for members who want nothing to have looked at a change, and for unused watches to be removed. */
    private static final Duration AFTERMATH = Duration.ofMillis(1500);

    private static final List<String> COLUMNS =
            List.of("Scenario", "Network", "Figure", "Least", "Median", "Greatest", "Target");

    private ShardSuite() {}

    static List<Scenario> scenarios() {
        return List.of(
                new Scenario("cold-start", (name, bench) -> coldStart(name, bench, SHARDS, MEMBERS, bench.rounds())),
                new Scenario("change", ShardSuite::change),
                new Scenario("requests", ShardSuite::requests),
                new Scenario("rolling-restart", ShardSuite::rollingRestart),
                new Scenario("limits", (name, bench) -> coldStart(name, bench, 4096, 500, 1)));
    }

    private static void coldStart(String name, Bench bench, int shards, int members, int rounds) throws Exception {
        for (Network network : members == MEMBERS ? bench.networks() : List.of(Network.LOOPBACK)) {
            List<Double> allOwned = new ArrayList<>();
            List<Double> balanced = new ArrayList<>();
            for (int i = 0; i < rounds; i++) {
                try (Round round = bench.newRound(network)) {
                    ShardFleet fleet = new ShardFleet(round, shards, DEFAULT_DELAY, members, /* counted= */ false);
                    long start = System.nanoTime();
                    long delayEnds = fleet.join(members) + DEFAULT_DELAY.toNanos();
                    balanced.add((double) Math.max(0, fleet.awaitBalance() - delayEnds));
                    allOwned.add((double) (fleet.allOwnedAt() - start));
                }
            }
            times(name, bench, network, "Until every shard has an owner", allOwned, members == MEMBERS ? 3000 : 0);
            times(
                    name,
                    bench,
                    network,
                    "From the last delay's end to balance",
                    balanced,
                    members == MEMBERS ? 1000 : 0);
        }
    }

    /** The oldest of 50 members leaves, and then another joins. */
    private static void change(String name, Bench bench) throws Exception {
        for (Network network : bench.networks()) {
            try (Round round = bench.newRound(network)) {
                ShardFleet fleet = settled(round, MEMBERS, /* counted= */ false);
                List<Double> leaveGaps = new ArrayList<>();
                List<Double> joinGaps = new ArrayList<>();
                List<Double> others = new ArrayList<>();
                List<Double> moved = new ArrayList<>();
                List<Double> balanced = new ArrayList<>();
                for (int i = 0; i < bench.rounds(); i++) {
                    int own = fleet.leave();
                    fleet.awaitBalance();
                    List<Double> gaps = fleet.takeGaps();
                    others.add((double) (gaps.size() - own));
                    leaveGaps.addAll(gaps);

                    long delayEnds = fleet.join(1) + SHORT_DELAY.toNanos();
                    balanced.add((double) (fleet.awaitBalance() - delayEnds));
                    Thread.sleep(AFTERMATH.toMillis());
                    gaps = fleet.takeGaps();
                    moved.add((double) gaps.size());
                    joinGaps.addAll(gaps);
                }
                counts(name, bench, network, "Shards moved by a join", moved, SHARDS / MEMBERS);
                counts(name, bench, network, "Others' shards moved by a leave", others, 0);
                times(name, bench, network, "A shard has no owner, in a join", joinGaps, 100);
                times(name, bench, network, "A shard has no owner, in a leave", leaveGaps, 100);
                times(name, bench, network, "From the delay's end to balance", balanced, 1000);
            }
        }
    }

    private static void requests(String name, Bench bench) throws Exception {
        for (int members : List.of(10, MEMBERS)) {
            try (Round round = bench.newRound(Network.LOOPBACK)) {
                ShardFleet fleet = settled(round, members, /* counted= */ true);
                fleet.takeRequestsAfter(AFTERMATH);
                List<Double> leaves = new ArrayList<>();
                List<Double> joins = new ArrayList<>();
                for (int i = 0; i < bench.rounds(); i++) {
                    fleet.leave();
                    fleet.awaitBalance();
                    leaves.add((double) fleet.takeRequestsAfter(AFTERMATH));
                    fleet.join(1);
                    fleet.awaitBalance();
                    joins.add((double) fleet.takeRequestsAfter(AFTERMATH));
                }
                double calm = (double) fleet.takeRequestsAfter(Duration.ofSeconds(5));
                String among = " among " + members;
                counts(name, bench, Network.LOOPBACK, "Requests for a join" + among, joins, -1);
                counts(name, bench, Network.LOOPBACK, "Requests for a leave" + among, leaves, -1);
                counts(name, bench, Network.LOOPBACK, "Requests in 5 calm seconds" + among, List.of(calm), 0);
            }
        }
    }

    /** Each member in turn leaves and comes back, and the group settles in between. */
    private static void rollingRestart(String name, Bench bench) throws Exception {
        try (Round round = bench.newRound(Network.LOOPBACK)) {
            ShardFleet fleet = settled(round, MEMBERS, /* counted= */ false);
            for (int i = 0; i < MEMBERS; i++) {
                fleet.leave();
                fleet.awaitBalance();
                fleet.join(1);
                fleet.awaitBalance();
            }
            counts(
                    name,
                    bench,
                    Network.LOOPBACK,
                    "Shards moved",
                    List.of((double) fleet.takeGaps().size()),
                    -1);
        }
    }

    private static ShardFleet settled(Round round, int members, boolean counted) throws InterruptedException {
        ShardFleet fleet = new ShardFleet(round, SHARDS, SHORT_DELAY, members, counted);
        fleet.join(members);
        fleet.awaitBalance();
        Thread.sleep(AFTERMATH.toMillis());
        fleet.awaitBalance();
        fleet.takeGaps();
        return fleet;
    }

    /** The target is for the median, and 0 means none. */
    private static void times(
            String name, Bench bench, Network network, String figure, List<Double> nanos, int targetMillis) {
        Spread spread = Spread.of(nanos);
        String verdict = targetMillis == 0
                ? Report.NONE
                : Report.verdict(targetMillis + " ms", spread.median() <= targetMillis * 1e6);
        bench.report()
                .row(
                        COLUMNS,
                        name,
                        network.toString(),
                        figure,
                        Report.millis(spread.min()),
                        Report.millis(spread.median()),
                        Report.millis(spread.max()),
                        verdict);
    }

    /** The target is for the greatest, and -1 means none. */
    private static void counts(
            String name, Bench bench, Network network, String figure, List<Double> counts, int target) {
        Spread spread = Spread.of(counts);
        String verdict = target < 0 ? Report.NONE : Report.verdict(Integer.toString(target), spread.max() <= target);
        bench.report()
                .row(
                        COLUMNS,
                        name,
                        network.toString(),
                        figure,
                        whole(spread.min()),
                        whole(spread.median()),
                        whole(spread.max()),
                        verdict);
    }

    private static String whole(double count) {
        return String.format(Locale.ROOT, "%,.0f", count);
    }
}
