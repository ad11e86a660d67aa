package dev.baton.benchmarks;

import static picocli.CommandLine.Help.Visibility.NEVER;

import com.sun.management.OperatingSystemMXBean;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import org.apache.zookeeper.Version;
import org.apache.zookeeper.ZooKeeper;
import org.openjdk.jmh.runner.NoBenchmarksException;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.options.CommandLineOptions;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** The command line behind {@code benchmarks/run}. */
@Command(
        name = "benchmarks/run",
        description = "Runs Baton beside its peers on real ZooKeeper servers, and prints Markdown.",
        showDefaultValues = true,
        sortOptions = false)
public final class Benchmarks implements Callable<Integer> {
    private static final Map<String, List<Scenario>> SUITES = new LinkedHashMap<>();

    static {
        SUITES.put("locks", LockSuite.scenarios());
        SUITES.put("keyed", KeyedSuite.scenarios());
        SUITES.put("queues", QueueSuite.scenarios());
        SUITES.put("neighbours", NeighbourSuite.scenarios());
        SUITES.put("redis", RedisSuite.scenarios());
        SUITES.put("election", ElectionSuite.scenarios());
        SUITES.put("schedules", ScheduleSuite.scenarios());
        SUITES.put("shards", ShardSuite.scenarios());
        SUITES.put("registry", RegistrySuite.scenarios());
    }

    @Spec
    @SuppressWarnings("NullAway.Init") // Set by picocli.
    private CommandSpec command;

    @Parameters(
            paramLabel = "SUITE",
            description = "The suites to run; all if none is named.",
            showDefaultValue = NEVER)
    private List<String> suites = new ArrayList<>();

    @Option(
            names = "--scenario",
            split = ",",
            paramLabel = "NAME",
            description = "Run only these scenarios.",
            showDefaultValue = NEVER)
    private List<String> scenarios = new ArrayList<>();

    @Option(
            names = "--network",
            split = ",",
            paramLabel = "NETWORK",
            description = "loopback, or an added round trip such as +2ms.")
    private List<Network> networks = List.of(Network.LOOPBACK, Network.PLUS_2_MS);

    @Option(names = "--rounds", paramLabel = "N", description = "Timed rounds for each contestant.")
    private int rounds = 5;

    @Option(names = "--seconds", paramLabel = "S", description = "The length of a round.")
    private double seconds = 3;

    @Option(names = "--warm-up", paramLabel = "S", description = "The length of each contestant's untimed first round.")
    private double warmUp = 5;

    @Option(names = "--servers", paramLabel = "N", description = "1 for a stand-alone server, 3 or 5 for an ensemble.")
    private int serverCount = 1;

    @Option(names = "--data", paramLabel = "DIR", description = "Where the servers keep their data during the run.")
    private Path data = Servers.DEFAULT_DATA;

    @Option(names = "--list", description = "List the suites and their scenarios.")
    private boolean list;

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Show this help.")
    boolean help;

    private Benchmarks() {}

    public static void main(String[] args) {
        CommandLine commandLine = new CommandLine(new Benchmarks()).registerConverter(Network.class, Network::parse);
        // What follows the pattern is for JMH to parse.
        commandLine.getSubcommands().values().forEach(jmh -> jmh.setStopAtPositional(true));
        System.exit(commandLine.execute(args));
    }

    @Override
    public Integer call() throws Exception {
        Map<String, List<Scenario>> chosen = choose();
        if (list) {
            chosen.forEach((suite, inSuite) -> System.out.println(suite + ": " + String.join(", ", names(inSuite))));
            return 0;
        }
        require(rounds >= 1, "--rounds must be at least 1");
        require(seconds > 0, "--seconds must be more than 0");
        require(warmUp >= 0, "--warm-up must not be negative");
        require(List.of(1, 3, 5).contains(serverCount), "--servers must be 1, 3 or 5");
        String fileSystem = Files.getFileStore(Files.createDirectories(data)).type();
        require(!fileSystem.equals("tmpfs"), data + " is in memory, where fsync is free: put --data on a disk");

        Report report = new Report(command.commandLine().getOut());
        report.paragraph(setting(fileSystem));
        for (Map.Entry<String, List<Scenario>> suite : chosen.entrySet()) {
            report.paragraph("### " + suite.getKey());
            try (Servers servers = Servers.start(serverCount, data)) {
                Bench bench = new Bench(servers, networks, rounds, duration(seconds), duration(warmUp), report);
                for (Scenario scenario : suite.getValue()) {
                    scenario.measurement().run(scenario.name(), bench);
                }
                report.paragraph(roundTrips(bench));
            }
        }
        return 0;
    }

