package dev.baton.example.orders;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.baton.testkit.ChildJvm;
import dev.baton.testkit.LocalZooKeeper;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import org.awaitility.core.ConditionTimeoutException;
import org.awaitility.core.ThrowingRunnable;
import org.h2.tools.Server;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/** Three processes on one ZooKeeper and one database server. One is killed while all are at work. */
class OrderServiceTest {
    private static final Duration PATIENCE = Duration.ofMinutes(2);

    private record Instance(ChildJvm jvm, int port) {}

    private record Entry(String subject, long number, long pid) {}

    @AutoClose
    final LocalZooKeeper zooKeeper = LocalZooKeeper.start();

    private final List<Instance> instances = new ArrayList<>();
    private final HttpClient http =
            HttpClient.newBuilder().proxy(HttpClient.Builder.NO_PROXY).build();
    private final AtomicInteger orders = new AtomicInteger();
    private final List<String> failures = new CopyOnWriteArrayList<>();
    private Server server;
    private JdbcClient jdbc;

    @BeforeEach
    void start() throws Exception {
        DriverManagerDataSource database =
                new DriverManagerDataSource("jdbc:h2:mem:orders;DB_CLOSE_DELAY=-1", "sa", "");
        jdbc = JdbcClient.create(database);
        jdbc.sql("runscript from 'classpath:schema.sql'").update();
        server = Server.createTcpServer("-tcpPort", "" + LocalZooKeeper.freePort())
                .start();
        for (int i = 0; i < 3; i++) {
            int port = LocalZooKeeper.freePort();
            ChildJvm jvm = ChildJvm.start(
                    OrderService.class,
                    "--server.port=" + port,
                    "--spring.datasource.url=jdbc:h2:tcp://127.0.0.1:" + server.getPort() + "/mem:orders",
                    "--spring.datasource.username=sa",
                    "--baton.connect-string=" + zooKeeper.connectString(),
                    "--baton.session-timeout=6s",
                    "--invoices.cron=* * * * * *");
            instances.add(new Instance(jvm, port));
        }
    }

    @AfterEach
    void stop() {
        instances.forEach(instance -> instance.jvm.close());
        server.stop();
    }

    @Test
    @Timeout(value = 6, unit = TimeUnit.MINUTES)
    void everyRecipeKeepsItsPromiseThroughAKill() throws Exception {
        eventually(() -> assertThat(feedOwners()).hasSize(32).containsValues(pids(instances)));
        eventually(() -> assertThat(zooKeeper.client().getChildren().forPath("/services/stock"))
                .hasSize(3));
        placeOrders(5, instances);
        assertThat(failures).as("failures while all are alive").isEmpty();
        assertThat(send("PUT", instances.get(0), "/orders/0?item=9").get().statusCode())
                .isEqualTo(400);

        // The one that runs the schedule, so that this must move too.
        List<Entry> invoices = journal("invoices");
        Instance victim = instances.stream()
                .filter(each -> each.jvm.pid() == invoices.get(invoices.size() - 1).pid)
                .findAny()
                .orElseThrow();
        List<Instance> survivors =
                instances.stream().filter(each -> !each.equals(victim)).toList();
        CompletableFuture<Void> load = CompletableFuture.runAsync(() -> placeOrders(25, instances));
        await().atMost(PATIENCE).pollInterval(Duration.ofMillis(1)).until(() -> orders.get() > 10);
        victim.jvm.kill();
        Instant killed = Instant.now();
        load.get();

        eventually(() -> assertThat(feedOwners().values()).containsOnly(pids(survivors)));
        eventually(() -> assertThat(subjects("mail")).hasSameElementsAs(subjects("shipment")));
        eventually(() -> assertThat(slots().last()).isAfter(killed.plusSeconds(1)));
        failures.clear();
        placeOrders(5, survivors);

        assertThat(failures)
                .as("calls by name once the dead instance has left the table")
                .isEmpty();
        assertThat(subjects("shipment")).doesNotHaveDuplicates().hasSize(orders.get());
        assertThat(jdbc.sql("select remaining from stock").query(Integer.class).single())
                .isEqualTo(1000 - orders.get());
        NavigableSet<Instant> slots = slots();
        assertThat(slots)
                .as("one run for each second")
                .hasSize((int) Duration.between(slots.first(), slots.last()).toSeconds() + 1);
        for (String work : List.of("invoices", "mail")) {
            bySubject(work)
                    .forEach((subject, attempts) -> assertThat(attempts)
                            .as("attempts at %s %s", work, subject)
                            .doesNotHaveDuplicates());
        }
        bySubject("feed")
                .forEach((feed, tokens) ->
                        assertThat(tokens).as("tokens of feed %s", feed).isSorted());
        for (Instance survivor : survivors) {
            eventually(() -> assertThat(
                            send("GET", survivor, "/actuator/health").join().body())
                    .contains("\"mail\":\"running\"", "owns 16 of 32")
                    .doesNotContain("DOWN"));
        }
    }

    /** Sends each order to all of the instances at once, and again until one has taken it. */
    private void placeOrders(int count, List<Instance> targets) {
        for (int i = 0; i < count; i++) {
            String path = "/orders/" + orders.incrementAndGet() + "?item=7";
            await().atMost(PATIENCE).pollDelay(Duration.ZERO).until(() -> {
                List<CompletableFuture<String>> calls = targets.stream()
                        .map(target -> send("PUT", target, path)
                                .handle((response, error) -> error == null ? response.body() : error.toString()))
                        .toList();
                List<String> failed = calls.stream()
                        .map(CompletableFuture::join)
                        .filter(answer -> !answer.contains("Shipped, for 250 cents"))
                        .toList();
                failures.addAll(failed);
                return failed.size() < targets.size();
            });
        }
    }

    private CompletableFuture<HttpResponse<String>> send(String method, Instance target, String path) {
        HttpRequest request = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + target.port + path))
                .method(method, HttpRequest.BodyPublishers.noBody())
                .timeout(PATIENCE)
                .build();
        return http.sendAsync(request, HttpResponse.BodyHandlers.ofString());
    }

    private List<Entry> journal(String work) {
        return jdbc.sql("select subject, number, pid from journal where work = ? order by id")
                .param(work)
                .query((row, index) -> new Entry(row.getString(1), row.getLong(2), row.getLong(3)))
                .list();
    }

    private List<String> subjects(String work) {
        return journal(work).stream().map(Entry::subject).toList();
    }

    private Map<String, List<Long>> bySubject(String work) {
        return journal(work).stream()
                .collect(Collectors.groupingBy(Entry::subject, Collectors.mapping(Entry::number, Collectors.toList())));
    }

    private NavigableSet<Instant> slots() {
        return subjects("invoices").stream().map(Instant::parse).collect(Collectors.toCollection(TreeSet::new));
    }

    private Map<String, Long> feedOwners() {
        return journal("feed").stream()
                .collect(Collectors.toMap(Entry::subject, Entry::pid, (earlier, later) -> later));
    }

    private static Long[] pids(List<Instance> some) {
        return some.stream().map(instance -> instance.jvm.pid()).toArray(Long[]::new);
    }

    private void eventually(ThrowingRunnable assertion) {
        try {
            await().atMost(PATIENCE).ignoreExceptions().untilAsserted(assertion);
        } catch (ConditionTimeoutException e) {
            instances.forEach(instance -> instance.jvm.drainLines().forEach(System.out::println));
            throw e;
        }
    }
}
