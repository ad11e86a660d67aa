package dev.baton.queues.contract;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.queues.PutOptions;
import dev.baton.queues.PutResult;
import dev.baton.queues.QueueFullException;
import dev.baton.queues.WorkQueue;
import dev.baton.session.InvalidInputException;
import dev.baton.session.LimitExceededException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;

/** A de-duplication id is taken with its item, stays taken for the window, and is freed only with that item. */
public abstract class DeduplicationContract extends QueueFixture {
    private static final Duration BRIEF = Duration.ofSeconds(1);

    private static PutOptions id(String id) {
        return PutOptions.NONE.withDeduplicationId(id);
    }

    private static WorkQueue.Builder<String> anHour(WorkQueue.Builder<String> options) {
        return options.deduplicationWindow(Duration.ofHours(1));
    }

    private static String putOnceFree(WorkQueue<String> queue, String item, PutOptions options) {
        AtomicReference<PutResult> result = new AtomicReference<>();
        eventually(() -> {
            result.set(queue.putIfAbsent(item, options, LONG));
            assertThat(result.get().isRepeat()).isFalse();
        });
        return result.get().id();
    }

    @Test
    void repeatStoresNothingAndGetsTheFirstIdEvenOnceThatIsHandled() throws Exception {
        WorkQueue<String> queue = queue(DeduplicationContract::anHour);
        PutResult first = queue.putIfAbsent("first", id("order 17/ü"), LONG);
        assertThat(first.isRepeat()).isFalse();
        assertThat(queue.put("second", id("order 17/ü"), LONG)).isEqualTo(first.id());
        assertThat(drain(queue)).containsExactly("first");
        queue.close();

        WorkQueue<String> restarted = queue();
        assertThat(restarted.putIfAbsent("third", id("order 17/ü").withDelay(BRIEF), LONG))
                .isEqualTo(new PutResult(first.id(), true));
        assertCounts(restarted, 0, 0, 0, 0);
        assertThat(counted("baton.queue.repeats")).isEqualTo(2);
        assertThat(counted("baton.queue.puts")).isOne();
    }

    @Test
    void idsAreComparedExactly() throws Exception {
        WorkQueue<String> queue = queue(DeduplicationContract::anHour);
        List<String> ids =
                List.of("a", "A", " a", "a/b", "a%2Fb", ".", "..", "\0", "x".repeat(1_024), "x".repeat(1_023) + "y");
        for (boolean repeat : new boolean[] {false, true}) {
            for (String id : ids) {
                assertThat(queue.putIfAbsent(id, id(id), LONG).isRepeat())
                        .as(id)
                        .isEqualTo(repeat);
            }
        }
        assertThat(drain(queue)).isEqualTo(ids);
    }

    @Test
    void racingProducersStoreEachIdOnce() throws Exception {
        List<WorkQueue<String>> producers = List.of(
                queue(DeduplicationContract::anHour),
                queue(DeduplicationContract::anHour),
                queue(DeduplicationContract::anHour));
        Map<String, List<CompletableFuture<String>>> puts = new HashMap<>();
        for (String n : numbers(200)) {
            for (WorkQueue<String> producer : producers) {
                // Twice each, so that some repeats share a batch with their first.
                puts.computeIfAbsent(n, same -> new ArrayList<>())
                        .addAll(List.of(producer.putAsync(n, id(n)), producer.putAsync(n, id(n))));
            }
        }
        for (List<CompletableFuture<String>> same : puts.values()) {
            for (CompletableFuture<String> put : same) {
                assertThat(put.get(45, SECONDS)).isEqualTo(same.get(0).get());
            }
        }
        assertThat(drain(producers.get(0))).containsExactlyInAnyOrderElementsOf(numbers(200));
    }

    @Test
    void repeatsAreFoundInAnOrderedQueue() throws Exception {
        WorkQueue<String> queue = queue(options -> anHour(options).partitions(8));
        for (int round = 0; round < 2; round++) {
            for (String n : numbers(8)) {
                queue.put("keyed " + n, id("keyed " + n).withKey(n), LONG);
                queue.put("loose " + n, id("loose " + n), LONG);
            }
        }
        assertThat(drain(queue)).hasSize(16).doesNotHaveDuplicates();
    }

    @Test
    void lostReplyDoesNotMakeAPutItsOwnRepeat() throws Exception {
        QueueClient client = client();
        WorkQueue<String> queue = queue(client, DeduplicationContract::anHour);
        queue.put("before", id("before"), LONG);
        Future<?> lost = client.loseNextPutReply();
        PutResult result = queue.putIfAbsent("once", id("once"), LONG);

        lost.get(30, SECONDS);
        assertThat(result.isRepeat()).isFalse();
        assertThat(queue.put("again", id("once"), LONG)).isEqualTo(result.id());
        assertThat(drain(queue)).containsExactly("before", "once");
    }

    @Test
    void putThatWasNotStoredTakesNoId() throws Exception {
        WorkQueue<String> queue = queue(options -> anHour(options).capacity(1));
        queue.put("fills it", LONG);
        eventually(() ->
                assertThatThrownBy(() -> queue.put("refused", id("a"), SHORT)).isInstanceOf(QueueFullException.class));
        take(queue).ack(LONG);

        assertThat(queue.putIfAbsent("stored", id("a"), LONG).isRepeat()).isFalse();
    }