    @Command(name = "jmh", description = "Runs the JMH benchmarks that match, with the allocation profiler.")
    void jmh(
            @Parameters(arity = "1..*", paramLabel = "ARG", description = "A pattern, then JMH's own options.")
                    List<String> arguments)
            throws Exception {
        CommandLineOptions given = new CommandLineOptions(arguments.toArray(String[]::new));
        try {
            new Runner(new OptionsBuilder()
                            .parent(given)
                            .addProfiler("gc")
                            .shouldFailOnError(true)
                            .build())
                    .run();
        } catch (NoBenchmarksException e) {
            throw new ParameterException(command.commandLine(), "No JMH benchmark matches " + given.getIncludes(), e);
        }
    }

    private Map<String, List<Scenario>> choose() {
        List<String> wanted = tidy(scenarios);
        List<String> known = new ArrayList<>();
        Map<String, List<Scenario>> chosen = new LinkedHashMap<>();
        for (String suite : suites.isEmpty() ? SUITES.keySet() : tidy(suites)) {
            List<Scenario> all = SUITES.getOrDefault(suite, List.of());
            require(!all.isEmpty(), "There is no suite '" + suite + "', only " + SUITES.keySet());
            known.addAll(names(all));
            chosen.put(
                    suite,
                    all.stream()
                            .filter(one -> wanted.isEmpty() || wanted.contains(one.name()))
                            .toList());
        }
        wanted.forEach(name -> require(known.contains(name), "There is no scenario '" + name + "', only " + known));
        chosen.values().removeIf(List::isEmpty);
        return chosen;
    }

    private String setting(String fileSystem) {
        OperatingSystemMXBean system = ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
        return String.format(
                Locale.ROOT,
                "%d cores (%s), %.0f GB, %s %s, %s %s. ZooKeeper %s, %s, fsync on, data on %s."
                        + " %d rounds of %s s after a warm-up of %s s.",
                system.getAvailableProcessors(),
                system.getArch(),
                (double) system.getTotalMemorySize() / (1 << 30),
                system.getName(),
                system.getVersion(),
                System.getProperty("java.vm.name"),
                Runtime.version(),
                Version.getVersion().replaceFirst("-.*", ""),
                serverCount == 1 ? "stand-alone" : serverCount + " servers",
                fileSystem,
                rounds,
                seconds,
                warmUp);
    }

    /** What the networks really cost: a proxy's timers and threads add to the delay that it is asked for. */
    private static String roundTrips(Bench bench) throws Exception {
        List<String> measured = new ArrayList<>();
        for (Network network : bench.networks()) {
            try (Round round = new Round(bench.servers(), network, Duration.ofMillis(500), /* counted= */ false)) {
                ZooKeeper zooKeeper = round.curator().getZookeeperClient().getZooKeeper();
                Round.Result reads = round.repeat(List.of(() -> {
                    long start = System.nanoTime();
                    zooKeeper.exists("/", false);
                    round.recordWait(start);
                }));
                measured.add(Report.millis((double) reads.waits().getValueAtPercentile(50)) + " on " + network);
            }
        }
        return "Median round trip of one read: " + String.join(", ", measured) + ".";
    }

    private void require(boolean condition, String message) {
        if (!condition) {
            throw new ParameterException(command.commandLine(), message);
        }
    }

    private static List<String> names(List<Scenario> some) {
        return some.stream().map(Scenario::name).toList();
    }

    private static List<String> tidy(List<String> names) {
        return names.stream().map(name -> name.strip().toLowerCase(Locale.ROOT)).toList();
    }

    private static Duration duration(double seconds) {
        return Duration.ofNanos((long) (seconds * 1e9));
    }
}
