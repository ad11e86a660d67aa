package dev.baton.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.queues.ConsumerInfo;
import dev.baton.queues.Delivery;
import dev.baton.queues.PolledDelivery;
import dev.baton.queues.PutOptions;
import dev.baton.queues.SettingsUpdate;
import dev.baton.queues.WorkQueue;
import dev.baton.queues.contract.QueueFixture;
import dev.baton.session.IncompatibleException;
import dev.baton.testkit.ChildJvm;
import java.io.File;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Each claim that docs/redis.md makes about clients of Baton 0.1, with its jars. */
class ReleasedClientTest extends OnOwnServer {
    private ChildJvm old;

    private void startOld() throws Exception {
        String released = Stream.of("session", "queues", "redis")
                .map(library ->
                        Path.of("../../released/baton-" + library + ".jar").toAbsolutePath() + File.pathSeparator)
                .collect(Collectors.joining());
        old = ChildJvm.start(
                List.of("-XX:TieredStopAtLevel=1", "-cp", released + System.getProperty("java.class.path")),
                ReleasedWorker.class,
                redis.uri());
        assertThat(old.awaitLine("from ", LONG)).endsWith("released/baton-redis.jar");
    }

    private String askOld(String line) throws Exception {
        old.writeLine(line);
        return old.awaitLine("done ", LONG).substring("done ".length());
    }

    @AfterEach
    void stopOld() {
        Optional.ofNullable(old).ifPresent(ChildJvm::close);
    }

    @Test
    void bothWorkAQueueThatUsesNoNewOptionUntilAnItemHasHeaders() throws Exception {
        WorkQueue<String> queue = queue(QueueFixture::quickRetries);
        queue.putAll(List.of("dead", "retried", "postponed"), LONG);
        List<PolledDelivery<String>> taken = List.of(take(queue), take(queue), take(queue));
        taken.get(0).deadLetter("no", LONG);
        taken.get(1).retry("with an error", LONG);
        taken.get(2).retryLater(Duration.ZERO, LONG);
        assertThat(queue.cancel(queue.put("cancelled", TOMORROW, LONG), LONG)).isTrue();
        queue.control().updateSettings(SettingsUpdate.NONE.withMaxAttempts(7), LONG);
        queue.close();
        startOld();
        assertThat(askOld("letters")).isEqualTo("1");

        WorkQueue<String> current = queue();
        String delayed = askOld("delayed");
        assertThat(current.cancel(delayed, LONG)).isFalse();
        assertThat(current.control().remove(delayed, LONG)).isTrue();
        old.writeLine("consume");
        assertThat(List.of(old.awaitLine("handled", LONG), old.awaitLine("handled", LONG)))
                .containsExactlyInAnyOrder("handled retried#2", "handled postponed#1");
        current.put("with a header", PutOptions.NONE.withHeader("a", "b"), LONG);
        assertThat(old.awaitLine("stopped", LONG)).contains("IncompatibleException", "upgrade Baton");

        askOld("from the old one");
        PolledDelivery<String> untouched = take(current);
        assertThat(untouched).extracting(Delivery::item, Delivery::attempt).containsExactly("with a header", 1);
        assertThat(take(current).item()).isEqualTo("from the old one");
        untouched.deadLetter("no", LONG);
        assertThat(askOld("letters")).contains("IncompatibleException");
    }

    @Test
    void oldConsumerBarsAPauseAndNewSettingsAndIgnoresThoseMadeBeforeIt() throws Exception {
        WorkQueue<String> queue = queue(options -> options.capacity(2));
        queue.control().pause(LONG);
        queue.put("despite the pause", LONG);
        startOld();
        old.writeLine("consume");
        assertThat(old.awaitLine("handled", LONG)).contains("despite the pause");
        queue.control().resume(LONG);

        ConsumerInfo consumer = queue.control().consumers(LONG).get(0);
        assertThat(consumer.clientName()).isEmpty();
        SettingsUpdate update = SettingsUpdate.NONE.withCapacity(1);
        assertThatThrownBy(() -> queue.control().pause(LONG))
                .isInstanceOf(IncompatibleException.class)
                .hasMessageContaining(consumer.id());
        assertThatThrownBy(() -> queue.control().updateSettings(update, LONG))
                .isInstanceOf(IncompatibleException.class);
        assertThat(queue.control().isPaused(LONG)).isFalse();
        assertThat(queue.settings(LONG).capacity()).hasValue(2);

        old.writeLine("close");
        old.awaitLine("stopped", LONG);
        queue.control().updateSettings(update, LONG);
        askOld("fills the new capacity");
        askOld("fills the old one");
        assertCounts(queue, 2, 0, 0, 0);
    }

    @Test
    void oldConsumerMakesADeletedQueueAgainEmpty() throws Exception {
        WorkQueue<String> queue = queue();
        queue.put("first", LONG);
        queue.put("deleted", TOMORROW, LONG);
        startOld();
        old.writeLine("consume");
        old.awaitLine("handled", LONG);
        queue.control().delete(LONG);

        eventually(() -> assertThat(redis.admin().exists(STREAM)).isOne());
        assertCounts(queue(WorkQueue.Builder::mustExist), 0, 0, 0, 0);
    }

    @Test
    void queueWithPrioritiesOrDeduplicationRefusesIt() throws Exception {
        startOld();
        queue(options -> options.priorities(2)).settings(LONG);
        assertThat(askOld("x")).contains("IncompatibleException", "priorities");
        queue().control().delete(LONG);
        queue(options -> options.deduplicationWindow(Duration.ofHours(1))).settings(LONG);
        assertThat(askOld("x")).contains("IncompatibleException", "deduplicationWindow");
    }
}
