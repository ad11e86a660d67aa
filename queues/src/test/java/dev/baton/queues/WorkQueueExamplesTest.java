package dev.baton.queues;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.session.SessionManager;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

/** The examples of docs/queues.md. */
class WorkQueueExamplesTest extends ZooKeeperFixture {
    private final Duration timeout = LONG;
    private final List<String> sent = new CopyOnWriteArrayList<>();

    private void send(String mail) {
        sent.add(mail);
    }

    @Test
    void putAndConsume() throws Exception {
        SessionManager session = linked().session;

        WorkQueue<String> jobs = WorkQueue.builder(session, "/queues/mail", Codec.utf8())
                .maxAttempts(5)
                .build();
        jobs.put("hello", timeout);
        QueueConsumer consumer = jobs.consume(4, delivery -> send(delivery.item()));

        awaitEmpty(jobs);
        consumer.close();
        assertThat(sent).containsExactly("hello");
    }

    @Test
    void poll() throws Exception {
        WorkQueue<String> jobs = queue();
        jobs.put("hello", timeout);

        Optional<PolledDelivery<String>> next = jobs.poll(timeout);
        if (next.isPresent()) {
            PolledDelivery<String> delivery = next.get();
            send(delivery.item());
            delivery.ack(timeout);
        }

        assertThat(sent).containsExactly("hello");
        assertThat(jobs.stats(timeout).isEmpty()).isTrue();
    }

    @Test
    void keys() throws Exception {
        SessionManager session = linked().session;

        WorkQueue<String> events = WorkQueue.builder(session, "/queues/orders", Codec.utf8())
                .partitions(16)
                .build();
        events.putAll(List.of("created", "paid", "shipped"), PutOptions.ofKey("order-17"), timeout);

        assertThat(drain(events)).containsExactly("created", "paid", "shipped");
    }
}
