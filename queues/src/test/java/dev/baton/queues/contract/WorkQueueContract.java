package dev.baton.queues.contract;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.queues.Codec;
import dev.baton.queues.DeadLetter;
import dev.baton.queues.Delivery;
import dev.baton.queues.IncompletePutException;
import dev.baton.queues.PolledDelivery;
import dev.baton.queues.PutOptions;
import dev.baton.queues.QueueConsumer;
import dev.baton.queues.QueueFullException;
import dev.baton.queues.QueueStats;
import dev.baton.queues.WorkQueue;
import dev.baton.session.ClosedException;
import dev.baton.session.GrantLostException;
import dev.baton.session.IncompatibleException;
import dev.baton.session.InvalidInputException;
import dev.baton.session.LimitExceededException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** What every engine of {@link WorkQueue} promises. An engine's test extends this and supplies the clients. */
public abstract class WorkQueueContract extends QueueFixture {
    @Test
    void deliversOneProducersItemsInOrder() throws Exception {
        WorkQueue<String> queue = queue();
        List<String> items = numbers(3_000);
        items.subList(0, 1_500).forEach(queue::putAsync);
        queue.putAll(items.subList(1_500, 3_000), LONG);
        assertThat(queue.stats(LONG).ready()).isEqualTo(3_000);

        assertThat(drain(queue())).isEqualTo(items);
    }

    @Test
    void deliveryDescribesItsItem() throws Exception {
        WorkQueue<String> queue = queue(options -> options.partitions(2));
        Instant before = Instant.now().minusMillis(1);
        String id = queue.put("grüß 🚀", PutOptions.ofKey("ключ"), LONG);

        PolledDelivery<String> delivery = take(queue);
        assertThat(delivery.item()).isEqualTo("grüß 🚀");
        assertThat(delivery.id()).isEqualTo(id);
        assertThat(delivery.key()).contains("ключ");
        assertThat(delivery.attempt()).isOne();
        assertThat(delivery.enqueuedAt()).isBetween(before, Instant.now());
        assertThat(delivery.isValid()).isTrue();
        delivery.ack(LONG);
        assertThatThrownBy(() -> delivery.ack(LONG)).isInstanceOf(GrantLostException.class);
        assertThat(queue.poll(SHORT)).isEmpty();
    }

    @Test
    void putIsStoredOnceAcrossALostReply() throws Exception {
        QueueClient client = client();
        WorkQueue<String> producer = queue(client, options -> options);
        List<String> handled = collect(queue());
        producer.put("before", LONG);
        Future<?> lost = client.loseNextPutReply();
        producer.put("once", LONG);
        producer.put("after", LONG);

        lost.get(30, SECONDS);
        awaitEmpty(producer);
        assertThat(handled).containsExactly("before", "once", "after");
    }

    @Test
    void delayedItemWaitsItsTime() throws Exception {
        WorkQueue<String> queue = queue();
        queue.put("tomorrow", PutOptions.ofDelay(Duration.ofDays(1)), LONG);
        queue.put("soon", PutOptions.ofDelay(Duration.ofMillis(400)), LONG);

        PolledDelivery<String> soon = take(queue);
        assertThat(soon.item()).isEqualTo("soon");
        assertThat(Instant.now()).isAfterOrEqualTo(soon.enqueuedAt().plusMillis(400));
        assertThat(queue.poll(SHORT)).isEmpty();
        assertThat(queue.stats(LONG).delayed()).isOne();
    }

    @Test
    void racingProducersStayWithinTheCapacity() throws Exception {
        WorkQueue<String> queue = queue(options -> options.capacity(10));
        List<CompletableFuture<String>> puts = new ArrayList<>();
        for (WorkQueue<String> producer :
                List.of(queue, queue(options -> options.capacity(10)), queue(options -> options.capacity(10)))) {
            numbers(10).forEach(item -> puts.add(producer.putAsync(item)));
        }
        eventually(() -> assertThat(puts).filteredOn(CompletableFuture::isDone).hasSize(10));
        eventually(() -> assertThatThrownBy(() -> queue.put("late", SHORT)).isInstanceOf(QueueFullException.class));
        assertThat(queue.stats(LONG).ready()).isEqualTo(10);

        List<String> handled = collect(queue);
        CompletableFuture.allOf(puts.toArray(CompletableFuture<?>[]::new)).get(30, SECONDS);
        awaitEmpty(queue);
        assertThat(handled).hasSize(30).doesNotContain("late");
    }

