package dev.baton.integration.formats;

import static dev.baton.integration.formats.Sample.CLIENT;
import static dev.baton.integration.formats.Sample.ROOT;
import static dev.baton.integration.formats.Sample.WAIT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.baton.queues.Codec;
import dev.baton.queues.ConsumerInfo;
import dev.baton.queues.DeadLetter;
import dev.baton.queues.Delivery;
import dev.baton.queues.PutOptions;
import dev.baton.queues.WorkQueue;
import dev.baton.session.SessionManager;
import dev.baton.testkit.LocalZooKeeper;
import dev.baton.testkit.ZooKeeperExtension;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** What a work queue stores beyond version 1 must stay readable. {@link FixtureWriter} made the fixture. */
@ExtendWith(ZooKeeperExtension.class)
class QueueFormatsTest {
    private static final Map<String, String> HEADERS = Map.of("tenant", "société 7");

    @Test
    void queuesGoOnWhereTheyWere(LocalZooKeeper zooKeeper) throws Exception {
        try (SessionManager older =
                        SessionManager.builder(zooKeeper.connectString()).build();
                SessionManager session =
                        SessionManager.builder(zooKeeper.connectString()).build()) {
            older.awaitConnected(WAIT);
            StoredNode.load(Path.of("src/test/resources/formats/queues-v2.txt"), older.curator());
            Function<String, WorkQueue<String>> queue =
                    name -> WorkQueue.builder(session, ROOT + "/" + name, Codec.utf8())
                            .mustExist()
                            .build();

            assertPausedWithItsMarkersAndLevels(queue.apply("mail"));
            assertThat(queue.apply("ledger").control().purge(WAIT)).isOne();
            assertThat(queue.apply("swept").putIfAbsent("a", id("a"), WAIT).isRepeat())
                    .isFalse();
            assertThatThrownBy(() -> queue.apply("doomed").stats(WAIT)).hasMessageContaining("delete it again");
            queue.apply("doomed").control().delete(WAIT);
            assertThat(older.curator().checkExists().forPath(ROOT + "/doomed")).isNull();
        }
    }

    private static void assertPausedWithItsMarkersAndLevels(WorkQueue<String> mail) throws InterruptedException {
        assertThat(mail.settings(WAIT).deduplicationLimit()).isEqualTo(100);
        assertThat(mail.control().consumers(WAIT))
                .extracting(ConsumerInfo::clientName)
                .containsExactly(Optional.of(CLIENT));
        assertThat(mail.deadLetters().list(9, WAIT))
                .extracting(DeadLetter::lastError, DeadLetter::priority, DeadLetter::headers)
                .containsExactly(tuple("no such user", 2, HEADERS));
        assertThat(mail.cancel(mail.put("again", id("reminder-17"), WAIT), WAIT))
                .isTrue();
        assertThat(mail.stats(WAIT).delayed()).isZero();
        String urgent = mail.put("again", id("welcome-17"), WAIT);
        assertThat(mail.tryPoll(WAIT)).isEmpty();

        mail.control().resume(WAIT);
        assertThat(mail.poll(WAIT).orElseThrow())
                .extracting(Delivery::id, Delivery::item, Delivery::priority, Delivery::headers)
                .containsExactly(urgent, "urgent", 2, HEADERS);
        assertThat(mail.poll(WAIT).orElseThrow().item()).isEqualTo("plain");
    }

    private static PutOptions id(String id) {
        return PutOptions.NONE.withDeduplicationId(id);
    }
}
