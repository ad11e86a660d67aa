package dev.baton.benchmarks;

import dev.baton.registry.Registration;
import dev.baton.registry.RouteDelta;
import dev.baton.registry.RouteTable;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Whether a change and a delta cost more in a larger table. All instances are of one service, the hardest case. */
final class RegistryScale {
    private static final int CHANGES = 300;
    private static final int DELTAS = 100_000;
    private static final int CHANGES_PER_DELTA = 10;
    /** What counts as the same, given the noise between rounds. */
    private static final double SAME = 1.25;

    private final RouteTable table;
    private final Registration extra;

    private RegistryScale(Round round, int size) throws InterruptedException {
        Fleet fleet = Fleet.register(round, 1, size);
        extra = fleet.extra(round.session());
        table = fleet.registry(round.session()).watchAll(Round.TIMEOUT);
    }

    static void report(String name, Bench bench) throws Exception {
        try (Round one = bench.newRound(Network.LOOPBACK);
                Round other = bench.newRound(Network.LOOPBACK)) {
            RegistryScale small = new RegistryScale(one, 1_000);
            RegistryScale large = new RegistryScale(other, 10_000);
            row(
                    bench,
                    name,
                    "A change, until a poll has it",
                    RegistrySuite.alternate(bench, small::change, large::change));
            row(bench, name, "A delta over 10 changes", RegistrySuite.alternate(bench, small::delta, large::delta));
        }
    }

    private double change() throws Exception {
        String cursor = table.snapshot().cursor();
        List<Double> times = new ArrayList<>();
        for (int i = 0; i < CHANGES; i++) {
            long start = System.nanoTime();
            cursor = changeAfter(cursor);
            times.add((double) (System.nanoTime() - start));
        }
        return Spread.of(times).median();
    }

    private String changeAfter(String cursor) throws Exception {
        CompletableFuture<RouteDelta> next = table.nextChangesSince(cursor);
        RegistrySuite.change(extra);
        return next.get(1, TimeUnit.MINUTES).cursor();
    }

    private double delta() throws Exception {
        String first = table.snapshot().cursor();
        String cursor = first;
        for (int i = 0; i < CHANGES_PER_DELTA; i++) {
            cursor = changeAfter(cursor);
        }
        long operations = 0;
        long start = System.nanoTime();
        for (int i = 0; i < DELTAS; i++) {
            operations += table.changesSince(first).changes().size();
        }
        long nanos = System.nanoTime() - start;
        if (operations != DELTAS) {
            throw new IllegalStateException("The changes were not merged into one operation");
        }
        return (double) nanos / DELTAS;
    }

    private static void row(Bench bench, String name, String what, List<List<Double>> times) {
        Spread ratio = Spread.ofRatios(times.get(1), times.get(0));
        bench.report()
                .row(
                        List.of(
                                "Scenario",
                                "Cost of",
                                "1,000 instances",
                                "10,000 instances",
                                "Ratio (min-max)",
                                "Target"),
                        name,
                        what,
                        Report.number(Spread.of(times.get(0)).median() / 1e3) + " us",
                        Report.number(Spread.of(times.get(1)).median() / 1e3) + " us",
                        RegistrySuite.describe(ratio),
                        Report.verdict("at most " + SAME + "x", ratio.median() <= SAME));
    }
}
