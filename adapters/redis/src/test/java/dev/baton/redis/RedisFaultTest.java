package dev.baton.redis;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.queues.Codec;
import dev.baton.queues.DeadLetter;
import dev.baton.queues.Delivery;
import dev.baton.queues.PolledDelivery;
import dev.baton.queues.PutOptions;
import dev.baton.queues.QueueConsumer;
import dev.baton.queues.QueueFullException;
import dev.baton.queues.QueueStats;
import dev.baton.queues.WorkQueue;
import dev.baton.redis.internal.Script;
import dev.baton.session.ClosedException;
import dev.baton.session.DeadlineExceededException;
import dev.baton.session.GrantLostException;
import dev.baton.session.IncompatibleException;
import dev.baton.session.InvalidInputException;
import dev.baton.session.LimitExceededException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;

/** Puts, claims and outcomes when replies are lost, and when the server fails. */
class RedisFaultTest extends OnOwnServer {
    /** Sends a request again on a new connection, as one that was long held up in the network would arrive. */
    private void replay(String request) throws IOException {
        try (Socket socket = new Socket(InetAddress.getByAddress(new byte[] {127, 0, 0, 1}), redis.port)) {
            socket.getOutputStream().write(request.getBytes(ISO_8859_1));
            assertThat((char) socket.getInputStream().read()).isEqualTo('*');
        }
    }

    @Test
    void lostRepliesToAClaimAndAnAckCostNoAttempt() throws Exception {
        ProxiedClient client = proxied();
        WorkQueue<String> queue = queue(client, options -> options);
        queue.putAll(numbers(3), LONG);
        take(queue).ack(LONG);

        Future<String> claim = client.loseReply(request -> request.contains(Script.VISIT.digest));
        PolledDelivery<String> delivery = take(queue);
        String claimRequest = claim.get(30, SECONDS);
        assertThat(delivery).extracting(Delivery::item, Delivery::attempt).containsExactly("1", 1);
        Future<String> ack = client.loseReply(request -> request.contains(Script.VISIT.digest));
        delivery.ack(LONG);
        replay(ack.get(30, SECONDS));
        replay(claimRequest);

        assertThat(queue.stats(LONG))
                .extracting(QueueStats::ready, QueueStats::inFlight)
                .containsExactly(1L, 0L);
        assertThat(take(queue)).extracting(Delivery::item, Delivery::attempt).containsExactly("2", 1);
    }

    @Test
    void pipelinedPutsStayOnceAndInOrderAcrossLostRepliesAndForgottenScripts() throws Exception {
        ProxiedClient client = proxied();
        WorkQueue<String> queue = queue(client, options -> options);
        queue.put("first", LONG);
        Future<String> lost = client.loseNextPutReply();
        queue.put("second", LONG);
        List<String> expected = new ArrayList<>(List.of("first", "second"));
        for (int round = 0; round < 2; round++) {
            Future<String> another = client.loseNextPutReply();
            queue.putAll(numbers(5_000), LONG);
            another.get(30, SECONDS);
            expected.addAll(numbers(5_000));
            redis.admin().scriptFlush();
        }
        assertThat(drain(queue)).isEqualTo(expected);

        queue.put("last", LONG);
        replay(lost.get(30, SECONDS));
        assertThat(drain(queue)).containsExactly("last");
    }

    @Test
    void lostRepliesToARequeueAndAPurgeKeepTheirCounts() throws Exception {
        ProxiedClient client = proxied();
        WorkQueue<String> queue = queue(client, options -> options.maxAttempts(1));
        List<String> ids = queue.putAll(numbers(2), LONG);
        take(queue).retry("no", LONG);
        take(queue).retry("no", LONG);

        Future<?> requeue = client.loseNextPutReply();
        assertThat(queue.deadLetters().requeue(" " + ids.get(0).toUpperCase(Locale.ROOT), LONG))
                .isTrue();
        requeue.get(30, SECONDS);
        Future<?> purge = client.loseReply(request -> request.contains(Script.PURGE_LETTERS.digest));
        assertThat(queue.deadLetters().purgeAll(LONG)).isOne();
        purge.get(30, SECONDS);
        assertThat(drain(queue)).containsExactly("0");
    }

