package dev.baton.redis;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.queues.Codec;
import dev.baton.queues.PutOptions;
import dev.baton.queues.WorkQueue;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Writes {@code target/formats.txt}, and runs only when named: {@code -Dtest=FixtureWriter}. When a format gets a new
 * version, copy the file to {@code src/test/resources/formats} beside the older ones, which never change.
 */
class FixtureWriter {
    private static final Duration WAIT = Duration.ofSeconds(45);

    @Test
    void write(@TempDir Path directory) throws Exception {
        try (LocalRedis server = new LocalRedis(directory);
                Fixture fixture = new Fixture(server);
                RedisStore store = RedisStore.server(server.uri()).build()) {
            orderedQueue(store);
            WorkQueue<String> mail = store.workQueue("/mail", Codec.utf8())
                    .capacity(100)
                    .maxAttempts(2)
                    .backoff(Duration.ofMillis(1), Duration.ofMillis(2))
                    .deadLetterRetention(Duration.ofDays(7))
                    .build();
            assertThat(mail.deadLetters().purge(bury(mail, "purged"), WAIT)).isTrue();
            bury(mail, "dead");
            mail.put("done", WAIT);
            mail.poll(WAIT).orElseThrow().ack(WAIT);
            mail.put("claimed", WAIT);
            assertThat(mail.poll(WAIT)).isPresent();
            mail.put("orphaned", WAIT);
            try (RedisStore doomed = RedisStore.server(server.uri())
                    .claimTimeout(Duration.ofSeconds(2))
                    .build()) {
                assertThat(doomed.workQueue("/mail", Codec.utf8()).build().poll(WAIT))
                        .isPresent();
            }
            LocalRedis.until(() -> assertThat(mail.stats(WAIT).ready()).isEqualTo(1));
            mail.putAll(List.of("ready", "prêt\n100%"), WAIT);
            mail.put("soon", PutOptions.ofDelay(Duration.ofMinutes(10)), WAIT);
            mail.put("tomorrow", PutOptions.ofDelay(Duration.ofDays(1)), WAIT);

            Files.write(Path.of("target/formats.txt"), fixture.dump());
        }
    }

    /** Writes {@code target/formats-2.txt}, with only what version 2 added. */
    @Test
    void writeVersion2(@TempDir Path directory) throws Exception {
        try (LocalRedis server = new LocalRedis(directory);
                Fixture fixture = new Fixture(server);
                RedisStore store =
                        RedisStore.server(server.uri()).clientName("writer").build()) {
            WorkQueue<String> alerts = store.workQueue("/alerts", Codec.utf8())
                    .priorities(3)
                    .deduplicationWindow(Duration.ofDays(1))
                    .build();
            PutOptions tenant = PutOptions.NONE.withHeader("tenant", "7");
            alerts.putAll(List.of("dead", "claimed"), tenant.withPriority(1), WAIT);
            alerts.poll(WAIT).orElseThrow().deadLetter("no such user", WAIT);
            assertThat(alerts.poll(WAIT)).isPresent();
            alerts.put("low", WAIT);
            alerts.put("urgent", tenant.withPriority(2).withDeduplicationId("alert-17"), WAIT);
            alerts.put("soon", tenant.withPriority(2).withDelay(Duration.ofMinutes(10)), WAIT);
            alerts.control().pause(WAIT);

            Files.write(Path.of("target/formats-2.txt"), fixture.dump());
        }
    }

    private static void orderedQueue(RedisStore store) throws InterruptedException {
        WorkQueue<String> ledger = store.workQueue("/ledger", Codec.utf8())
                .partitions(2)
                .backoff(Duration.ofMinutes(10), Duration.ofMinutes(10))
                .build();
        ledger.put("a1", PutOptions.ofKey("a"), WAIT);
        ledger.poll(WAIT).orElseThrow().retry("not yet", WAIT);
        ledger.put("a2", PutOptions.ofKey("a"), WAIT);
        ledger.putAll(List.of("b1", "b2"), PutOptions.ofKey("b"), WAIT);
    }

    private static String bury(WorkQueue<String> queue, String item) throws InterruptedException {
        String id = queue.put(item, WAIT);
        queue.poll(WAIT).orElseThrow().retry("first refusal", WAIT);
        queue.poll(WAIT).orElseThrow().retry("no such mailbox", WAIT);
        return id;
    }
}
