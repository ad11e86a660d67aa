package dev.baton.queues.contract;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.baton.queues.ConsumerInfo;
import dev.baton.queues.Delivery;
import dev.baton.queues.ItemState;
import dev.baton.queues.PolledDelivery;
import dev.baton.queues.PutOptions;
import dev.baton.queues.QueueConsumer;
import dev.baton.queues.QueueControl;
import dev.baton.queues.QueueFullException;
import dev.baton.queues.QueueSettings;
import dev.baton.queues.QueuedItem;
import dev.baton.queues.WorkQueue;
import dev.baton.session.ClosedException;
import dev.baton.session.IncompatibleException;
import dev.baton.session.InvalidInputException;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What an operator does to a running queue. */
public abstract class ControlContract extends QueueFixture {
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void pauseHoldsEveryConsumerUntilTheResume(boolean ordered) throws Exception {
        WorkQueue<String> queue = queue(options -> ordered ? options.partitions(3) : options);
        queue.put("before", LONG);
        List<String> handled = collect(queue());
        awaitEmpty(queue);
        queue.control().pause(LONG);
        queue.control().pause(LONG);
        queue.putAll(numbers(20), LONG);

        WorkQueue<String> late = queue();
        assertThat(late.poll(SHORT)).isEmpty();
        assertThat(late.tryPoll(LONG)).isEmpty();
        assertThat(late.control().isPaused(LONG)).isTrue();
        assertThat(meters.get("baton.queue.paused").gauges()).anyMatch(gauge -> gauge.value() == 1);
        assertCounts(queue, 20, 0, 0, 0);
        late.close();

        queue.control().resume(LONG);
        queue.control().resume(LONG);
        awaitEmpty(queue);
        assertThat(handled).hasSize(21).doesNotHaveDuplicates();
        assertThat(queue.stats(LONG).isPaused()).isFalse();
    }

    @Test
    void busyConsumerClaimsNothingAfterAPauseAndItsOutcomesAreStored() throws Exception {
        WorkQueue<String> queue = queue();
        queue.putAll(numbers(100), LONG);
        List<String> handled = new CopyOnWriteArrayList<>();
        queue().consume(1, delivery -> {
            handled.add(delivery.item());
            if (delivery.item().equals("0")) {
                queue.control().pause(LONG);
            }
        });

        assertCounts(queue, 99, 0, 0, 0);
        assertThat(queue.poll(SHORT)).isEmpty();
        assertThat(handled).containsExactly("0");
    }

    @Test
    void peekShowsEachStateAndUsesNoAttempt() throws Exception {
        Instant before = Instant.now().minusSeconds(1);
        WorkQueue<String> queue = queue(options -> options.backoff(Duration.ofHours(2), Duration.ofHours(2)));
        List<String> ids = queue.putAll(List.of("failed", "held", "next", "last"), LONG);
        queue.put("tomorrow", TOMORROW, LONG);
        take(queue).retry("mailbox full", LONG);
        PolledDelivery<String> held = take(queue);
        WorkQueue<String> operator = queue();

        assertThat(peek(operator, ItemState.READY))
                .extracting(QueuedItem::id, QueueFixture::text, QueuedItem::state, QueuedItem::holder)
                .containsExactly(
                        tuple(ids.get(2), "next", ItemState.READY, Optional.empty()),
                        tuple(ids.get(3), "last", ItemState.READY, Optional.empty()));
        assertThat(operator.control().peek(ItemState.READY, 1, LONG))
                .map(QueueFixture::text)
                .containsExactly("next");
        List<QueuedItem> delayed = peek(operator, ItemState.DELAYED);
        assertThat(delayed)
                .extracting(QueueFixture::text, QueuedItem::attempts, QueuedItem::lastError)
                .containsExactly(
                        tuple("failed", 1, Optional.of("mailbox full")), tuple("tomorrow", 0, Optional.empty()));
        assertThat(delayed.get(1).dueAt()).contains(delayed.get(1).enqueuedAt().plus(Duration.ofDays(1)));
        assertThat(peek(operator, ItemState.IN_FLIGHT)).singleElement().satisfies(item -> {
            assertThat(item.id()).isEqualTo(held.id());
            assertThat(item.heldSince().orElseThrow()).isBetween(before, Instant.now());
            ConsumerInfo holder = item.holder().orElseThrow();
            assertThat(holder.clientName().orElseThrow())
                    .contains(Long.toString(ProcessHandle.current().pid()));
            assertThat(holder.joinedAt().orElseThrow()).isBetween(before, Instant.now());
            assertThat(operator.control().consumers(LONG)).containsExactly(holder);
        });
        assertThat(take(operator)).extracting(Delivery::item, Delivery::attempt).containsExactly("next", 1);
    }