    @Test
    void redisRefusesTheAckOfAWorkerThatItTookForDead() throws Exception {
        WorkQueue<String> first = queue();
        first.put("only", LONG);
        PolledDelivery<String> stale = take(first);
        // As after a jump of the server's clock.
        String leases = STREAM.replace(":items", ":leases");
        String holder = redis.admin().zrange(leases, 0, 0).get(0);
        AtomicReference<PolledDelivery<String>> fresh = new AtomicReference<>();
        eventually(() -> {
            redis.admin().zadd(leases, 1, holder);
            queue().poll(Duration.ofSeconds(2)).ifPresent(fresh::set);
            assertThat(fresh).doesNotHaveNullValue();
        });

        assertThatThrownBy(() -> stale.ack(LONG)).isInstanceOf(GrantLostException.class);
        assertThat(first.stats(LONG).inFlight()).isOne();
        fresh.get().ack(LONG);
    }

    @Test
    void claimOutlivesItsTimeoutAndASilentlyDeadSocket() throws Exception {
        claimTimeout = Duration.ofSeconds(6);
        ProxiedClient client = proxied();
        WorkQueue<String> queue = queue(client, options -> options);
        queue.put("slow", LONG);
        PolledDelivery<String> delivery = take(queue);
        client.deafen();

        assertThat(queue().poll(claimTimeout.plusMillis(500))).isEmpty();
        assertThat(delivery.isValid()).isTrue();
        delivery.ack(LONG);
    }

    @Test
    void claimIsInvalidBeforeAnotherConsumerGetsTheItem() throws Exception {
        claimTimeout = Duration.ofSeconds(3);
        ProxiedClient doomed = proxied();
        WorkQueue<String> first = queue(doomed, options -> options);
        first.put("only", LONG);
        PolledDelivery<String> stale = take(first);
        doomed.crash();

        take(queue());
        assertThat(stale.isValid()).isFalse();
    }

    @Test
    void itemThatKeepsEndingItsConsumerDiesAlone() throws Exception {
        WorkQueue<String> queue = queue(options -> options.maxAttempts(2));
        queue.putAll(List.of("poison", "neighbour"), LONG);
        for (int holding : new int[] {2, 1}) {
            try (ProxiedClient doomed = proxied()) {
                List<String> started = new CopyOnWriteArrayList<>();
                queue(doomed, options -> options).consumeAsync(2, delivery -> {
                    started.add(delivery.item());
                    return new CompletableFuture<>();
                });
                eventually(() -> assertThat(started).hasSize(holding).contains("poison"));
            }
        }

        assertThat(drain(queue)).containsExactly("neighbour");
        DeadLetter letter = queue.deadLetters().list(10, LONG).get(0);
        assertThat(letter.bytes()).asString(UTF_8).isEqualTo("poison");
        assertThat(letter.attempts()).isEqualTo(2);
    }

    @Test
    void idleConsumersAreSilentAndAPutWakesOne() throws Exception {
        ProxiedClient client = proxied();
        WorkQueue<String> queue = queue(client, options -> options);
        Semaphore handled = new Semaphore(0);
        for (int i = 0; i < 50; i++) {
            queue.consume(1, delivery -> handled.release());
        }
        WorkQueue<String> producer = queue();
        eventually(() -> assertThat(redis.admin().pubsubChannels()).hasSize(1));
        eventually(() -> {
            int sent = client.scriptsSent();
            Thread.sleep(SHORT.toMillis());
            assertThat(redis.admin().zcard(STREAM.replace(":items", ":idle"))).isEqualTo(50);
            assertThat(client.scriptsSent()).isEqualTo(sent);
        });

        int before = client.scriptsSent();
        producer.put("one", LONG);
        assertThat(handled.tryAcquire(30, SECONDS)).isTrue();
        awaitEmpty(producer);
        assertThat(client.scriptsSent() - before).as("a claim and an ack").isEqualTo(2);
    }

    @Test
    void usersCodeStaysOffTheNetworkThreads() throws Exception {
        WorkQueue<String> queue = queue(options -> options.capacity(1));
        Set<String> threads = ConcurrentHashMap.newKeySet();
        queue.put("first", LONG);
        Future<?> put = queue.putAsync("second")
                .thenRun(() -> threads.add(Thread.currentThread().getName()));
        queue.consume(1, delivery -> threads.add(Thread.currentThread().getName()));
        put.get(30, SECONDS);
        awaitEmpty(queue);

        assertThat(threads).isNotEmpty().allMatch(name -> name.startsWith("baton-callback"));
    }

