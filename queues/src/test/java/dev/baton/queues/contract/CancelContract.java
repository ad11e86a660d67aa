package dev.baton.queues.contract;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.queues.ItemState;
import dev.baton.queues.PolledDelivery;
import dev.baton.queues.PutOptions;
import dev.baton.queues.QueuedItem;
import dev.baton.queues.WorkQueue;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A cancel that returns true means that the item never runs. */
public abstract class CancelContract extends QueueFixture {
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anyClientCancelsJustThatItemAndFreesItsPlace(boolean ordered) throws Exception {
        WorkQueue<String> queue = queue(options -> (ordered ? options.partitions(1) : options).capacity(4));
        List<String> ids = new ArrayList<>(queue.putAll(numbers(3), TOMORROW, LONG));
        ids.add(queue.put("x".repeat(100_000), TOMORROW.withHeader("a", "b"), LONG));
        WorkQueue<String> other = queue();

        assertThat(other.cancel(" " + ids.get(1).toUpperCase(Locale.ROOT) + "\r\n", LONG))
                .isTrue();
        assertThat(other.cancel(ids.get(3), LONG)).isTrue();
        assertThat(other.cancel(ids.get(3), LONG)).isFalse();
        assertThat(ids).allMatch(id -> id.matches("[0-9a-f]{24}"));
        assertThat(peek(queue, ItemState.DELAYED)).map(QueuedItem::id).containsExactly(ids.get(0), ids.get(2));
        queue.putAll(numbers(2), LONG);
        assertThat(counted("baton.queue.cancels")).isEqualTo(2);
    }

    @Test
    void itemIsFoundWhateverItsKey() throws Exception {
        WorkQueue<String> queue = queue(options -> options.partitions(8));
        for (String key : numbers(8)) {
            assertThat(queue.cancel(queue.put("x", TOMORROW.withKey(key), LONG), LONG))
                    .isTrue();
        }
        assertCounts(queue, 0, 0, 0, 0);
    }

    @Test
    void onlyTheFirstDelayCanBeCancelled() throws Exception {
        WorkQueue<String> queue = queue(options -> options.backoff(Duration.ofHours(1), Duration.ofHours(1)));
        String delayed = queue.put("delayed", PutOptions.ofDelay(Duration.ofMillis(10)), LONG);
        PolledDelivery<String> delivery = take(queue);
        assertThat(queue.cancel(delayed, LONG)).isFalse();
        delivery.retry("no", LONG);
        String ready = queue.put("ready", LONG);

        for (String id : List.of(delayed, ready, "0".repeat(24), "f".repeat(24), "", "../no id")) {
            assertThat(queue.cancel(id, LONG)).as(id).isFalse();
        }
        assertCounts(queue, 1, 0, 1, 0);
    }

    @Test
    void itemThatIsFallingDueEitherRunsOrIsCancelled() throws Exception {
        WorkQueue<String> queue = queue();
        List<String> handled = collect(queue());
        List<String> notCancelled = new ArrayList<>();
        for (int n = 0; n < 120; n++) {
            String id = queue.put("item " + n, PutOptions.ofDelay(Duration.ofMillis(1 + n % 12)), LONG);
            // Spreads the cancels around the due times.
            Thread.sleep(n % 7);
            if (!queue.cancel(id, LONG)) {
                notCancelled.add("item " + n);
            }
        }

        awaitEmpty(queue);
        assertThat(handled).containsExactlyInAnyOrderElementsOf(notCancelled);
    }
}
