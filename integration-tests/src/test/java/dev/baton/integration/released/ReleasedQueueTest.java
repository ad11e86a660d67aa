package dev.baton.integration.released;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.baton.queues.Codec;
import dev.baton.queues.DeadLetter;
import dev.baton.queues.Delivery;
import dev.baton.queues.PolledDelivery;
import dev.baton.queues.PutOptions;
import dev.baton.queues.QueueControl;
import dev.baton.queues.SettingsUpdate;
import dev.baton.queues.WorkQueue;
import dev.baton.session.BatonException;
import dev.baton.session.IncompatibleException;
import dev.baton.session.SessionManager;
import dev.baton.testkit.ChildJvm;
import dev.baton.testkit.LocalZooKeeper;
import dev.baton.testkit.ZooKeeperExtension;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the manual says that a released client does on a queue that today's clients use. They share one child JVM. */
@ExtendWith(ZooKeeperExtension.class)
@Execution(ExecutionMode.CONCURRENT)
class ReleasedQueueTest {
    private static final Duration LONG = Duration.ofSeconds(60);
    private static final PutOptions SOON = PutOptions.ofDelay(Duration.ofMillis(1));
    private static final PutOptions TOMORROW = PutOptions.ofDelay(Duration.ofDays(1));
    private static ChildJvm released;

    private final String path = "/" + UUID.randomUUID();
    private LocalZooKeeper zooKeeper;
    private SessionManager session;

    @BeforeAll
    static void startReleasedClient() {
        released = ReleasedClient.start(Commands.class);
    }

    @AfterAll
    static void stopReleasedClient() {
        released.close();
    }

    @BeforeEach
    void connect(LocalZooKeeper server) {
        zooKeeper = server;
        session = SessionManager.builder(server.connectString()).build();
    }

    @AfterEach
    void close() throws Exception {
        ask("close");
        session.close();
    }

    private WorkQueue.Builder<String> builder() {
        return WorkQueue.builder(session, path, Codec.utf8());
    }

    /** Has the released client run a command on this test's queue. */
    private String ask(String command) throws Exception {
        synchronized (ReleasedQueueTest.class) {
            released.writeLine(zooKeeper.connectString() + " " + path + " " + command);
            return released.awaitLine("= ", LONG).substring(2);
        }
    }

    @Test
    void queueThatUsesNothingNewIsSharedBothWays() throws Exception {
        WorkQueue<String> queue =
                builder().capacity(9).backoff(Duration.ZERO, Duration.ZERO).build();
        queue.put("retried", LONG);
        queue.poll(LONG).orElseThrow().retry("mailbox full", LONG);
        queue.put("delayed", SOON, LONG);
        ask("put old");
        queue.close();

        assertThat(List.of(ask("take"), ask("take"), ask("take")))
                .containsExactlyInAnyOrder("retried 2", "delayed 1", "old 1");
        ask("put for-the-new");
        ask("close");
        assertThat(builder().build().poll(LONG).orElseThrow().item()).isEqualTo("for-the-new");
    }

