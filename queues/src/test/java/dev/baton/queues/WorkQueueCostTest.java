package dev.baton.queues;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.testkit.SeenRequest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the queue's calls cost in requests and bytes. */
class WorkQueueCostTest extends ZooKeeperFixture {
    private static final String LARGEST = "x".repeat(WorkQueue.MAX_ITEM_BYTES);

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void oneLargeItemDoesNotSlowTheSmallOnesBehindIt(boolean sameBatch) throws Exception {
        WorkQueue<String> queue = queue();
        List<String> items = new ArrayList<>(numbers(3_000));
        if (sameBatch) {
            items.add(0, LARGEST);
        } else {
            queue.put(LARGEST, LONG);
            take(queue).ack(LONG);
        }
        queue.putAll(items, LONG);
        queue.close();

        LinkedClient client = linked();
        List<Delivery<String>> held = Collections.synchronizedList(new ArrayList<>());
        queue(client, options -> options).consumeAsync(items.size(), delivery -> {
            held.add(delivery);
            return new CompletableFuture<>();
        });
        eventually(() -> assertThat(held.size()).isEqualTo(items.size()));

        // Claims that were sized for the large item would take 188.
        assertThat(client.sent().stream().filter(LinkedClient::isClaim).count()).isBetween(5L, 90L);
    }

    @Test
    void sizesThatAlternateDoNotMakeASegmentEach() throws Exception {
        WorkQueue<String> queue = queue();
        for (int i = 0; i < 20; i++) {
            queue.put("x".repeat(40_000), LONG);
            queue.put("small", LONG);
        }

        assertThat(children("/p0")).hasSizeLessThanOrEqualTo(2);
    }

    @Test
    void readsOfLargeItemsStayWithinTheSessionsBudget() throws Exception {
        WorkQueue<String> producer = queue();
        producer.putAll(Collections.nCopies(12, LARGEST), LONG);
        producer.putAll(Collections.nCopies(12, LARGEST), PutOptions.ofDelay(Duration.ofMillis(1)), LONG);
        LinkedClient client = linked();
        WorkQueue<String> queue = queue(client, options -> options);
        queue.control().peek(ItemState.READY, 12, LONG);
        queue.control().peek(ItemState.DELAYED, 12, LONG);
        try (QueueConsumer consumer = queue.consume(16, delivery -> {
            throw new DoNotRetryException("no");
        })) {
            assertCounts(producer, 0, 0, 0, 24);
        }
        assertThat(queue.deadLetters().list(24, LONG)).hasSize(24);

        assertThat(client.sent())
                .filteredOn(request -> request.kind() == SeenRequest.Kind.MULTI_READ)
                .map(read -> read.paths().stream()
                        .filter(node -> node.matches(".*/(p0/\\d+|(delayed|dead)/\\d+/\\d+)/.+"))
                        .count())
                .anyMatch(items -> items > 0)
                .as("On a fast link the budget grows to 4 MiB")
                .allMatch(items -> items <= 8);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 128})
    void countingAnIdleQueueTakesAFewRequestsAndWritesNothing(int partitions) throws Exception {
        queue(options -> options.partitions(partitions)).settings(LONG);
        LinkedClient client = linked();
        WorkQueue<String> queue = queue(client, options -> options);

        assertThat(queue.stats(LONG).isEmpty()).isTrue();
        assertThat(client.sent()).hasSizeBetween(1, 5).noneMatch(SeenRequest::isWrite);
    }

    @Test
    void idleConsumerClaimsALoneItemWithNoLookFirst() throws Exception {
        LinkedClient client = linked();
        WorkQueue<String> producer = queue();
        collect(queue(client, options -> options));

        // It takes that short cut only once it has been idle for a moment.
        eventually(() -> {
            client.link.resetCounts();
            producer.put("x", LONG);
            awaitEmpty(producer);
            assertThat(client.sent().stream().takeWhile(request -> !LinkedClient.isClaim(request)))
                    .extracting(SeenRequest::kind)
                    .containsExactly(SeenRequest.Kind.MULTI_READ);
        });
    }

    @Test
    void cancellingListsNothing() throws Exception {
        WorkQueue<String> producer = queue();
        List<String> ids = producer.putAll(numbers(5_000), TOMORROW, LONG);
        LinkedClient client = linked();
        WorkQueue<String> queue = queue(client, options -> options);

        assertThat(queue.cancel(ids.get(2_500), LONG)).isTrue();
        assertThat(client.sent()).hasSizeLessThan(12);
        assertThat(client.link.bytesReceived()).isLessThan(4_000);
        assertCounts(producer, 0, 0, 4_999, 0);
    }

    @Test
    void newIdsAreStoredWithNoReadAndRepeatsDoNotCostATransactionEach() throws Exception {
        LinkedClient client = linked();
        WorkQueue<String> queue = queue(client, options -> options.deduplicationWindow(Duration.ofHours(1)));
        queue.put("first", PutOptions.NONE.withDeduplicationId("first"), LONG);
        client.link.resetCounts();
        putTogether(client, queue, numbers(300));
        assertThat(client.sent()).allMatch(LinkedClient::isPut);

        client.link.resetCounts();
        putTogether(client, queue, numbers(600));
        assertThat(client.sent()).hasSizeLessThan(20);
        assertCounts(queue, 601, 0, 0, 0);
    }

    private static void putTogether(LinkedClient client, WorkQueue<String> queue, List<String> ids) {
        client.link.holdReplies();
        List<CompletableFuture<String>> puts = ids.stream()
                .map(id -> queue.putAsync(id, PutOptions.NONE.withDeduplicationId(id)))
                .toList();
        client.link.heal();
        puts.forEach(CompletableFuture::join);
    }
}
