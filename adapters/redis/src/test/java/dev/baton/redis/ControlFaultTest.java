package dev.baton.redis;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.queues.Delivery;
import dev.baton.queues.PolledDelivery;
import dev.baton.queues.PutOptions;
import dev.baton.queues.PutResult;
import dev.baton.queues.QueueControl;
import dev.baton.queues.SettingsUpdate;
import dev.baton.queues.WorkQueue;
import dev.baton.redis.internal.Script;
import dev.baton.session.IncompatibleException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.regex.Pattern;
import org.assertj.core.api.ThrowingConsumer;
import org.junit.jupiter.api.Test;

/** Control calls whose replies are lost or whose callers die, and what they leave in Redis. */
class ControlFaultTest extends OnOwnServer {
    private static PutOptions id(String id) {
        return PutOptions.NONE.withDeduplicationId(id);
    }

    private static Future<String> loseReplyTo(ProxiedClient client, Script script) {
        return client.loseReply(request -> request.contains(script.digest));
    }

    @Test
    void lostRepliesKeepTheirAnswers() throws Exception {
        ProxiedClient client = proxied();
        WorkQueue<String> queue = queue(client, options -> options.deduplicationWindow(Duration.ofHours(1)));
        List<String> ids = queue.putAll(numbers(12_000), LONG);
        String delayed = queue.put("delayed", TOMORROW.withDeduplicationId("a"), LONG);

        Future<String> lost = client.loseNextPutReply();
        assertThat(queue.putIfAbsent("repeat", id("a"), LONG)).isEqualTo(new PutResult(delayed, true));
        lost.get(30, SECONDS);
        lost = loseReplyTo(client, Script.REMOVE);
        assertThat(queue.cancel(delayed, LONG)).isTrue();
        lost.get(30, SECONDS);
        lost = loseReplyTo(client, Script.REMOVE);
        assertThat(queue.control().remove(ids.get(7), LONG)).isTrue();
        lost.get(30, SECONDS);
        assertThat(queue.control().remove(ids.get(11_999), LONG)).isTrue();
        lost = loseReplyTo(client, Script.REPLACE_SETTINGS);
        assertThat(queue.control()
                        .updateSettings(SettingsUpdate.NONE.withMaxAttempts(3), LONG)
                        .maxAttempts())
                .isEqualTo(3);
        lost.get(30, SECONDS);
        lost = loseReplyTo(client, Script.PURGE);
        assertThat(queue.control().purge(LONG)).isEqualTo(11_998);
        lost.get(30, SECONDS);
    }

    /** Makes the call, and kills its client once Redis has run the script. */
    private void dieAfter(Script script, ThrowingConsumer<QueueControl> call) throws Exception {
        try (ProxiedClient doomed = proxied()) {
            WorkQueue<String> queue = queue(doomed, options -> options);
            queue.stats(LONG);
            CompletableFuture<Void> died =
                    doomed.loseReply(request -> request.contains(script.digest)).thenRun(doomed::crash);
            CompletableFuture.runAsync(() -> call.accept(queue.control()), task -> new Thread(task).start());
            died.get(30, SECONDS);
        }
    }

    @Test
    void changeOfSettingsThatWasCutShortIsFinishedByRepeatingIt() throws Exception {
        WorkQueue<String> queue =
                queue(options -> options.partitions(2).maxAttempts(1).backoff(Duration.ZERO, Duration.ZERO));
        queue.put("item", LONG);
        SettingsUpdate update = SettingsUpdate.NONE.withMaxAttempts(2);
        dieAfter(Script.REPLACE_SETTINGS, control -> control.updateSettings(update, LONG));
        queue().control().updateSettings(update, LONG);

        take(queue).retry("no", LONG);
        assertThat(take(queue).attempt()).isEqualTo(2);
    }

    @Test
    void purgeThatWasCutShortIsFinishedByRepeatingIt() throws Exception {
        WorkQueue<String> queue = queue();
        queue.putAll(numbers(12_000), LONG);
        dieAfter(Script.PURGE, control -> control.purge(LONG));

        long left = queue.stats(LONG).ready();
        assertThat(left).isStrictlyBetween(0L, 12_000L);
        assertThat(queue.control().purge(LONG)).isEqualTo(left);
    }