    @ParameterizedTest
    @ValueSource(strings = {"priorities", "deduplicationWindow"})
    void queueWithANewSettingIsRefusedByName(String setting) throws Exception {
        WorkQueue<String> queue = (setting.equals("priorities")
                        ? builder().priorities(3)
                        : builder().deduplicationWindow(LONG))
                .build();
        queue.put("kept", LONG);

        assertThat(List.of(ask("put x"), ask("take")))
                .allSatisfy(answer ->
                        assertThat(answer).startsWith("IncompatibleException").contains(setting));
        assertThat(queue.stats(LONG).ready()).isOne();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void itemWithHeadersStopsItsConsumerAndStaysWhole(boolean delayed) throws Exception {
        WorkQueue<String> queue = builder().build();
        queue.put("traced", (delayed ? SOON : PutOptions.NONE).withHeader("tenant", "7"), LONG);

        assertThat(ask("take")).startsWith("IncompatibleException").contains("baton-item/2");
        assertThat(ask("put still-works")).hasSize(24);
        List<PolledDelivery<String>> both =
                List.of(queue.poll(LONG).orElseThrow(), queue.poll(LONG).orElseThrow());
        assertThat(both)
                .extracting(Delivery::item, Delivery::attempt, Delivery::headers)
                .contains(tuple("traced", 1, Map.of("tenant", "7")));
    }

    @Test
    void deadLetterWithHeadersIsRefused() throws Exception {
        WorkQueue<String> queue = builder().build();
        queue.put("traced", PutOptions.NONE.withHeader("tenant", "7"), LONG);
        queue.poll(LONG).orElseThrow().deadLetter("no", LONG);

        assertThat(ask("letters")).startsWith("IncompatibleException").contains("baton-dead-letter/2");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void handlersChoicesAreOrdinaryRetriesAndDeadLetters(boolean ordered) throws Exception {
        WorkQueue<String> queue = (ordered ? builder().partitions(1) : builder())
                .backoff(Duration.ZERO, Duration.ZERO)
                .build();
        queue.putAll(List.of("dead", "later"), LONG);
        queue.poll(LONG).orElseThrow().deadLetter("no such user", LONG);
        Instant before = Instant.now();
        queue.poll(LONG).orElseThrow().retryLater(Duration.ofMillis(500), LONG);
        queue.close();

        assertThat(ask("letters")).isEqualTo("[no such user]");
        assertThat(ask("take")).isEqualTo("later 1");
        assertThat(Instant.now()).isAfter(before.plusMillis(498));
    }

    @Test
    void pauseAndNewAttemptsAreRefusedWhileItsConsumerIsThere() throws Exception {
        QueueControl control = builder().build().control();
        ask("put x");
        ask("take");
        String node = path + "/workers/" + control.consumers(LONG).get(0).id();
        assertThat(control.consumers(LONG))
                .singleElement()
                .matches(consumer -> consumer.clientName().isEmpty());

        assertThatThrownBy(() -> control.pause(LONG))
                .isInstanceOf(IncompatibleException.class)
                .hasMessageContaining(node);
        assertThatThrownBy(() -> control.updateSettings(SettingsUpdate.NONE.withMaxAttempts(2), LONG))
                .isInstanceOf(IncompatibleException.class)
                .hasMessageContaining(node);
        assertThat(control.isPaused(LONG)).isFalse();
        ask("close");
        control.pause(LONG);
    }

    @Test
    void itsProducerHoldsUpOnlyAChangeOfCapacity() throws Exception {
        WorkQueue<String> queue = builder().capacity(9).build();
        queue.settings(LONG);
        ask("put x");

        assertThatThrownBy(() -> queue.control().updateSettings(SettingsUpdate.NONE.withCapacity(5), LONG))
                .isInstanceOf(IncompatibleException.class)
                .hasMessageContaining(path + "/producers/");
        queue.control().updateSettings(SettingsUpdate.NONE.withMaxAttempts(2), LONG);
        queue.control().pause(LONG);
        assertThat(ask("put y")).hasSize(24);
        assertThat(ask("attempts")).isEqualTo("2");
        assertThat(ask("insist-on-attempts 10"))
                .startsWith("IncompatibleException")
                .contains("maxAttempts=2");
    }

    @Test
    void itsConsumerThatStartsAfterAPauseIgnoresIt() throws Exception {
        WorkQueue<String> queue = builder().build();
        queue.put("x", LONG);
        queue.control().pause(LONG);

        assertThat(ask("take")).isEqualTo("x 1");
    }

    @Test
    void cancelRemoveAndPurgeAreExactBesideIt() throws Exception {
        WorkQueue<String> queue = builder().capacity(4).build();
        queue.putAll(List.of("purged", "purged too"), LONG);
        assertThat(queue.control().purge(LONG)).isEqualTo(2);
        assertThat(queue.cancel(queue.put("cancelled", TOMORROW, LONG), LONG)).isTrue();
        ask("put first");
        String removed = ask("put removed");
        ask("put last");
        String itsDelayed = ask("put-for-tomorrow x");

        assertThat(queue.cancel(itsDelayed, LONG)).isFalse();
        assertThat(queue.control().remove(itsDelayed, LONG)).isTrue();
        assertThat(queue.control().remove(removed, LONG)).isTrue();
        assertThat(ask("ready")).isEqualTo("2");
        assertThat(List.of(ask("take"), ask("take"))).containsExactly("first 1", "last 1");
        assertThat(zooKeeper.client().checkExists().forPath(path + "/finished").getVersion())
                .isEqualTo(7);
    }

    @Test
    void itMakesADeletedQueueAgainWithItsBuildersSettings() throws Exception {
        WorkQueue<String> queue = builder().maxAttempts(3).build();
        queue.settings(LONG);
        assertThat(ask("attempts")).isEqualTo("3");
        queue.control().delete(LONG);

        assertThat(ask("ready")).isEqualTo("0");
        assertThat(ask("attempts")).isEqualTo("10");
    }

    /** Reads lines of a connect string, a path, a command and its argument, and answers each. */
    static final class Commands {
        private static final Duration WAIT = Duration.ofSeconds(30);
        private static final Map<String, SessionManager> SESSIONS = new HashMap<>();
        private static final Map<String, WorkQueue<String>> QUEUES = new HashMap<>();

        public static void main(String[] args) throws Exception {
            BufferedReader lines = new BufferedReader(new InputStreamReader(System.in, UTF_8));
            for (String line = lines.readLine(); line != null; line = lines.readLine()) {
                String[] words = (line + " ").split(" ", -1);
                SessionManager session = SESSIONS.computeIfAbsent(
                        words[0], servers -> SessionManager.builder(servers).build());
                try {
                    System.out.println("= "
                            + run(WorkQueue.builder(session, words[1], Codec.utf8()), words[1], words[2], words[3]));
                } catch (BatonException e) {
                    System.out.println("= " + e.getClass().getSimpleName() + ": " + e.getMessage());
                }
            }
        }

        private static Object run(WorkQueue.Builder<String> builder, String path, String command, String argument)
                throws InterruptedException {
            WorkQueue<String> queue = QUEUES.computeIfAbsent(path, first -> builder.build());
            return switch (command) {
                case "put" -> queue.put(argument, WAIT);
                case "put-for-tomorrow" -> queue.put(argument, PutOptions.ofDelay(Duration.ofDays(1)), WAIT);
                case "take" -> {
                    PolledDelivery<String> delivery = queue.poll(WAIT).orElseThrow();
                    delivery.ack(WAIT);
                    yield delivery.item() + " " + delivery.attempt();
                }
                case "ready" -> queue.stats(WAIT).ready();
                case "letters" ->
                    queue.deadLetters().list(9, WAIT).stream()
                            .map(DeadLetter::lastError)
                            .toList();
                case "attempts" -> queue.settings(WAIT).maxAttempts();
                case "insist-on-attempts" ->
                    builder.maxAttempts(Integer.parseInt(argument)).build().settings(WAIT);
                case "close" -> {
                    QUEUES.remove(path).close();
                    yield "closed";
                }
                default -> throw new IllegalArgumentException(command);
            };
        }
    }
}
