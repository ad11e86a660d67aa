package dev.baton.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.queues.PutOptions;
import dev.baton.queues.QueueConsumer;
import dev.baton.queues.SettingsUpdate;
import dev.baton.queues.WorkQueue;
import dev.baton.session.IncompatibleException;
import dev.baton.session.LimitExceededException;
import io.lettuce.core.ScriptOutputType;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.ResourceLock;
import org.junit.jupiter.api.parallel.Resources;

/** Servers that evict keys, lose their data, turn into replicas, or whose clocks jump. */
class ServerSettingsTest extends OnOwnServer {
    @Test
    @ResourceLock(Resources.SYSTEM_ERR)
    void putsAreRefusedRatherThanEvictedAndTheLogNamesThePolicy() throws Exception {
        redis.admin().configSet("maxmemory", "6mb");
        redis.admin().configSet("maxmemory-policy", "allkeys-lru");
        WorkQueue<String> queue = queue();
        ByteArrayOutputStream log = new ByteArrayOutputStream();
        PrintStream usual = System.err;
        System.setErr(new PrintStream(log, true, UTF_8));
        try {
            assertThatThrownBy(() -> queue.putAll(Collections.nCopies(1_000, "x".repeat(10_000)), LONG))
                    .isInstanceOf(IncompatibleException.class)
                    .hasMessageContainingAll("allkeys-lru", "noeviction");
        } finally {
            System.setErr(usual);
        }
        assertThat(log.toString(UTF_8)).containsPattern("ERROR.*allkeys-lru");
        assertCounts(queue, 0, 0, 0, 0);

        redis.admin().configSet("maxmemory-policy", "volatile-lru");
        eventually(() -> assertThat(queue.putAsync("spared")).succeedsWithin(LONG));
        redis.admin().configSet("maxmemory-policy", "allkeys-random");
        eventually(() -> assertThatThrownBy(() -> queue.put("refused", LONG)).hasMessageContaining("allkeys-random"));
        redis.admin().configSet("maxmemory", "0");
        eventually(() -> assertThat(queue.putAsync("no limit")).succeedsWithin(LONG));
    }

    @Test
    void operatorCanEmptyAServerThatIsOutOfMemory() throws Exception {
        WorkQueue<String> queue = queue(options -> options.deduplicationWindow(Duration.ofMillis(1)));
        List<String> ids = queue.putAll(numbers(100), LONG);
        String delayed = queue.put("delayed", TOMORROW.withDeduplicationId("lapsed"), LONG);
        redis.admin().configSet("maxmemory", "1");

        assertThatThrownBy(() -> queue.put("x", PutOptions.NONE.withDeduplicationId("a"), LONG))
                .isInstanceOf(LimitExceededException.class);
        queue.control().pause(LONG);
        queue.control().updateSettings(SettingsUpdate.NONE.withMaxAttempts(1), LONG);
        assertThat(queue.cancel(delayed, LONG)).isTrue();
        assertThat(queue.control().remove(ids.get(50), LONG)).isTrue();
        assertThat(queue.control().purge(LONG)).isEqualTo(99);
        queue.control().delete(LONG);
    }

    @Test
    void consumerGoesOnWhenTheServerIsEmptiedAgainAndAgain() throws Exception {
        claimTimeout = Duration.ofSeconds(1);
        WorkQueue<String> queue = queue(options -> options.priorities(2));
        List<String> handled = new CopyOnWriteArrayList<>();
        QueueConsumer consumer = queue.consume(1, delivery -> handled.add(delivery.item()));
        // Until it has had to make the stream many times, so that some flushes fall between its steps.
        eventually(() -> {
            for (int flush = 0; flush < 300; flush++) {
                redis.admin().flushall();
                queue.putAsync("perhaps flushed");
            }
            assertThat(redis.admin().info("commandstats")).containsPattern("cmdstat_xgroup(\\|create)?:calls=\\d{3,}");
        });

        queue.put("last", LONG);
        eventually(() -> assertThat(handled).contains("last"));
        assertThat(consumer.failure()).isEmpty();
    }

    @Test
    void workGoesOnAfterTheMasterWasAReplicaForAWhile(@TempDir Path directory) throws Exception {
        claimTimeout = Duration.ofSeconds(1);
        WorkQueue<String> queue = queue();
        queue.put("before", LONG);
        List<String> handled = collect(queue);
        awaitEmpty(queue);
        Future<String> put;
        // Its password keeps it from replacing this server's data.
        try (LocalRedis other = new LocalRedis(directory, "requirepass secret")) {
            redis.admin().replicaof("127.0.0.1", other.port);
            put = queue.putAsync("during");
            eventually(() -> assertThat(redis.admin().info("commandstats"))
                    .containsPattern("cmdstat_evalsha:.*failed_calls=\\d{2,}"));
            redis.admin().replicaofNoOne();
        }

        put.get(30, SECONDS);
        eventually(() -> assertThat(handled).contains("during"));
    }

    @Test
    void delayIsLookedAtAgainAfterTheClockJumpsPastIt() throws Exception {
        WorkQueue<String> queue = queue();
        queue.put("in half an hour", PutOptions.ofDelay(Duration.ofMinutes(30)), LONG);
        List<String> handled = collect(queue);
        eventually(() -> assertThat(redis.admin().pubsubChannels()).hasSize(1));
        assertThat(queue().poll(SHORT)).isEmpty();
        // As the server sees it once its clock is an hour on.
        redis.admin()
                .eval(
                        "redis.call('ZINCRBY', KEYS[1], -3600000, redis.call('ZRANGE', KEYS[1], 0, 0)[1])",
                        ScriptOutputType.VALUE,
                        key("delayed"));

        eventually(() -> assertThat(handled).hasSize(1));
    }

    @Test
    void orderedBackoffDoesNotOutlastItsLengthWhenTheClockGoesBack() throws Exception {
        WorkQueue<String> queue =
                queue(options -> options.partitions(1).backoff(Duration.ofSeconds(2), Duration.ofSeconds(2)));
        queue.put("retried", LONG);
        take(queue).retry("no", LONG);
        // As the server sees it once its clock is an hour back.
        redis.admin().hincrby(key("retry"), "at", Duration.ofHours(1).toMillis());

        assertThat(take(queue).attempt()).isEqualTo(2);
    }
}
