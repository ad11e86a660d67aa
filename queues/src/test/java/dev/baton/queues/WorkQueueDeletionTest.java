package dev.baton.queues;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.session.IncompatibleException;
import java.util.List;
import java.util.concurrent.Future;
import org.apache.zookeeper.ZKUtil;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

/** A queue that is deleted, by its control or by hand. */
class WorkQueueDeletionTest extends ZooKeeperFixture {
    private boolean exists() throws Exception {
        return zooKeeper.client().checkExists().forPath(path) != null;
    }

    @Test
    void consumerStopsWhenTheTreeIsDeletedByHandAndNothingMakesItAgain() throws Exception {
        queue(options -> options.partitions(4)).settings(LONG);
        WorkQueue<String> queue = queue();
        QueueConsumer consumer = queue.consume(1, delivery -> {});
        awaitIdleConsumer();

        assertThat(ZKUtil.deleteRecursive(
                        zooKeeper.client().getZookeeperClient().getZooKeeper(), path, 1_000))
                .isTrue();

        assertThatThrownBy(() -> consumer.whenStopped().toCompletableFuture().get(30, SECONDS))
                .cause()
                .isInstanceOf(IncompatibleException.class)
                .hasMessageContaining("deleted");
        List<ThrowingCallable> calls = List.of(
                () -> queue.stats(LONG),
                () -> queue.settings(LONG),
                () -> queue.poll(LONG),
                () -> queue.deadLetters().list(1, LONG),
                () -> queue.control().pause(LONG));
        calls.forEach(call -> assertThatThrownBy(call).hasMessageContaining("deleted"));
        assertThat(exists()).isFalse();
    }

    @Test
    void readingAQueueThatHasYetToBeCreatedFindsItEmptyAndLeavesItSo() throws Exception {
        WorkQueue<String> queue = queue();

        assertThat(queue.stats(LONG).isEmpty()).isTrue();
        assertThat(queue.deadLetters().list(1, LONG)).isEmpty();
        assertThat(queue.control().peek(ItemState.READY, 1, LONG)).isEmpty();
        assertThat(queue.control().purge(LONG)).isZero();
        assertThat(queue.cancel("0".repeat(24), LONG)).isFalse();
        assertThat(exists()).isFalse();
    }

    @Test
    void consumerThatWasAwayDoesNotGoOnWithANewQueueAtThePath() throws Exception {
        LinkedClient away = linked();
        QueueConsumer consumer = queue(away, options -> options).consume(1, delivery -> {});
        WorkQueue<String> queue = queue();
        eventually(() -> assertThat(queue.control().consumers(LONG)).hasSize(1));
        away.link.cut();
        queue.control().delete(LONG);
        queue.put("new", LONG);
        away.link.heal();

        assertThatThrownBy(() -> consumer.whenStopped().toCompletableFuture().get(30, SECONDS))
                .hasMessageContaining("deleted");
        assertCounts(queue, 1, 0, 0, 0);
    }

    @Test
    void deletionThatWasCutShortStopsClientsAndIsFinishedByAnother() throws Exception {
        WorkQueue<String> queue = filledQueue();
        LinkedClient doomed = linked();
        Future<?> cut = doomed.link.loseReplyAndCut(request -> LinkedClient.deletesBelow(request, "/p0/0"));
        deleteInBackground(doomed);
        cut.get(30, SECONDS);

        assertThatThrownBy(() -> queue.put("late", LONG))
                .isInstanceOf(IncompatibleException.class)
                .hasMessageContaining("delete it again");
        queue().control().delete(LONG);
        assertThat(exists()).isFalse();
    }

    @Test
    void slowDeletionLeavesANewQueueAtThePathAlone() throws Exception {
        WorkQueue<String> queue = filledQueue();
        LinkedClient slow = linked();
        Future<?> cut = slow.link.loseRequestAndCut(request -> LinkedClient.deletesBelow(request, "/p0/0"));
        Future<?> deletion = deleteInBackground(slow);
        cut.get(30, SECONDS);
        queue.control().delete(LONG);
        queue.putAll(numbers(1_500), LONG);

        slow.link.heal();
        deletion.get(30, SECONDS);
        assertCounts(queue, 1_500, 0, 0, 0);
    }

    @Test
    void pathThatHoldsSomethingElseIsNotDeleted() throws Exception {
        zooKeeper.client().create().creatingParentsIfNeeded().forPath(path, new byte[] {1});

        assertThatThrownBy(() -> queue().control().delete(LONG)).isInstanceOf(IncompatibleException.class);
        assertThat(exists()).isTrue();
    }

    private WorkQueue<String> filledQueue() throws InterruptedException {
        WorkQueue<String> queue = queue();
        queue.putAll(numbers(1_500), LONG);
        queue.putAll(numbers(700), TOMORROW, LONG);
        return queue;
    }

    private static Future<?> deleteInBackground(LinkedClient client) {
        return inBackground(() -> {
            queue(client, options -> options).control().delete(LONG);
            return true;
        });
    }
}