    @Test
    void repeatNeedsNoRoom() throws Exception {
        WorkQueue<String> queue = queue(options -> anHour(options).capacity(1));
        String first = queue.put("fills it", id("a"), LONG);

        assertThat(queue.putIfAbsent("again", id("a"), LONG)).isEqualTo(new PutResult(first, true));
    }

    @Test
    void idIsFreeAfterTheWindowAndNoSoonerThoughItsItemDied() throws Exception {
        WorkQueue<String> queue = queue(options -> options.deduplicationWindow(BRIEF));
        queue.settings(LONG);
        Instant before = Instant.now();
        String first = queue.put("first", id("a"), LONG);
        take(queue).deadLetter("no", LONG);

        assertThat(putOnceFree(queue, "second", id("a"))).isNotEqualTo(first);
        assertThat(Instant.now()).isAfterOrEqualTo(before.plus(BRIEF).minusMillis(2));
        assertThat(drain(queue)).containsExactly("second");
    }

    @Test
    void deadLetterKeepsItsIdAndIsRequeuedInsideTheWindow() throws Exception {
        WorkQueue<String> queue = queue(DeduplicationContract::anHour);
        String first = queue.put("first", id("a"), LONG);
        take(queue).deadLetter("no", LONG);
        assertThat(queue.put("second", id("a"), LONG)).isEqualTo(first);

        assertThat(queue.deadLetters().requeue(first, LONG)).isTrue();
        assertThat(queue.put("third", id("a"), LONG)).isEqualTo(first);
        assertThat(drain(queue)).containsExactly("first");
    }

    @Test
    void cancellingRemovingAndPurgingFreeTheId() throws Exception {
        WorkQueue<String> queue = queue(DeduplicationContract::anHour);
        assertThat(queue.cancel(queue.put("cancelled", TOMORROW.withDeduplicationId("a"), LONG), LONG))
                .isTrue();
        assertThat(queue.control().remove(queue.put("removed", id("a"), LONG), LONG))
                .isTrue();
        assertThat(queue.putIfAbsent("purged", id("a"), LONG).isRepeat()).isFalse();
        queue.put("purged too", TOMORROW.withDeduplicationId("b"), LONG);
        assertThat(queue.control().purge(LONG)).isEqualTo(2);

        queue.put("a", id("a"), LONG);
        queue.put("b", id("b"), LONG);
        assertThat(drain(queue)).containsExactly("a", "b");
    }

    @Test
    void oldItemDoesNotFreeTheIdThatANewerOneHolds() throws Exception {
        Duration window = Duration.ofSeconds(3);
        WorkQueue<String> queue = queue(options -> options.deduplicationWindow(window));
        String cancelled = queue.put("old", TOMORROW.withDeduplicationId("a"), LONG);
        queue.put("old", TOMORROW.withDeduplicationId("b"), LONG);
        putOnceFree(queue, "waits out the window", id("b"));
        take(queue).ack(LONG);
        Instant before = Instant.now();
        queue.put("new", id("a"), LONG);
        take(queue).ack(LONG);

        assertThat(queue.cancel(cancelled, LONG)).isTrue();
        assertThat(queue.control().purge(LONG)).isOne();
        putOnceFree(queue, "newest", id("b"));
        assertThat(Instant.now()).isAfter(before.plus(window.dividedBy(2)));
        putOnceFree(queue, "newest", id("a"));
        assertThat(Instant.now()).isAfterOrEqualTo(before.plus(window).minusMillis(2));
    }

    @Test
    void atTheLimitANewIdIsRefusedAndNoneIsForgotten() throws Exception {
        WorkQueue<String> queue = queue(options -> anHour(options).deduplicationLimit(3));
        for (String n : numbers(3)) {
            queue.put(n, id(n), LONG);
        }

        assertThatThrownBy(() -> queue.put("new", id("new"), LONG))
                .isInstanceOf(LimitExceededException.class)
                .hasMessageContaining("deduplicationLimit");
        assertThat(queue.putIfAbsent("0", id("0"), LONG).isRepeat()).isTrue();
        queue.put("plain", LONG);
        assertThat(drain(queue)).containsExactly("0", "1", "2", "plain");
    }

    @Test
    void idsWhoseWindowHasPassedMakeRoomWithNoConsumerRunning() throws Exception {
        WorkQueue<String> queue =
                queue(options -> options.deduplicationWindow(BRIEF).deduplicationLimit(2));
        queue.put("a", id("a"), LONG);
        queue.put("b", id("b"), LONG);

        eventually(() -> assertThat(queue.putAsync("c", id("c"))).succeedsWithin(LONG));
        assertCounts(queue, 3, 0, 0, 0);
    }

    @Test
    void misuseIsRefusedByName() {
        WorkQueue<String> queue = queue();

        assertThatThrownBy(() -> queue.put("x", id("a"), LONG))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContaining("deduplicationWindow");
        assertThatThrownBy(() -> queue.putAll(numbers(2), id("a"), LONG))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContaining("putAll");
        assertThatThrownBy(() -> queue.putIfAbsent("x", PutOptions.NONE, LONG))
                .isInstanceOf(InvalidInputException.class);
    }
}
