package dev.baton.integration;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.sun.net.httpserver.HttpServer;
import dev.baton.election.Election;
import dev.baton.locks.FairLock;
import dev.baton.locks.KeyedLocks;
import dev.baton.queues.Codec;
import dev.baton.queues.TurnQueue;
import dev.baton.queues.WorkQueue;
import dev.baton.registry.Endpoint;
import dev.baton.registry.RouteRegistry;
import dev.baton.registry.ServiceDescriptor;
import dev.baton.schedules.Schedule;
import dev.baton.schedules.Timetable;
import dev.baton.session.Grant;
import dev.baton.session.SessionManager;
import dev.baton.shards.ShardGroup;
import dev.baton.testkit.LocalZooKeeper;
import dev.baton.testkit.ZooKeeperExtension;
import io.micrometer.core.instrument.Meter;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** Holds the meter reference, the dashboard and the alerts against what a workload on every recipe really reports. */
@ExtendWith(ZooKeeperExtension.class)
class MetricsTest {
    private static final Duration LONG = Duration.ofSeconds(60);
    private static final Path DASHBOARDS = Path.of("../docs/dashboards");
    private static final Pattern ROW = Pattern.compile("(?m)^\\| `(baton\\.[a-z.]+)` \\| (\\w+) \\|([^|]*)\\|");
    private static final ObjectMapper JSON = new ObjectMapper();

    private PrometheusMeterRegistry registry;
    private SessionManager session;
    private WorkQueue<String> jobs;

    @BeforeEach
    void startWorkload(LocalZooKeeper zooKeeper) throws Exception {
        PrometheusMeterRegistry meters = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
        meters.config().commonTags("application", "shop");
        registry = meters;
        session = SessionManager.builder(zooKeeper.connectString() + "/" + UUID.randomUUID())
                .meterRegistry(meters)
                .build();
        jobs = WorkQueue.builder(session, "/queue", Codec.utf8()).build();
        jobs.consume(1, delivery -> {});
        Election.builder(session, "/election").join().awaitLeadership(LONG);
        Schedule.builder(session, "/schedule", Timetable.every(Duration.ofMillis(200)))
                .start(run -> {})
                .awaitJoined(LONG);
        ShardGroup.builder(session, "/shards", 2).join().awaitJoined(LONG);
        RouteRegistry routes = RouteRegistry.of(session, "/services");
        routes.watchAll(LONG);
        routes.register(ServiceDescriptor.of("orders"), Endpoint.of("orders-1", 8080), LONG);
        work();
    }

    private void work() throws Exception {
        FairLock.of(session, "/lock").acquire(LONG).close();
        KeyedLocks.of(session, "/keys").forKey("order 17").acquire(LONG).close();
        TurnQueue.of(session, "/turns").submit("task", Grant::token).get();
        jobs.put("item", LONG);
    }

    @AfterEach
    void stopWorkload() {
        session.close();
    }

    @Test
    void theReferenceListsEachMeterWithItsTypeAndTags() throws IOException {
        Set<String> documented = ROW.matcher(Files.readString(Path.of("../docs/metrics.md")))
                .results()
                .map(row -> row.group(1) + " " + row.group(2) + " "
                        + new TreeSet<>(Pattern.compile("\\w+")
                                .matcher(row.group(3))
                                .results()
                                .map(tag -> tag.group())
                                .toList()))
                .collect(Collectors.toSet());
        Set<String> reported = registry.getMeters().stream()
                .map(Meter::getId)
                .map(id -> id.getName() + " " + id.getType().name().toLowerCase(Locale.ROOT) + " "
                        + id.getTags().stream()
                                .map(tag -> tag.getKey())
                                .filter(key -> !key.equals("session") && !key.equals("application"))
                                .toList())
                .collect(Collectors.toSet());
        assertThat(reported).containsExactlyInAnyOrderElementsOf(documented);
    }

