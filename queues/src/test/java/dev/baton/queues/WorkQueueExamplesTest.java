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

    record Mail(String to, String text) {}

    @Test
    void json() throws Exception {
        SessionManager session = linked().session;

        WorkQueue<Mail> mail = WorkQueue.builder(session, "/queues/letters", JsonCodec.of(Mail.class))
                .build();
        mail.put(new Mail("ada@example.com", "Welcome"), PutOptions.NONE.withHeader("tenant", "7"), timeout);

        assertThat(mail.poll(timeout).orElseThrow().item()).isEqualTo(new Mail("ada@example.com", "Welcome"));
    }

    @Test
    void deduplicationAndPriorities() throws Exception {
        SessionManager session = linked().session;

        WorkQueue<String> mail = WorkQueue.builder(session, "/queues/welcome", Codec.utf8())
                .priorities(3)
                .deduplicationWindow(Duration.ofMinutes(5))
                .build();
        PutOptions options = PutOptions.NONE.withPriority(2).withDeduplicationId("welcome-17");
        String id = mail.put("hi", options, timeout);
        PutResult again = mail.putIfAbsent("hi", options, timeout); // isRepeat(), with the same id

        assertThat(again).isEqualTo(new PutResult(id, true));
    }

    private int post(String mail) {
        return mail.equals("busy") ? 429 : 404;
    }

    @Test
    void handlerDecides() throws Exception {
        WorkQueue<String> jobs = queue();
        jobs.putAll(List.of("busy", "unknown"), timeout);

        jobs.consume(4, delivery -> {
            int status = post(delivery.item());
            if (status == 429) {
                throw new RetryLaterException(Duration.ofSeconds(30));
            } else if (status == 404) {
                throw new DoNotRetryException("No such user");
            }
        });

        assertCounts(jobs, 0, 0, 1, 1);
    }

    @Test
    void control() throws Exception {
        WorkQueue<String> jobs = queue();
        jobs.put("hello", timeout);

        QueueControl control = jobs.control();
        control.pause(timeout);
        List<QueuedItem> next = control.peek(ItemState.READY, 10, timeout);
        control.updateSettings(SettingsUpdate.NONE.withMaxAttempts(20), timeout);
        control.resume(timeout);

        assertThat(next).hasSize(1);
        assertThat(jobs.settings(timeout).maxAttempts()).isEqualTo(20);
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
