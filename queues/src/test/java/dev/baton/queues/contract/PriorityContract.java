package dev.baton.queues.contract;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.queues.Delivery;
import dev.baton.queues.ItemState;
import dev.baton.queues.PolledDelivery;
import dev.baton.queues.PutOptions;
import dev.baton.queues.QueueFullException;
import dev.baton.queues.WorkQueue;
import dev.baton.session.IncompatibleException;
import dev.baton.session.InvalidInputException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

/** Higher levels first, each in order, however an item comes back. */
public abstract class PriorityContract extends QueueFixture {
    private static PutOptions level(int level) {
        return PutOptions.NONE.withPriority(level);
    }

    @Test
    void levelsAreStrictAndEachIsFirstInFirstOut() throws Exception {
        WorkQueue<String> queue = queue(options -> options.priorities(10));
        List<CompletableFuture<String>> puts = new ArrayList<>();
        for (int n = 0; n < 600; n++) {
            puts.add(queue.putAsync(Integer.toString(n), level(n * 7 % 10)));
        }
        CompletableFuture.allOf(puts.toArray(CompletableFuture<?>[]::new)).get(30, SECONDS);
        List<String> expected = numbers(600).stream()
                .sorted(Comparator.comparingInt(n -> -(Integer.parseInt(n) * 7 % 10)))
                .toList();

        assertCounts(queue, 600, 0, 0, 0);
        assertThat(peek(queue, ItemState.READY)).map(QueueFixture::text).isEqualTo(expected.subList(0, 100));
        assertThat(drain(queue())).isEqualTo(expected);
    }

    @Test
    void urgentItemOvertakesTheBacklogOfABusyConsumer() throws Exception {
        WorkQueue<String> queue = queue(options -> options.priorities(3));
        queue.putAll(numbers(300), LONG);
        List<String> handled = new CopyOnWriteArrayList<>();
        queue().consume(1, delivery -> {
            handled.add(delivery.item());
            if (delivery.item().equals("0")) {
                queue.put("urgent", level(2), LONG);
            }
        });

        awaitEmpty(queue);
        assertThat(handled).hasSize(301);
        assertThat(handled.indexOf("urgent")).isLessThan(10);
    }

    @Test
    void idleConsumerIsWokenAtEveryLevel() throws Exception {
        WorkQueue<String> queue = queue(options -> options.priorities(3));
        queue.settings(LONG);
        List<String> handled = collect(queue());
        for (int level : new int[] {2, 0, 1}) {
            queue.put("level " + level, level(level), LONG);
            awaitEmpty(queue);
        }
        assertThat(handled).containsExactly("level 2", "level 0", "level 1");
    }

    @Test
    void itemKeepsItsLevelThroughADelayARetryAndARequeue() throws Exception {
        WorkQueue<String> queue =
                queue(options -> quickRetries(options).priorities(3).maxAttempts(2));
        queue.putAll(numbers(5), level(1), LONG);
        PolledDelivery<String> keepsAConsumerRunning = take(queue);
        String id = queue.put("urgent", level(2).withDelay(Duration.ofMillis(50)), LONG);
        for (int attempt = 1; attempt <= 2; attempt++) {
            assertCounts(queue, 5, 1, 0, 0);
            PolledDelivery<String> delivery = take(queue);
            assertThat(delivery)
                    .extracting(Delivery::id, Delivery::priority, Delivery::attempt)
                    .containsExactly(id, 2, attempt);
            delivery.retry("not yet", LONG);
        }

        assertThat(queue.deadLetters().list(1, LONG).get(0).priority()).isEqualTo(2);
        assertThat(queue.deadLetters().requeue(id, LONG)).isTrue();
        assertThat(take(queue)).extracting(Delivery::id, Delivery::priority).containsExactly(id, 2);
        keepsAConsumerRunning.ack(LONG);
    }

    @Test
    void itemKeepsItsLevelThroughACrash() throws Exception {
        QueueClient doomed = client();
        WorkQueue<String> first = queue(doomed, options -> options.priorities(3));
        first.put("middle", level(1), LONG);
        take(first);
        WorkQueue<String> queue = queue();
        queue.putAll(List.of("held", "low"), LONG);
        PolledDelivery<String> keepsAConsumerRunning = take(queue);
        queue.put("high", level(2), LONG);
        doomed.crash();

        assertCounts(queue, 3, 1, 0, 0);
        keepsAConsumerRunning.ack(LONG);
        for (String expected : List.of("high", "middle", "low")) {
            PolledDelivery<String> delivery = take(queue);
            assertThat(delivery.item()).isEqualTo(expected);
            delivery.ack(LONG);
        }
    }

    @Test
    void levelsShareTheCapacity() throws Exception {
        WorkQueue<String> queue = queue(options -> options.priorities(3).capacity(4));
        queue.putAll(numbers(3), level(2), LONG);
        queue.put("low", LONG);

        eventually(() ->
                assertThatThrownBy(() -> queue.put("late", level(1), SHORT)).isInstanceOf(QueueFullException.class));
        assertCounts(queue, 4, 0, 0, 0);
    }

    @Test
    void levelThatTheQueueLacksIsRefusedAndItsNeighboursAreStored() throws Exception {
        WorkQueue<String> queue = queue(options -> options.priorities(2));
        CompletableFuture<String> refused = queue.putAsync("too high", level(2));
        queue.put("fine", level(1), LONG);

        assertThatThrownBy(() -> refused.get(30, SECONDS))
                .hasCauseInstanceOf(InvalidInputException.class)
                .hasMessageContaining("priorities(3)");
        assertThat(queue().settings(LONG).priorities()).isEqualTo(2);
        assertThat(drain(queue)).containsExactly("fine");
    }

    @Test
    void prioritiesWithPartitionsAreRefusedByName() throws Exception {
        assertThatThrownBy(() -> queue(options -> options.priorities(2).partitions(4)))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContainingAll("priorities", "partitions");
        queue(options -> options.partitions(4)).settings(LONG);
        assertThatThrownBy(() -> queue(options -> options.priorities(2)).settings(LONG))
                .isInstanceOf(IncompatibleException.class)
                .hasMessageContaining("priorities=1");
    }
}