    @Test
    void everyReleasedMeterIsStillReportedWithItsTags() throws IOException {
        List<String> released = Files.readAllLines(Path.of("../released/meters.txt"));

        assertThat(released).isNotEmpty().allSatisfy(line -> {
            String[] nameAndTags = line.split(" ", 2);
            assertThat(registry.find(nameAndTags[0])
                            .tagKeys(nameAndTags[1].split(" ", -1))
                            .meters())
                    .as(line)
                    .isNotEmpty();
        });
    }

    @Test
    void promtoolPassesTheMetricsAndTheRuleTests(@TempDir Path directory) throws Exception {
        Path scrape = Files.writeString(directory.resolve("scrape"), registry.scrape());
        assertSucceeds(program("promtool", "check", "metrics").redirectInput(scrape.toFile()));
        assertSucceeds(program(
                "promtool",
                "test",
                "rules",
                DASHBOARDS.resolve("alerts.test.yml").toString()));
        assertThat(Pattern.compile("baton_\\w+")
                        .matcher(Files.readString(DASHBOARDS.resolve("alerts.yml")))
                        .results())
                .isNotEmpty()
                .allSatisfy(metric -> assertThat(registry.scrape()).contains(metric.group() + "{"));
    }

    @Test
    void everyPanelHasDataInARealPrometheus(@TempDir Path directory) throws Exception {
        String address = "127.0.0.1:" + LocalZooKeeper.freePort();
        Path config = directory.resolve("prometheus.yml");
        ProcessBuilder command = program(
                "prometheus",
                "--config.file=" + config,
                "--storage.tsdb.path=" + directory.resolve("data"),
                "--web.listen-address=" + address);
        HttpServer target = serveScrapes();
        Files.writeString(config, """
                scrape_configs:
                  - job_name: shop
                    scrape_interval: 500ms
                    static_configs: [{targets: ["127.0.0.1:%d"]}]
                """.formatted(target.getAddress().getPort()));
        Process prometheus =
                command.redirectOutput(directory.resolve("log").toFile()).start();
        try {
            List<String> withoutData = new ArrayList<>(
                    JSON.readTree(DASHBOARDS.resolve("grafana.json").toFile()).findValuesAsText("expr"));
            assertThat(withoutData).isNotEmpty();
            await().atMost(LONG).ignoreExceptionsInstanceOf(IOException.class).untilAsserted(() -> {
                work();
                for (String query : List.copyOf(withoutData)) {
                    if (hasData(address, query.replace("$application", "shop").replace("$__rate_interval", "1m"))) {
                        withoutData.remove(query);
                    }
                }
                assertThat(withoutData).isEmpty();
            });
        } finally {
            prometheus.destroyForcibly().waitFor();
            target.stop(0);
        }
    }

    private HttpServer serveScrapes() throws IOException {
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/metrics", exchange -> {
            try (exchange) {
                exchange.getResponseHeaders().set("Content-Type", "text/plain; version=0.0.4");
                exchange.sendResponseHeaders(200, 0);
                registry.scrape(exchange.getResponseBody());
            }
        });
        server.start();
        return server;
    }

    private static boolean hasData(String address, String query) throws IOException {
        try (var body = URI.create("http://" + address + "/api/v1/query?query=" + URLEncoder.encode(query, UTF_8))
                .toURL()
                .openStream()) {
            JsonNode answer = JSON.readTree(body);
            return answer.findValues("value").stream()
                    .anyMatch(sample -> !sample.get(1).asText().equals("NaN"));
        }
    }

    private static ProcessBuilder program(String... command) {
        boolean installed = Pattern.compile(File.pathSeparator)
                .splitAsStream(System.getenv("PATH"))
                .anyMatch(directory -> Files.isExecutable(Path.of(directory, command[0])));
        assumeTrue(
                installed || System.getenv("BATON_REQUIRE_TOOLS") != null,
                command[0] + " is not on the PATH; Debian's package is prometheus");
        return new ProcessBuilder(command).redirectErrorStream(true);
    }

    private static void assertSucceeds(ProcessBuilder command) throws Exception {
        Process process = command.start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        assertThat(process.waitFor()).as(output).isZero();
    }
}
