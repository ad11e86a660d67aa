package dev.baton.queues;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.session.OutcomeUnknownException;
import dev.baton.testkit.SeenRequest;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Controls that meet a lost message, a crash or another client at the worst moment. */
class WorkQueueControlFaultTest extends ZooKeeperFixture {
    @ParameterizedTest
    @CsvSource({"/delayed, request", "/delayed, reply", "/p0/0, request", "/p0/0, reply"})
    void removalSurvivesALostMessageAndFreesOnePlace(String folder, String what) throws Exception {
        LinkedClient client = linked();
        WorkQueue<String> queue = queue(client, options -> options.capacity(2));
        queue.put("stays", LONG);
        boolean delayed = folder.equals("/delayed");
        String id = queue.put("goes", delayed ? TOMORROW : PutOptions.NONE, LONG);
        Predicate<SeenRequest> removal = request -> LinkedClient.deletesBelow(request, folder);
        Future<?> lost = what.equals("reply") ? client.link.loseReply(removal) : client.link.loseRequest(removal);

        assertThat(delayed ? queue.cancel(id, LONG) : queue.control().remove(id, LONG))
                .isTrue();
        assertThat(lost).isDone();
        queue.put("fits", LONG);
        eventually(() -> assertThatThrownBy(() -> queue.put("late", SHORT)).isInstanceOf(QueueFullException.class));
        assertThat(drain(queue)).containsExactly("stays", "fits");
    }

    @Test
    void cancelThatArrivesAfterTheItemFellDueIsFalse() throws Exception {
        LinkedClient client = linked();
        WorkQueue<String> queue = queue(client, options -> options);
        String id = queue.put("runs", PutOptions.ofDelay(Duration.ofMillis(1)), LONG);
        Future<?> lost = client.link.loseRequestAndCut(request -> LinkedClient.deletesBelow(request, "/delayed"));
        Future<Boolean> cancelled = inBackground(() -> queue.cancel(id, LONG));
        lost.get(30, SECONDS);
        assertThat(drain(queue())).containsExactly("runs");
        client.link.heal();

        assertThat(cancelled.get(30, SECONDS)).isFalse();
    }

    @Test
    void cancelThatCannotBeSettledIsReportedAsUnknown() throws Exception {
        LinkedClient client = linked();
        WorkQueue<String> queue = queue(client, options -> options);
        String id = queue.put("x", TOMORROW, LONG);
        Future<?> lost = client.link.loseReplyAndCut(request -> LinkedClient.deletesBelow(request, "/delayed"));
        Future<Boolean> cancelled = inBackground(() -> queue.cancel(id, LONG));
        lost.get(30, SECONDS);
        client.crash();
        client.recover();

        assertThatThrownBy(() -> cancelled.get(30, SECONDS)).hasCauseInstanceOf(OutcomeUnknownException.class);
    }

    @Test
    void removalThatCrashesHalfwayLeavesEveryItemInOrder() throws Exception {
        WorkQueue<String> queue = queue();
        List<String> ids = queue.putAll(numbers(2_000), LONG);
        LinkedClient doomed = linked();
        Future<?> cut = doomed.link.loseRequestAndCut(request -> LinkedClient.deletesBelow(request, "/p0/0"));
        inBackground(() -> queue(doomed, options -> options).control().remove(ids.get(1_900), LONG));
        cut.get(30, SECONDS);
        doomed.crash();

        assertCounts(queue, 2_000, 0, 0, 0);
        assertThat(drain(queue).equals(numbers(2_000))).isTrue();
    }

    @Test
    void purgeThatCrashesHalfwayIsFinishedByAnotherAndLeavesTheSameNodes() throws Exception {
        WorkQueue<String> queue = queue(options -> options.capacity(9_000));
        queue.settings(LONG);
        int nodesWhenNew = nodes().size();
        List<String> ids = queue.putAll(numbers(9_000), LONG);
        assertThat(queue.control().remove(ids.get(700), LONG)).isTrue();
        LinkedClient doomed = linked();
        Future<?> cut = doomed.link.loseReplyAndCut(request -> LinkedClient.deletesBelow(request, "/p0/0"));
        inBackground(() -> queue(doomed, options -> options).control().purge(LONG));
        cut.get(30, SECONDS);
        doomed.crash();

        long left = queue.stats(LONG).ready();
        assertThat(left).isBetween(1L, 8_998L);
        assertThat(queue.control().purge(LONG)).isEqualTo(left);
        assertThat(zooKeeper.client().checkExists().forPath(path + "/finished").getVersion())
                .isEqualTo(9_000);
        queue.close();
        eventually(() -> assertThat(nodes().size()).isEqualTo(nodesWhenNew));
    }

    @Test
    void claimThatWasPlannedBeforeAPauseDoesNotApplyAfterIt() throws Exception {
        WorkQueue<String> queue = queue();
        queue.put("held back", LONG);
        LinkedClient client = linked();
        Future<?> cut = client.link.loseRequestAndCut(LinkedClient::isClaim);
        WorkQueue<String> poller = queue(client, options -> options);
        Future<Optional<PolledDelivery<String>>> polled = inBackground(() -> poller.tryPoll(LONG));
        cut.get(30, SECONDS);
        queue.control().pause(LONG);
        client.link.heal();

        assertThat(polled.get(30, SECONDS)).isEmpty();
        assertThat(zooKeeper.client().checkExists().forPath(path + "/claims").getCversion())
                .isZero();
        queue.control().resume(LONG);
        assertThat(poller.tryPoll(LONG)).isPresent();
    }

    @Test
    void putThatWasAdmittedBeforeTheCapacityFellDoesNotApplyAfterIt() throws Exception {
        LinkedClient client = linked();
        WorkQueue<String> producer = queue(client, options -> options.capacity(5));
        producer.put("first", LONG);
        Future<?> cut = client.link.loseRequestAndCut(LinkedClient::isPut);
        CompletableFuture<String> second = producer.putAsync("second");
        cut.get(30, SECONDS);
        WorkQueue<String> queue = queue();
        queue.control().updateSettings(SettingsUpdate.NONE.withCapacity(1), LONG);
        client.link.heal();

        eventually(() -> assertThatThrownBy(() -> producer.put("late", SHORT)).isInstanceOf(QueueFullException.class));
        assertThat(second).isNotDone();
        assertThat(drain(queue)).startsWith("first");
        second.get(30, SECONDS);
    }

    @Test
    void pauseSurvivesALostReply() throws Exception {
        LinkedClient client = linked();
        QueueControl control = queue(client, options -> options).control();
        Future<?> lost = client.link.loseReply(
                request -> request.isWrite() && request.paths().contains(path + "/paused"));
        control.pause(LONG);

        assertThat(lost).isDone();
        assertThat(control.isPaused(LONG)).isTrue();
        eventually(() -> assertThat(children("/producers")).isEmpty());
    }
}
