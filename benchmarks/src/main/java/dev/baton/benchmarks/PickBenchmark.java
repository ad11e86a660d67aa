package dev.baton.benchmarks;

import static java.util.Objects.requireNonNull;

import dev.baton.registry.Balancing;
import dev.baton.registry.Endpoint;
import dev.baton.registry.EndpointSelector;
import dev.baton.registry.RouteTable;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.apache.curator.x.discovery.ServiceInstance;
import org.apache.curator.x.discovery.ServiceProvider;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.VerboseMode;

/** Picking one of 100 endpoints, beside Curator's {@code ServiceProvider}. */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@Warmup(iterations = 3, time = 500, timeUnit = TimeUnit.MILLISECONDS)
@Measurement(iterations = 3, time = 500, timeUnit = TimeUnit.MILLISECONDS)
@Fork(1)
@SuppressWarnings("NullAway.Init") // JMH calls the set-up method.
public class PickBenchmark {
    private static final int KEYS = 1024;

    private final String[] keys = new String[KEYS];
    private int nextKey;
    private Servers servers;
    private Round round;
    private EndpointSelector inTurn;
    private EndpointSelector byWeight;
    private EndpointSelector byKey;
    private ServiceProvider<Void> provider;

    /** Curator has neither weights nor a consistent hash, so each selector stands beside its round robin. */
    static void report(String name, Bench bench) throws RunnerException {
        Map<String, RunResult> results = new HashMap<>();
        OptionsBuilder options = new OptionsBuilder();
        options.include(PickBenchmark.class.getName()).addProfiler("gc").shouldFailOnError(true);
        for (RunResult result : new Runner(options.verbosity(VerboseMode.SILENT).build()).run()) {
            results.put(result.getPrimaryResult().getLabel(), result);
        }
        for (String way : List.of("roundRobin", "weightedRandom", "consistentHash")) {
            RunResult ours = requireNonNull(results.get(way));
            RunResult theirs = requireNonNull(results.get("curator"));
            double ratio = theirs.getPrimaryResult().getScore()
                    / ours.getPrimaryResult().getScore();
            bench.report()
                    .row(
                            List.of("Scenario", "Selector", "Baton", "Curator", "Ratio", "Target"),
                            name,
                            way,
                            describe(ours),
                            describe(theirs),
                            Report.number(ratio) + "x",
                            Report.verdict("10x, no allocation", ratio >= 10 && bytes(ours) < 1));
        }
    }

    private static String describe(RunResult result) {
        return Report.number(result.getPrimaryResult().getScore()) + " ns, " + Math.round(bytes(result)) + " B";
    }

    private static double bytes(RunResult result) {
        return requireNonNull(result.getSecondaryResults().get("gc.alloc.rate.norm"))
                .getScore();
    }

    @Setup
    public void register() throws Exception {
        Arrays.setAll(keys, i -> "customer-" + i);
        servers = Servers.start(1, Servers.DEFAULT_DATA);
        round = new Round(servers, Network.LOOPBACK, Duration.ZERO, /* counted= */ false);
        Fleet fleet = Fleet.register(round, 1, 100);
        RouteTable table = fleet.registry(round.session()).watchAll(Round.TIMEOUT);
        inTurn = table.selector(fleet.firstService(), Balancing.ROUND_ROBIN);
        byWeight = table.selector(fleet.firstService(), Balancing.WEIGHTED_RANDOM);
        byKey = table.selector(fleet.firstService(), Balancing.CONSISTENT_HASH);
        provider = round.closing(fleet.discovery(round)
                .serviceProviderBuilder()
                .serviceName(fleet.firstService())
                .build());
        provider.start();
    }

    @Benchmark
    public Endpoint roundRobin() {
        return inTurn.pick().orElseThrow();
    }

    @Benchmark
    public Endpoint weightedRandom() {
        return byWeight.pick().orElseThrow();
    }

    @Benchmark
    public Endpoint consistentHash() {
        return byKey.pick(keys[nextKey++ & (KEYS - 1)]).orElseThrow();
    }

    @Benchmark
    public ServiceInstance<Void> curator() throws Exception {
        return requireNonNull(provider.getInstance());
    }

    @TearDown
    public void stop() throws Exception {
        round.close();
        servers.close();
    }
}