    @Test
    void putAllSaysHowFarItGot() throws Exception {
        WorkQueue<String> queue = queue(options -> options.capacity(3));
        queue.put("first", LONG);

        assertThatThrownBy(() -> queue.putAll(numbers(5), Duration.ofSeconds(2)))
                .hasCauseInstanceOf(QueueFullException.class)
                .isInstanceOfSatisfying(
                        IncompletePutException.class,
                        e -> assertThat(e.stored()).isEqualTo(2));
        assertThat(drain(queue)).containsExactly("first", "0", "1");
    }

    @Test
    void waitingPutsAreBoundedAndCanBeWithdrawn() throws Exception {
        WorkQueue<String> queue = queue(options -> options.capacity(1));
        queue.put("fills it", LONG);
        String large = "x".repeat(WorkQueue.MAX_ITEM_BYTES);
        List<CompletableFuture<String>> puts =
                numbers(80).stream().map(n -> queue.putAsync(large)).toList();

        assertThatThrownBy(puts.get(79)::join).hasCauseInstanceOf(LimitExceededException.class);
        puts.forEach(put -> put.cancel(false));
        CompletableFuture<String> next = queue.putAsync("next");
        List<String> handled = collect(queue);
        next.get(30, SECONDS);
        awaitEmpty(queue);
        assertThat(handled).containsExactly("fills it", "next");
    }

    @Test
    void largestItemPassesAndALargerOneIsRefused() throws Exception {
        WorkQueue<String> queue = queue();
        String largest = "x".repeat(WorkQueue.MAX_ITEM_BYTES);
        assertThatThrownBy(() -> queue.putAll(List.of("fine", largest + "x"), LONG))
                .isInstanceOf(LimitExceededException.class);
        assertThatThrownBy(() -> queue.put("\ud800", LONG)).isInstanceOf(InvalidInputException.class);

        List<String> items = List.of("", largest, "small", largest, largest);
        queue.putAll(items, LONG);
        assertThat(drain(queue).equals(items)).isTrue();
    }

    @Test
    void stagesRunUpToTheConcurrency() throws Exception {
        WorkQueue<String> queue = queue();
        queue.putAll(numbers(5), LONG);
        BlockingQueue<CompletableFuture<Void>> stages = new LinkedBlockingQueue<>();
        queue.consumeAsync(3, delivery -> {
            CompletableFuture<Void> stage = new CompletableFuture<>();
            stages.add(stage);
            return stage;
        });

        eventually(() -> assertThat(stages).hasSize(3));
        assertThat(queue.stats(LONG))
                .extracting(QueueStats::inFlight, QueueStats::ready)
                .containsExactly(3L, 2L);
        for (int i = 0; i < 5; i++) {
            stages.poll(30, SECONDS).complete(null);
        }
        awaitEmpty(queue);
    }

    @Test
    void idleWorkersShareSlowJobs() throws Exception {
        // No job can finish unless all five workers have one.
        CyclicBarrier allBusy = new CyclicBarrier(5);
        AtomicInteger finished = new AtomicInteger();
        for (int i = 0; i < 5; i++) {
            queue().consume(1, delivery -> {
                if (!delivery.item().equals("quick")) {
                    allBusy.await(30, SECONDS);
                    finished.incrementAndGet();
                }
            });
        }
        WorkQueue<String> queue = queue();
        queue.putAll(numbers(200).stream().map(n -> "quick").toList(), LONG);
        awaitEmpty(queue);

        queue.putAll(numbers(10), LONG);
        eventually(() -> assertThat(finished).hasValue(10));
    }

    @Test
    void closingFinishesRunningItemsAndGivesBackTheRest() throws Exception {
        WorkQueue<String> queue = queue();
        queue.putAll(numbers(100), LONG);
        CountDownLatch running = new CountDownLatch(1);
        CountDownLatch finish = new CountDownLatch(1);
        QueueConsumer consumer = queue.consume(1, delivery -> {
            if (delivery.item().equals("50")) {
                running.countDown();
                finish.await();
            }
        });
        running.await();
        consumer.stop();
        assertThat(consumer.whenStopped().toCompletableFuture()).isNotDone();
        finish.countDown();
        consumer.close();

        List<String> rest = new CopyOnWriteArrayList<>();
        queue.consume(1, delivery -> rest.add(delivery.item() + "#" + delivery.attempt()));
        awaitEmpty(queue);
        assertThat(rest)
                .isEqualTo(
                        numbers(100).stream().skip(51).map(item -> item + "#1").toList());
    }

    @Test
    void closedQueueRefusesWorkAndLetsGoOfPolledItems() throws Exception {
        WorkQueue<String> queue = queue(QueueFixture::quickRetries);
        queue.put("kept", LONG);
        take(queue);
        queue.close();

        assertThatThrownBy(() -> queue.put("late", LONG)).isInstanceOf(ClosedException.class);
        assertThatThrownBy(() -> queue.poll(LONG)).isInstanceOf(ClosedException.class);
        assertThat(take(queue()).attempt()).isEqualTo(2);
    }

