package dev.baton.integration.torture;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import org.apache.commons.io.file.PathUtils;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** The torture run. It goes in rounds that are checked one by one, so a long run needs no more memory than a short one. */
@Command(name = "torture", description = "Runs every recipe on a real ensemble under faults, and checks the history.")
final class Torture implements Callable<Integer> {
    private static final int LONGEST_ROUND_SECONDS = 300;
    private static final int MOST_SHOWN = 20;

    @Option(names = "--seconds", paramLabel = "N", description = "How long to run, at least (default: 60).")
    private int seconds = 60;

    @Option(names = "--seed", paramLabel = "S", description = "Picks the faults and the work (default: random).")
    private long seed = new Random().nextInt(1_000_000);

    @Option(names = "--keep", description = "Keeps the history and the logs of a run that passes too.")
    private boolean keep;

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Shows this help.")
    boolean help;

    @Spec
    private CommandSpec command;

    private final Map<String, Long> operations = new TreeMap<>();
    private final Map<String, Long> faults = new TreeMap<>();

    public static void main(String[] args) {
        System.exit(new CommandLine(new Torture()).execute(args));
    }

    @Override
    public Integer call() throws IOException {
        if (seconds < 1) {
            throw new ParameterException(command.commandLine(), "--seconds must be 1 or more, not " + seconds);
        }
        Path runs = Files.createDirectories(Path.of(System.getProperty("torture.runs")));
        Path directory = Files.createTempDirectory(runs, "seed-" + seed + "-");
        System.out.println("seed " + seed + ", " + seconds + " s, in " + directory);
        List<String> violations = runRounds(directory);
        if (violations.isEmpty() && !keep) {
            PathUtils.deleteDirectory(directory);
        } else {
            Files.write(directory.resolve("violations.txt"), violations);
            violations.stream().limit(MOST_SHOWN).forEach(System.out::println);
            System.out.println("The history, the logs and all violations are in " + directory);
        }
        print("operations", operations);
        print("faults", faults);
        System.out.println("violations: " + violations.size());
        return violations.isEmpty() ? 0 : 1;
    }

    /** Stops at the first round that has violations, and returns them. */
    private List<String> runRounds(Path directory) throws IOException {
        int rounds = (seconds - 1) / LONGEST_ROUND_SECONDS + 1;
        long end = System.nanoTime() + Duration.ofSeconds(seconds).toNanos();
        Random seeds = new Random(seed);
        List<String> violations = List.of();
        try (Ensemble ensemble = new Ensemble(directory)) {
            for (int number = 1; number <= rounds && violations.isEmpty(); number++) {
                try (Round round = new Round(ensemble, directory.resolve("round-" + number), seeds.nextLong())) {
                    Duration left = Duration.ofNanos(end - System.nanoTime());
                    History history = round.run(left.dividedBy(rounds - number + 1));
                    Coverage.operations(history).forEach((name, count) -> operations.merge(name, count, Long::sum));
                    Coverage.faults(history).forEach((name, count) -> faults.merge(name, count, Long::sum));
                    violations = history.violations();
                    System.out.println("round " + number + " of " + rounds + ": "
                            + history.events().size() + " events checked");
                }
            }
        }
        return violations;
    }

    private static void print(String title, Map<String, Long> counts) {
        System.out.println(title + ": "
                + counts.values().stream().mapToLong(Long::longValue).sum());
        counts.forEach((name, count) -> System.out.println("  " + name + ": " + count));
    }
}