    @Test
    void deletionThatWasCutShortRefusesClientsUntilItIsRepeatedAndThenLeavesOnlyKeysThatExpire() throws Exception {
        WorkQueue<String> queue = queue(options -> options.partitions(4).deduplicationWindow(Duration.ofHours(1)));
        for (String n : numbers(20)) {
            queue.put(n, id(n), LONG);
        }
        take(queue).deadLetter("no", LONG);
        queue.close();
        dieAfter(Script.DELETE_PARTITION, control -> control.delete(LONG));

        assertThatThrownBy(() -> queue().put("x", LONG))
                .isInstanceOf(IncompatibleException.class)
                .hasMessageContaining("delete it again");
        queue().control().delete(LONG);
        assertThat(redis.admin().keys("*"))
                .isNotEmpty()
                .allMatch(key -> redis.admin().pttl(key) > 0);
    }

    @Test
    void producerOfADeletedQueueDoesNotPutToALevelThatItsSuccessorLacks() throws Exception {
        WorkQueue<String> old = queue(options -> options.priorities(3));
        old.put("before", LONG);
        queue().control().delete(LONG);
        queue().put("successor", LONG);

        assertThatThrownBy(() -> old.put("stranded", PutOptions.NONE.withPriority(2), LONG))
                .isInstanceOf(IncompatibleException.class);
    }

    @Test
    void lapsedDeduplicationIdsAreRemovedByProducersAndByIdleConsumers() throws Exception {
        claimTimeout = Duration.ofSeconds(1);
        WorkQueue<String> queue = queue(options -> options.deduplicationWindow(Duration.ofMillis(300)));
        numbers(500).forEach(n -> queue.putAsync(n, id(n)));
        eventually(() -> {
            queue.put("plain", LONG);
            assertThat(redis.admin().exists(key("ids"), key("id-ends"))).isZero();
        });

        queue.put("last", id("last"), LONG);
        assertThat(redis.admin().exists(key("ids"), key("id-ends"))).isEqualTo(2);
        collect(queue);
        eventually(() ->
                assertThat(redis.admin().exists(key("ids"), key("id-ends"))).isZero());
    }

    @Test
    void cancelTakesTheSameFewCommandsWhateverTheBacklog() throws Exception {
        WorkQueue<String> queue = queue();
        queue.cancel(queue.put("loads the script", TOMORROW, LONG), LONG);
        long alone = commandsToCancel(queue, queue.put("alone", TOMORROW, LONG));

        assertThat(commandsToCancel(
                        queue, queue.putAll(numbers(20_000), TOMORROW, LONG).get(10_000)))
                .isEqualTo(alone);
    }

    private long commandsToCancel(WorkQueue<String> queue, String id) throws InterruptedException {
        redis.admin().configResetstat();
        assertThat(queue.cancel(id, LONG)).isTrue();
        return Pattern.compile("cmdstat_z\\w+:calls=(\\d+)")
                .matcher(redis.admin().info("commandstats"))
                .results()
                .mapToLong(calls -> Long.parseLong(calls.group(1)))
                .sum();
    }

    @Test
    void lostReplyToAClaimAtAHighLevelCostsNoAttempt() throws Exception {
        ProxiedClient client = proxied();
        WorkQueue<String> queue = queue(client, options -> options.priorities(10));
        queue.put("low", LONG);
        queue.putAll(numbers(2), PutOptions.NONE.withPriority(9), LONG);
        take(queue).ack(LONG);

        Future<String> lost = loseReplyTo(client, Script.VISIT);
        PolledDelivery<String> delivery = take(queue);
        lost.get(30, SECONDS);
        assertThat(delivery).extracting(Delivery::item, Delivery::attempt).containsExactly("1", 1);
        delivery.ack(LONG);
        assertCounts(queue, 1, 0, 0, 0);
    }

    @Test
    void pausedConsumerIsSilentThoughADeadOnesItemWaits() throws Exception {
        try (ProxiedClient doomed = proxied()) {
            WorkQueue<String> queue = queue(doomed, options -> options);
            queue.put("orphan", LONG);
            take(queue);
            queue.control().pause(LONG);
        }
        ProxiedClient client = proxied();
        List<String> handled = collect(queue(client, options -> options));
        eventually(() -> {
            int sent = client.scriptsSent();
            Thread.sleep(SHORT.toMillis());
            assertThat(client.scriptsSent()).isPositive().isEqualTo(sent);
        });

        assertThat(handled).isEmpty();
        queue().control().resume(LONG);
        eventually(() -> assertThat(handled).containsExactly("orphan"));
    }
}