    @Test
    void deadConsumersItemIsRedeliveredOnAQuietQueueAndItsAckIsRefused() throws Exception {
        QueueClient doomed = client();
        WorkQueue<String> first = queue(doomed, options -> options);
        first.put("only", LONG);
        PolledDelivery<String> stale = take(first);
        doomed.crash();

        WorkQueue<String> second = queue();
        PolledDelivery<String> fresh = take(second);
        assertThat(fresh.id()).isEqualTo(stale.id());
        assertThat(fresh.attempt()).isEqualTo(2);
        doomed.recover();
        eventually(() -> assertThat(stale.isValid()).isFalse());
        assertThatThrownBy(() -> stale.ack(LONG)).isInstanceOf(GrantLostException.class);
        assertThat(second.stats(LONG).inFlight()).isOne();
        fresh.ack(LONG);

        second.put("next", LONG);
        second.close();
        assertThat(take(first).item()).isEqualTo("next");
    }

    @Test
    void failingItemIsRetriedThenDeadLetteredAndCanBeRequeuedOrPurged() throws Exception {
        WorkQueue<String> queue =
                queue(options -> quickRetries(options).maxAttempts(3).capacity(3));
        List<String> ids = queue.putAll(List.of("a", "b", "c"), LONG);
        List<Delivery<String>> seen = new CopyOnWriteArrayList<>();
        try (QueueConsumer consumer = queue.consume(2, delivery -> {
            seen.add(delivery);
            throw new AssertionError("failure " + delivery.attempt());
        })) {
            awaitEmpty(queue);
        }
        assertThat(seen)
                .filteredOn(each -> each.id().equals(ids.get(0)))
                .map(Delivery::attempt)
                .containsExactly(1, 2, 3);
        assertThat(queue.deadLetters().list(10, LONG))
                .allSatisfy(letter -> assertThat(letter.lastError()).contains("failure 3"))
                .allSatisfy(letter -> assertThat(letter.attempts()).isEqualTo(3))
                .map(DeadLetter::id)
                .containsExactlyInAnyOrderElementsOf(ids);
        assertThat(queue.deadLetters().list(2, LONG)).hasSize(2);

        assertThat(queue.deadLetters().purge(ids.get(0), LONG)).isTrue();
        assertThat(queue.deadLetters().requeue(ids.get(0), LONG)).isFalse();
        assertThat(queue.deadLetters().requeue(ids.get(1), LONG)).isTrue();
        assertThat(take(queue)).extracting(Delivery::id, Delivery::attempt).containsExactly(ids.get(1), 1);
        assertThat(queue.deadLetters().requeueAll(LONG)).isOne();
        assertThat(take(queue).item()).isEqualTo("c");
        assertThat(queue.stats(LONG).dead()).isZero();
    }

    @Test
    void retryWaitsOutTheBackoff() throws Exception {
        WorkQueue<String> queue = queue(options -> options.backoff(Duration.ofHours(1), Duration.ofHours(1)));
        queue.put("later", LONG);
        take(queue).retry("not now", LONG);

        assertThat(queue.poll(SHORT)).isEmpty();
        assertThat(queue.stats(LONG))
                .extracting(QueueStats::delayed, QueueStats::inFlight)
                .containsExactly(1L, 0L);
    }

    @Test
    void undecodableItemIsDeadLetteredWithItsBytes() throws Exception {
        byte[] notText = {(byte) 0xff, 0, (byte) 0xc3};
        try (WorkQueue<byte[]> raw = client().builder(Codec.bytes()).build()) {
            raw.putAll(List.of(notText, new byte[] {'o', 'k'}), LONG);
        }
        WorkQueue<String> queue = queue();

        assertThat(drain(queue)).containsExactly("ok");
        DeadLetter letter = queue.deadLetters().list(10, LONG).get(0);
        assertThat(letter.bytes()).isEqualTo(notText);
        assertThat(letter.lastError()).contains("decode");
        assertThat(queue.deadLetters().purgeAll(LONG)).isOne();
    }

    @Test
    void handlingLimitTakesAnItemBackFromAStuckHandler() throws Exception {
        WorkQueue<String> queue = queue(options -> quickRetries(options).handlingLimit(Duration.ofMillis(300)));
        queue.put("stuck", LONG);
        List<Delivery<String>> seen = new CopyOnWriteArrayList<>();
        queue.consume(1, delivery -> {
            seen.add(delivery);
            new CountDownLatch(delivery.attempt() == 1 ? 1 : 0).await();
        });

        awaitEmpty(queue);
        assertThat(seen).map(Delivery::attempt).startsWith(1, 2);
        assertThat(seen.get(0).isValid()).isFalse();
    }

