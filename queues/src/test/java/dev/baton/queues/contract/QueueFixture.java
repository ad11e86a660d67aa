package dev.baton.queues.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.baton.queues.Codec;
import dev.baton.queues.ItemState;
import dev.baton.queues.PolledDelivery;
import dev.baton.queues.PutOptions;
import dev.baton.queues.QueueConsumer;
import dev.baton.queues.QueueStats;
import dev.baton.queues.QueuedItem;
import dev.baton.queues.WorkQueue;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterEach;

/** Clients of one queue for each test, and ways to wait on it. */
public abstract class QueueFixture {
    protected static final Duration LONG = Duration.ofSeconds(45);
    /** For a wait that is expected to bring nothing. */
    protected static final Duration SHORT = Duration.ofMillis(300);

    /** Options for an item that does not fall due during a test. */
    protected static final PutOptions TOMORROW = PutOptions.ofDelay(Duration.ofDays(1));

    protected final MeterRegistry meters = new SimpleMeterRegistry();
    private final List<QueueClient> clients = new ArrayList<>();

    /** A new client of this test's queue that reports to the registry. Closing it must end its queues. */
    protected abstract QueueClient connect(MeterRegistry registry);

    @AfterEach
    void closeClients() {
        clients.forEach(QueueClient::close);
    }

    protected final QueueClient client() {
        QueueClient client = connect(meters);
        clients.add(client);
        return client;
    }

    protected final WorkQueue<String> queue() {
        return queue(options -> options);
    }

    protected final WorkQueue<String> queue(UnaryOperator<WorkQueue.Builder<String>> options) {
        return queue(client(), options);
    }

    protected static WorkQueue<String> queue(QueueClient client, UnaryOperator<WorkQueue.Builder<String>> options) {
        return options.apply(client.builder(Codec.utf8())).build();
    }

    protected static WorkQueue.Builder<String> quickRetries(WorkQueue.Builder<String> options) {
        return options.backoff(Duration.ofMillis(5), Duration.ofMillis(20));
    }

    protected static List<String> numbers(int count) {
        return IntStream.range(0, count).mapToObj(Integer::toString).toList();
    }

    protected static PolledDelivery<String> take(WorkQueue<String> queue) throws InterruptedException {
        return queue.poll(LONG).orElseThrow();
    }

    /** Starts a consumer that notes each item, one at a time. */
    protected static List<String> collect(WorkQueue<String> queue) {
        List<String> handled = Collections.synchronizedList(new ArrayList<>());
        queue.consume(1, delivery -> handled.add(delivery.item()));
        return handled;
    }

    protected static List<String> drain(WorkQueue<String> queue) {
        List<String> handled = Collections.synchronizedList(new ArrayList<>());
        try (QueueConsumer consumer = queue.consume(1, delivery -> handled.add(delivery.item()))) {
            awaitEmpty(queue);
        }
        return handled;
    }

    protected static List<QueuedItem> peek(WorkQueue<String> queue, ItemState state) throws InterruptedException {
        return queue.control().peek(state, 100, LONG);
    }

    protected static String text(QueuedItem item) {
        return new String(item.bytes(), StandardCharsets.UTF_8);
    }

    /** The sum of a counter over all clients. */
    protected final double counted(String name, String... tags) {
        return meters.get(name).tags(tags).counters().stream()
                .mapToDouble(Counter::count)
                .sum();
    }

    /** Ready, in flight, delayed and dead. */
    protected static void assertCounts(WorkQueue<String> queue, long... expected) {
        eventually(() -> {
            QueueStats stats = queue.stats(LONG);
            assertThat(new long[] {stats.ready(), stats.inFlight(), stats.delayed(), stats.dead()})
                    .isEqualTo(expected);
        });
    }

    protected static void awaitEmpty(WorkQueue<String> queue) {
        eventually(() -> assertThat(queue.stats(LONG)).matches(stats -> stats.isEmpty(), "is empty"));
    }

    protected static void eventually(ThrowingRunnable assertion) {
        await().atMost(LONG)
                .pollInSameThread()
                .pollInterval(Duration.ofMillis(30))
                .untilAsserted(assertion);
    }
}