    @Test
    void putInAnOutageTimesOutUnsentAndWorkResumesOnAnEmptiedServer() throws Exception {
        WorkQueue<String> queue = queue();
        queue.put("before", LONG);
        List<String> handled = collect(queue);
        awaitEmpty(queue);
        redis.kill();
        assertThatThrownBy(() -> queue.stats(SHORT)).isInstanceOf(DeadlineExceededException.class);
        assertThatThrownBy(() -> queue.put("never", SHORT)).isInstanceOf(DeadlineExceededException.class);
        Future<String> patient = queue.putAsync("after");
        redis.start();

        patient.get(30, SECONDS);
        eventually(() -> assertThat(handled).containsExactly("before", "after"));
    }

    @Test
    void fullMemoryRefusesPutsAndLetsConsumersDrain() throws Exception {
        WorkQueue<String> queue = queue();
        queue.putAll(numbers(100), LONG);
        redis.admin().configSet("maxmemory", "1");

        assertThatThrownBy(() -> queue.putAll(numbers(5_000), LONG))
                .isInstanceOf(LimitExceededException.class)
                .hasMessageContaining("maxmemory");
        assertThat(drain(queue)).isEqualTo(numbers(100));
        redis.admin().configSet("maxmemory", "0");
        queue.put("again", LONG);
        assertThat(drain(queue)).containsExactly("again");
    }

    @Test
    void foreignEntryStopsTheConsumerAndIsLeftAlone() throws Exception {
        WorkQueue<String> queue = queue();
        queue.settings(LONG);
        queue.stats(LONG);
        String id = redis.admin().xadd(STREAM, "item", "from a later version");
        queue.put("ours", LONG);

        assertThatThrownBy(() -> queue.consume(1, delivery -> {})
                        .whenStopped()
                        .toCompletableFuture()
                        .get(30, SECONDS))
                .hasCauseInstanceOf(IncompatibleException.class)
                .hasMessageContaining(id);
        assertThat(queue.stats(LONG).ready()).isEqualTo(2);
        redis.admin().xdel(STREAM, id);
        assertThat(take(queue)).extracting(Delivery::item, Delivery::attempt).containsExactly("ours", 1);
    }

    @Test
    void deadLettersLapseAndADrainedQueueLeavesLittle() throws Exception {
        WorkQueue<String> queue = queue(options -> options.maxAttempts(1).deadLetterRetention(Duration.ofMillis(500)));
        queue.putAll(numbers(300), LONG);
        try (QueueConsumer consumer =
                queue.consume(4, delivery -> assertThat(delivery.item()).isNotEqualTo("7"))) {
            awaitEmpty(queue);
        }
        assertThat(meters.get("baton.queue.deliveries")
                        .tag("outcome", "dead")
                        .counter()
                        .count())
                .isOne();

        eventually(() -> assertThat(redis.admin().keys("*"))
                .map(key -> key.replaceAll(".*:|-.*", ""))
                .containsExactlyInAnyOrder("settings", "items", "receipt"));
        assertThat(redis.admin().xlen(STREAM)).isZero();
        assertThat(redis.admin().xinfoConsumers(STREAM, "baton")).hasSizeLessThanOrEqualTo(2);
        assertThat(queue.deadLetters().list(10, LONG)).isEmpty();
    }

    @Test
    void partitionsShareTheCapacity() throws Exception {
        assertThatThrownBy(() ->
                        queue(options -> options.partitions(4).capacity(3)).settings(LONG))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContaining("share");
        WorkQueue<String> queue = queue(options -> options.partitions(2).capacity(4));
        queue.putAll(numbers(2), PutOptions.ofKey("a"), LONG);

        assertThatThrownBy(() -> queue.put("third", PutOptions.ofKey("a"), SHORT))
                .isInstanceOf(QueueFullException.class);
        queue.putAll(numbers(2), PutOptions.ofKey("b"), LONG);
        assertThat(queue.stats(LONG).ready()).isEqualTo(4);
    }

    @Test
    void closingTheStoreStoresWaitingPutsAndStopsConsumers() throws Exception {
        ProxiedClient client = proxied();
        WorkQueue<String> queue = queue(client, options -> options);
        queue.settings(LONG);
        QueueConsumer consumer =
                client.store.workQueue("other", Codec.utf8()).build().consume(1, delivery -> {});
        numbers(2_000).forEach(queue::putAsync);
        client.store.close();

        consumer.whenStopped().toCompletableFuture().get(30, SECONDS);
        assertThatThrownBy(() -> queue.put("late", LONG)).isInstanceOf(ClosedException.class);
        assertThat(queue().stats(LONG).ready()).isEqualTo(2_000);
    }
}