    @Test
    void eachKeyKeepsItsOrderAcrossConsumersAndRetries() throws Exception {
        WorkQueue<String> queue = queue(options -> quickRetries(options).partitions(4));
        Map<String, List<String>> handled = new ConcurrentHashMap<>();
        Set<String> running = ConcurrentHashMap.newKeySet();
        List<String> overlaps = new CopyOnWriteArrayList<>();
        for (String key : numbers(8)) {
            queue.putAll(numbers(40), PutOptions.ofKey(key), LONG);
        }
        for (int i = 0; i < 3; i++) {
            queue().consume(2, delivery -> {
                String key = delivery.key().orElseThrow();
                if (delivery.item().endsWith("7") && delivery.attempt() == 1) {
                    throw new IllegalStateException("once");
                }
                if (!running.add(key)) {
                    overlaps.add(key);
                }
                handled.computeIfAbsent(key, k -> new CopyOnWriteArrayList<>()).add(delivery.item());
                running.remove(key);
            });
        }

        awaitEmpty(queue);
        assertThat(overlaps).isEmpty();
        assertThat(handled)
                .hasSize(8)
                .allSatisfy((key, items) -> assertThat(items).isEqualTo(numbers(40)));
    }

    @Test
    void partitionsRunInParallelAndEachOneItemAtATime() throws Exception {
        QueueClient doomed = client();
        WorkQueue<String> first = queue(doomed, options -> options.partitions(2));
        first.putAll(List.of("b1", "b2"), PutOptions.ofKey("b"), LONG);
        assertThat(take(first).item()).isEqualTo("b1");
        WorkQueue<String> second = queue();
        second.put("a1", PutOptions.ofKey("a"), LONG);

        assertThat(take(second).item()).isEqualTo("a1");
        assertThat(second.poll(SHORT)).isEmpty();
        doomed.crash();
        PolledDelivery<String> again = take(second);
        assertThat(again.item()).isEqualTo("b1");
        again.ack(LONG);
        assertThat(take(second)).extracting(Delivery::item, Delivery::attempt).containsExactly("b2", 1);
    }

    @Test
    void settingsAreStoredAndAMismatchIsRefused() throws Exception {
        assertThatThrownBy(() -> queue(WorkQueue.Builder::mustExist).stats(LONG))
                .isInstanceOf(InvalidInputException.class);
        queue(options -> options.partitions(4).maxAttempts(2)).settings(LONG);

        assertThat(queue(WorkQueue.Builder::mustExist).settings(LONG).partitions())
                .hasValue(4);
        WorkQueue<String> other = queue(options -> options.partitions(8));
        assertThatThrownBy(() -> other.put("x", LONG))
                .isInstanceOf(IncompatibleException.class)
                .hasMessageContaining("partitions=4");
        assertThatThrownBy(() -> other.consume(1, delivery -> {})
                        .whenStopped()
                        .toCompletableFuture()
                        .get(30, SECONDS))
                .hasCauseInstanceOf(IncompatibleException.class);
    }

    @Test
    void keyNeedsPartitions() {
        assertThatThrownBy(() -> queue().put("x", PutOptions.ofKey("k"), LONG))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContaining("partitions");
    }

    @Test
    void metersFollowTheWork() throws Exception {
        WorkQueue<String> queue = queue(options -> quickRetries(options).maxAttempts(2));
        queue.putAll(List.of("good", "bad"), LONG);
        eventually(() -> assertThat(queue.stats(LONG).oldestAge()).isPositive());
        assertThat(meters.get("baton.queue.items").tag("state", "ready").gauge().value())
                .isEqualTo(2);
        assertThat(meters.get("baton.queue.oldest.age").gauge().value()).isPositive();
        queue.consume(1, delivery -> assertThat(delivery.item()).isEqualTo("good"));

        eventually(() -> assertThat(List.of("acked", "retried", "dead", "lost"))
                .map(outcome -> meters.get("baton.queue.deliveries")
                        .tag("outcome", outcome)
                        .counter()
                        .count())
                .containsExactly(1.0, 1.0, 1.0, 0.0));
        assertThat(meters.get("baton.queue.puts").counter().count()).isEqualTo(2);
        assertThat(meters.get("baton.queue.redeliveries").counter().count()).isOne();
        assertThat(meters.get("baton.queue.handling").timer().count()).isEqualTo(3);
    }
}
