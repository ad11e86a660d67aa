package dev.baton.integration.simulation;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import org.springframework.util.FileSystemUtils;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The command behind {@code integration-tests/simulate}. */
@Command(
        name = "simulate",
        mixinStandardHelpOptions = true,
        description = "Runs Baton's recipes against an in-memory ZooKeeper, with faults.")
public final class Simulate implements Callable<Integer> {
    private static final int VIOLATIONS_SHOWN = 10;

    @Option(names = "--seeds", paramLabel = "N", description = "How many seeds to run (default: ${DEFAULT-VALUE}).")
    private long seeds = 10_000;

    @Option(names = "--first", paramLabel = "SEED", description = "The first seed (default: ${DEFAULT-VALUE}).")
    private long first = 0;

    @Option(
            names = "--only",
            paramLabel = "SCENARIO",
            description = "Skip the seeds of all but one of: ${COMPLETION-CANDIDATES}.")
    private Scenario only;

    @Option(names = "--replay", paramLabel = "SEED", description = "Run this seed alone, and print all that happens.")
    private Long replay;

    @Option(
            names = "--redis",
            description = "Run the work queue's engine for Redis instead. Needs redis-server 7 on the PATH.")
    private boolean redis;

    private interface Runs {
        Simulation.Outcome run(long seed, Consumer<String> trace);
    }

    public static void main(String[] args) {
        System.exit(new CommandLine(new Simulate())
                .setCaseInsensitiveEnumValuesAllowed(true)
                .execute(args));
    }

    @Override
    public Integer call() throws IOException {
        if (!redis) {
            return report(Simulation::run);
        }
        Path directory = Files.createTempDirectory("baton-simulation");
        try (RedisServer server = new RedisServer(directory)) {
            return report((seed, trace) -> RedisSimulation.run(server, seed, trace));
        } finally {
            FileSystemUtils.deleteRecursively(directory);
        }
    }

    private int report(Runs runs) {
        int violations = replay == null ? runMany(runs) : runOne(runs);
        System.out.println("violations: " + violations);
        return violations == 0 ? 0 : 1;
    }

    private int runOne(Runs runs) {
        Simulation.Outcome outcome = runs.run(replay, System.out::println);
        System.out.println("fingerprint: " + outcome.fingerprint());
        return outcome.violation().isPresent() ? 1 : 0;
    }

    private int runMany(Runs runs) {
        long started = System.nanoTime();
        Map<String, Long> counts = new TreeMap<>();
        int violations = 0;
        long done = 0;
        for (long seed = first; done < seeds; seed++) {
            if (only != null && Scenario.of(seed) != only) {
                continue;
            }
            Simulation.Outcome outcome = runs.run(seed, null);
            outcome.counts().forEach((what, count) -> counts.merge(what, count, Long::sum));
            counts.merge("steps", outcome.steps(), Long::sum);
            if (outcome.violation().isPresent()) {
                counts.merge("violated: " + outcome.violation().get().check(), 1L, Long::sum);
                if (++violations <= VIOLATIONS_SHOWN) {
                    System.out.println(outcome.describe());
                }
            }
            if (++done % 10_000 == 0 || done == seeds) {
                System.out.println(done + " seeds in "
                        + Duration.ofNanos(System.nanoTime() - started).toSeconds() + " s");
            }
        }
        counts.forEach((what, count) -> System.out.printf(Locale.ROOT, "%,14d  %s%n", count, what));
        return violations;
    }
}
