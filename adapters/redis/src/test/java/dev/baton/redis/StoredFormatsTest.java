package dev.baton.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.baton.queues.Codec;
import dev.baton.queues.ConsumerInfo;
import dev.baton.queues.DeadLetter;
import dev.baton.queues.ItemState;
import dev.baton.queues.PolledDelivery;
import dev.baton.queues.PutOptions;
import dev.baton.queues.QueueSettings;
import dev.baton.queues.QueueStats;
import dev.baton.queues.WorkQueue;
import dev.baton.redis.internal.Keys;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** What each version stored must stay readable. {@link FixtureWriter} made the fixtures, which are loaded an hour old. */
@Execution(ExecutionMode.CONCURRENT)
class StoredFormatsTest {
    private static final Path FIXTURE = Path.of("src/test/resources/formats/v1.txt");
    private static final Duration WAIT = Duration.ofSeconds(45);

    private LocalRedis server;
    private RedisStore store;

    @BeforeEach
    void load(@TempDir Path directory) throws Exception {
        server = new LocalRedis(directory);
        store = RedisStore.server(server.uri()).build();
        try (Fixture fixture = new Fixture(server)) {
            fixture.load(Files.readAllLines(FIXTURE), Duration.ofHours(1));
        }
    }

    @AfterEach
    void close() {
        // Both are null if the test was skipped for want of Redis.
        if (store != null) {
            store.close();
            server.close();
        }
    }

    @Test
    void theFixtureHasEveryKindOfKey() {
        List<String> kinds = new ArrayList<>(List.of("settings", "receipt"));
        new Keys("/mail").ofPartition(0, 1).forEach(key -> kinds.add(kind(key)));

        assertThat(server.admin().keys("*")).map(StoredFormatsTest::kind).hasSameElementsAs(kinds);
    }

    @Test
    void aQueueKeepsItsSettingsAndDeliversEveryItemThatWasNotDone() throws Exception {
        WorkQueue<String> mail = queue("/mail");
        assertThat(mail.settings(WAIT))
                .extracting(QueueSettings::maxAttempts, QueueSettings::deadLetterRetention)
                .containsExactly(2, Optional.of(Duration.ofDays(7)));
        assertThat(counts(mail)).containsExactly(3L, 1L, 2L, 1L);
        assertThat(mail.deadLetters().list(10, WAIT))
                .extracting(letter -> new String(letter.bytes(), UTF_8), DeadLetter::attempts, DeadLetter::lastError)
                .containsExactly(tuple("dead", 2, "no such mailbox"));

        assertThat(mail.deadLetters().requeueAll(WAIT)).isEqualTo(1);
        mail.put("new", WAIT);

        assertThat(take(mail, 7))
                .containsExactlyInAnyOrder(
                        "orphaned#2", "claimed#2", "ready#1", "prêt\n100%#1", "soon#1", "dead#1", "new#1");
        assertThat(counts(mail)).containsExactly(0L, 0L, 1L, 0L);
    }

    @Test
    void aKeyStaysInItsPartitionAndKeepsItsOrderAndAttempts() throws Exception {
        WorkQueue<String> ledger = queue("/ledger");
        ledger.put("a3", PutOptions.ofKey("a"), WAIT);
        ledger.put("b3", PutOptions.ofKey("b"), WAIT);

        assertThat(server.admin().keys("*:/ledger:*:items"))
                .map(server.admin()::xlen)
                .containsExactly(3L, 3L);
        assertThat(take(ledger, 6))
                .containsSubsequence("a1#2", "a2#1", "a3#1")
                .containsSubsequence("b1#1", "b2#1", "b3#1");
    }

    @Test
    void version2KeepsItsPauseLevelsHeadersAndDeduplicationIds() throws Exception {
        try (Fixture fixture = new Fixture(server)) {
            fixture.load(Files.readAllLines(FIXTURE.resolveSibling("v2.txt")), Duration.ofHours(1));
        }
        WorkQueue<String> alerts = queue("/alerts");
        assertThat(alerts.control()
                        .peek(ItemState.IN_FLIGHT, 1, WAIT)
                        .get(0)
                        .holder()
                        .flatMap(ConsumerInfo::clientName))
                .contains("writer");
        assertThat(alerts.deadLetters().list(10, WAIT))
                .extracting(DeadLetter::priority, DeadLetter::headers)
                .containsExactly(tuple(1, Map.of("tenant", "7")));
        assertThat(alerts.putIfAbsent("again", PutOptions.NONE.withDeduplicationId("alert-17"), WAIT)
                        .isRepeat())
                .isTrue();
        assertThat(alerts.tryPoll(WAIT)).isEmpty();

        alerts.control().resume(WAIT);
        assertThat(take(alerts, 4)).containsExactly("urgent#1", "soon#1", "claimed#2", "low#1");
    }

    private WorkQueue<String> queue(String name) {
        return store.workQueue(name, Codec.utf8()).mustExist().build();
    }

    private static String kind(String key) {
        return key.replaceAll(".*:([a-z]+)[^:]*", "$1");
    }

    private static List<Long> counts(WorkQueue<String> queue) throws InterruptedException {
        QueueStats stats = queue.stats(WAIT);
        return List.of(stats.ready(), stats.inFlight(), stats.delayed(), stats.dead());
    }

    private static List<String> take(WorkQueue<String> queue, int count) throws InterruptedException {
        List<String> taken = new ArrayList<>();
        while (taken.size() < count) {
            PolledDelivery<String> next = queue.poll(WAIT).orElseThrow();
            next.ack(WAIT);
            taken.add(next.item() + "#" + next.attempt());
        }
        return taken;
    }
}
