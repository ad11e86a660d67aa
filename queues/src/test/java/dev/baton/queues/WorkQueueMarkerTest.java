package dev.baton.queues;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** De-duplication markers under faults, and their removal. */
class WorkQueueMarkerTest extends ZooKeeperFixture {
    private static final Duration BRIEF = Duration.ofMillis(200);

    private static PutOptions id(String id) {
        return PutOptions.NONE.withDeduplicationId(id);
    }

    private List<String> markers() throws Exception {
        List<String> folders = children("/markers");
        List<String> markers = new ArrayList<>();
        for (String folder : folders) {
            markers.addAll(children("/markers/" + folder));
        }
        return markers;
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void putWhoseProducerCrashedIsSafeToRepeat(boolean arrived) throws Exception {
        LinkedClient doomed = linked();
        WorkQueue<String> producer = queue(doomed, options -> options.deduplicationWindow(Duration.ofHours(1)));
        Future<?> cut = arrived
                ? doomed.link.loseReplyAndCut(LinkedClient::isPut)
                : doomed.link.loseRequestAndCut(LinkedClient::isPut);
        producer.putAsync("mail", id("a"));
        cut.get(30, SECONDS);
        doomed.crash();

        WorkQueue<String> queue = queue();
        assertThat(markers()).hasSize((int) queue.stats(LONG).ready());
        assertThat(queue.putIfAbsent("mail", id("a"), LONG).isRepeat()).isEqualTo(arrived);
        assertThat(drain(queue)).containsExactly("mail");
    }

    @Test
    void consumerRemovesExpiredMarkersOnceTheProducersAreGone() throws Exception {
        WorkQueue<String> queue = queue(options -> options.deduplicationWindow(BRIEF));
        collect(queue);
        awaitIdleConsumer();
        try (WorkQueue<String> producer = queue()) {
            numbers(5).forEach(n -> producer.putAsync(n, id(n)).join());
        }

        eventually(() -> assertThat(markers()).isEmpty());
    }

    @Test
    void producerRemovesExpiredMarkersWithNoConsumer() throws Exception {
        WorkQueue<String> queue = queue(options -> options.deduplicationWindow(BRIEF));
        numbers(5).forEach(n -> queue.putAsync(n, id(n)).join());

        eventually(() -> {
            queue.put("again", id("0"), LONG);
            assertThat(markers()).hasSizeLessThan(2);
        });
    }
}