    @Test
    void consumersAreListedOnceEachWhileTheyRun() throws Exception {
        WorkQueue<String> queue = queue(options -> options.partitions(4));
        QueueConsumer first = queue.consume(1, delivery -> {});
        queue.consume(2, delivery -> {});
        eventually(() -> assertThat(queue.control().consumers(LONG)).hasSize(2));

        assertThat(first.isRunning()).isTrue();
        first.close();
        assertThat(first.isRunning()).isFalse();
        assertThat(first.failure()).isEmpty();
        eventually(() -> assertThat(queue.control().consumers(LONG)).hasSize(1));
    }

    @Test
    void itemThatHoldsUpItsPartitionCanBeSeenAndRemoved() throws Exception {
        WorkQueue<String> queue =
                queue(options -> options.partitions(1).backoff(Duration.ofHours(2), Duration.ofHours(2)));
        List<String> ids = queue.putAll(List.of("stuck", "behind"), LONG);
        take(queue).retry("mailbox full", LONG);

        assertThat(peek(queue, ItemState.DELAYED))
                .extracting(QueuedItem::id, QueuedItem::attempts, QueuedItem::lastError)
                .containsExactly(tuple(ids.get(0), 1, Optional.of("mailbox full")));
        assertThat(peek(queue, ItemState.READY))
                .extracting(QueueFixture::text, QueuedItem::attempts)
                .containsExactly(tuple("behind", 0));
        assertThat(queue.control().remove(ids.get(0), LONG)).isTrue();
        assertThat(take(queue)).extracting(Delivery::item, Delivery::attempt).containsExactly("behind", 1);
    }

    @Test
    void peekAtLargeItemsStopsAtItsBound() throws Exception {
        WorkQueue<String> queue = queue();
        queue.putAll(Collections.nCopies(45, "x".repeat(WorkQueue.MAX_ITEM_BYTES)), LONG);

        assertThat(peek(queue, ItemState.READY).size()).isBetween(30, 40);
        assertThatThrownBy(() -> queue.control().peek(ItemState.READY, 10_001, LONG))
                .isInstanceOf(InvalidInputException.class);
    }

    @Test
    void removeTakesOutOneItemThatIsNotInFlightAndFreesItsPlace() throws Exception {
        WorkQueue<String> queue =
                queue(options -> options.capacity(2_003).backoff(Duration.ofHours(1), Duration.ofHours(1)));
        List<String> ids = queue.putAll(numbers(2_002), LONG);
        String delayed = queue.put("delayed", TOMORROW, LONG);
        take(queue).retry("no", LONG);
        PolledDelivery<String> held = take(queue);
        QueueControl control = queue().control();

        for (String id : List.of(ids.get(0), ids.get(2), ids.get(1_900), delayed)) {
            assertThat(control.remove(id, LONG)).isTrue();
            assertThat(control.remove(id, LONG)).isFalse();
        }
        assertThat(control.remove(held.id(), LONG)).isFalse();
        assertThat(control.remove("no id", LONG)).isFalse();
        assertCounts(queue, 1_998, 1, 0, 0);
        queue.putAll(List.of("a", "b", "c", "d"), LONG);
        held.ack(LONG);
        assertThat(drain(queue)).hasSize(2_002).doesNotContain("0", "1", "2", "1900");
    }

    @ParameterizedTest
    @ValueSource(strings = {"plain", "ordered", "priorities"})
    void purgeLeavesWhatIsInFlightOrDead(String kind) throws Exception {
        WorkQueue<String> queue = queue(options -> switch (kind) {
            case "ordered" -> options.partitions(3);
            case "priorities" -> options.priorities(3);
            default -> options;
        });
        queue.putAll(List.of("dead", "held"), LONG);
        take(queue).deadLetter("no", LONG);
        PolledDelivery<String> held = take(queue);
        queue.putAll(numbers(6_000), LONG);
        queue.putAll(numbers(100), PutOptions.NONE.withPriority(kind.equals("priorities") ? 2 : 0), LONG);
        queue.putAll(numbers(1_200), TOMORROW, LONG);

        assertThat(queue().control().purge(LONG)).isEqualTo(7_300);
        assertCounts(queue, 0, 1, 0, 1);
        assertThat(queue.control().purge(LONG)).isZero();
        held.ack(LONG);
        queue.put("after", LONG);
        assertThat(drain(queue)).containsExactly("after");
    }

