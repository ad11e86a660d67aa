package dev.baton.queues.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.queues.DeadLetter;
import dev.baton.queues.Delivery;
import dev.baton.queues.ItemState;
import dev.baton.queues.PolledDelivery;
import dev.baton.queues.PutOptions;
import dev.baton.queues.QueuedItem;
import dev.baton.queues.WorkQueue;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Headers stay with their item. */
public abstract class HeaderContract extends QueueFixture {
    private static final Map<String, String> HEADERS = Map.of("tenant", "7", "Tenant", "", "ключ", "a=b\n🚀");

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void headersOutlastADelayARetryADeadLetterAndARequeue(boolean ordered) throws Exception {
        WorkQueue<String> queue = queue(options ->
                quickRetries(ordered ? options.partitions(2) : options).maxAttempts(2));
        String id = queue.put("mail", PutOptions.ofDelay(Duration.ofMillis(20)).withHeaders(HEADERS), LONG);
        for (int attempt = 1; attempt <= 2; attempt++) {
            PolledDelivery<String> delivery = take(queue);
            assertThat(delivery.headers()).isEqualTo(HEADERS);
            delivery.retry("no", LONG);
        }

        assertThat(queue.deadLetters().list(1, LONG).get(0).headers()).isEqualTo(HEADERS);
        queue.deadLetters().requeue(id, LONG);
        assertThat(take(queue)).extracting(Delivery::item, Delivery::headers).containsExactly("mail", HEADERS);
    }

    @Test
    void itemsWithAndWithoutHeadersShareAQueue() throws Exception {
        WorkQueue<String> queue = queue();
        queue.put("plain", LONG);
        queue.putAll(numbers(2), PutOptions.NONE.withHeaders(HEADERS), LONG);

        assertThat(peek(queue, ItemState.READY)).map(QueuedItem::headers).containsExactly(Map.of(), HEADERS, HEADERS);
        assertThat(take(queue).headers()).isEmpty();
        Map<String, String> headers = take(queue).headers();
        assertThatThrownBy(headers::clear).isInstanceOf(UnsupportedOperationException.class);
    }

    @Test
    void largestItemPassesWithTheMostOfEverything() throws Exception {
        WorkQueue<String> queue = queue(options ->
                quickRetries(options).partitions(2).maxAttempts(2).deduplicationWindow(Duration.ofMinutes(1)));
        PutOptions most = PutOptions.ofKey("k".repeat(1_024))
                .withDeduplicationId("d".repeat(1_024))
                .withHeader("h", "v".repeat(8_187));
        queue.put("x".repeat(WorkQueue.MAX_ITEM_BYTES), most, LONG);
        take(queue).retry("語".repeat(5_000), LONG);
        take(queue).retry("語".repeat(5_000), LONG);

        DeadLetter letter = queue.deadLetters().list(1, LONG).get(0);
        assertThat(letter.headers()).isEqualTo(most.headers());
        assertThat(letter.bytes().length).isEqualTo(WorkQueue.MAX_ITEM_BYTES);
    }
}