    @Test
    void purgeFreesTheCapacity() throws Exception {
        WorkQueue<String> queue = queue(options -> options.capacity(3));
        queue.putAll(numbers(2), LONG);
        queue.put("delayed", TOMORROW, LONG);
        assertThat(queue.control().purge(LONG)).isEqualTo(3);

        queue.putAll(List.of("a", "b", "c"), LONG);
        eventually(() -> assertThatThrownBy(() -> queue.put("late", SHORT)).isInstanceOf(QueueFullException.class));
    }

    @Test
    void everyItemIsEitherPurgedOrHandled() throws Exception {
        WorkQueue<String> queue = queue();
        queue.putAll(numbers(8_000), LONG);
        List<String> handled = collect(queue());
        eventually(() -> assertThat(handled.size()).isPositive());
        long purged = queue.control().purge(LONG);

        awaitEmpty(queue);
        assertThat(handled.size() + purged).isEqualTo(8_000);
    }

    @Test
    void deleteStopsConsumersAndReadingDoesNotBringTheQueueBack() throws Exception {
        WorkQueue<String> queue = queue(options -> options.partitions(4).deduplicationWindow(Duration.ofHours(1)));
        queue.put("dead", PutOptions.NONE.withDeduplicationId("a"), LONG);
        take(queue).deadLetter("no", LONG);
        queue.put("delayed", TOMORROW, LONG);
        queue.close();
        WorkQueue<String> reader = queue();
        QueueConsumer consumer = reader.consume(1, delivery -> {});
        eventually(() -> assertThat(reader.control().consumers(LONG)).hasSize(1));
        QueueControl control = queue().control();
        control.pause(LONG);
        control.delete(LONG);

        assertThatThrownBy(() -> consumer.whenStopped().toCompletableFuture().get(30, SECONDS))
                .hasCauseInstanceOf(IncompatibleException.class);
        assertThat(consumer.isRunning()).isFalse();
        assertThat(consumer.failure().orElseThrow()).hasMessageContaining("deleted");
        assertThatThrownBy(() -> reader.stats(LONG)).isInstanceOf(IncompatibleException.class);
        control.delete(LONG);
        queue().control().delete(LONG);
        assertThatThrownBy(() -> queue(WorkQueue.Builder::mustExist).settings(LONG))
                .isInstanceOf(InvalidInputException.class);

        WorkQueue<String> again = queue(options -> options.partitions(4).deduplicationWindow(Duration.ofHours(2)));
        assertCounts(again, 0, 0, 0, 0);
        again.put("fresh", PutOptions.NONE.withDeduplicationId("a"), LONG);
        assertThat(drain(again)).containsExactly("fresh");
    }

    @Test
    void putMakesADeletedQueueAgainWithTheSettingsThatItKnew() throws Exception {
        queue(options -> options.partitions(4).maxAttempts(2)).settings(LONG);
        WorkQueue<String> producer = queue();
        producer.put("before", LONG);
        queue().control().delete(LONG);
        producer.put("after", PutOptions.ofKey("k"), LONG);

        WorkQueue<String> queue = queue(WorkQueue.Builder::mustExist);
        assertThat(queue.settings(LONG))
                .extracting(QueueSettings::partitions, QueueSettings::maxAttempts)
                .containsExactly(OptionalInt.of(4), 2);
        assertThat(drain(queue)).containsExactly("after");
    }

    @Test
    void lookingAtAQueueThatIsNotThereCreatesNothing() throws Exception {
        WorkQueue<String> queue = queue();
        assertCounts(queue, 0, 0, 0, 0);
        assertThat(peek(queue, ItemState.READY)).isEmpty();
        assertThat(queue.control().consumers(LONG)).isEmpty();

        queue(options -> options.partitions(2)).put("first", LONG);
        assertCounts(queue, 1, 0, 0, 0);
    }

    @Test
    void closedInstanceRefusesControl() {
        WorkQueue<String> queue = queue();
        QueueControl control = queue.control();
        queue.close();

        assertThatThrownBy(() -> control.pause(LONG)).isInstanceOf(ClosedException.class);
        assertThatThrownBy(() -> queue.cancel("", LONG)).isInstanceOf(ClosedException.class);
    }
}
