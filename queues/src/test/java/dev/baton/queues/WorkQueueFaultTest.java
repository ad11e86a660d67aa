package dev.baton.queues;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.session.DeadlineExceededException;
import dev.baton.session.OutcomeUnknownException;
import dev.baton.session.SessionManager;
import dev.baton.session.SessionState;
import dev.baton.testkit.Link;
import dev.baton.testkit.SeenRequest;
import dev.baton.testkit.internal.GhostSession;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.function.Predicate;
import org.apache.zookeeper.KeeperException;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WorkQueueFaultTest extends ZooKeeperFixture {
    @Test
    void putIsNotRepeatedWhenItsItemIsGoneBeforeTheProducerReconnects() throws Exception {
        LinkedClient client = linked();
        WorkQueue<String> consumer = queue();
        List<String> handled = collect(consumer);
        Future<?> lost = client.link.loseReplyAndCut(LinkedClient::isPut);
        CompletableFuture<String> put = queue(client, options -> options).putAsync("once");
        lost.get(30, SECONDS);
        eventually(() -> assertThat(handled).containsExactly("once"));
        awaitEmpty(consumer);

        client.link.heal();
        put.get(30, SECONDS);
        awaitEmpty(consumer);
        assertThat(handled).containsExactly("once");
    }

    @ParameterizedTest
    @CsvSource({"put, request", "put, reply", "claim, request", "claim, reply", "ack, request", "ack, reply"})
    void lostMessageChangesNothing(String step, String what) throws Exception {
        LinkedClient client = linked();
        Predicate<SeenRequest> which = switch (step) {
            case "put" -> LinkedClient::isPut;
            case "claim" -> LinkedClient::isClaim;
            default -> LinkedClient::isSettlement;
        };
        Future<?> lost = what.equals("reply") ? client.link.loseReply(which) : client.link.loseRequest(which);
        WorkQueue<String> queue = queue(client, options -> options);
        numbers(2_500).stream().map(queue::putAsync).toList().forEach(CompletableFuture::join);

        assertThat(drain(queue)).isEqualTo(numbers(2_500));
        assertThat(lost).isDone();
        assertThat(children("/claims")).isEmpty();
    }

    @Test
    void putThatTimesOutUnsentIsNeverStored() throws Exception {
        LinkedClient client = linked();
        WorkQueue<String> queue = queue(client, options -> options);
        queue.put("before", LONG);
        client.link.cut();
        eventually(() -> assertThat(client.session.state()).isEqualTo(SessionState.SUSPENDED));

        assertThatThrownBy(() -> queue.put("never", SHORT)).isInstanceOf(DeadlineExceededException.class);
        CompletableFuture<String> patient = queue.putAsync("after");
        client.link.heal();
        patient.get(30, SECONDS);
        assertThat(drain(queue)).containsExactly("before", "after");
    }

    @Test
    void putThatCannotBeSettledIsReportedAsUnknown() throws Exception {
        LinkedClient client = linked();
        WorkQueue<String> queue = queue(client, options -> options);
        Future<?> lost = client.link.loseReplyAndCut(LinkedClient::isPut);
        CompletableFuture<String> put = queue.putAsync("unknown");
        lost.get(30, SECONDS);
        CompletableFuture<String> next = queue.putAsync("next");
        client.crash();
        client.recover();

        assertThatThrownBy(() -> put.get(30, SECONDS)).hasCauseInstanceOf(OutcomeUnknownException.class);
        next.get(30, SECONDS);
        assertThat(drain(queue)).containsExactly("unknown", "next");
    }

    @Test
    void putThatAGhostSessionLeftInFlightCannotLandBehindALaterOne() throws Exception {
        LinkedClient client = linked();
        WorkQueue<String> queue = queue(client, options -> options);
        queue.put("before", LONG);
        String producer = path + "/producers/" + children("/producers").get(0);
        int version = zooKeeper.client().checkExists().forPath(producer).getVersion();
        Future<?> lost = client.link.loseRequestAndCut(LinkedClient::isPut);
        CompletableFuture<String> put = queue.putAsync("unknown");
        lost.get(30, SECONDS);
        GhostSession.leaveBehind(client.session.curator());
        assertThatThrownBy(() -> put.get(30, SECONDS)).hasCauseInstanceOf(OutcomeUnknownException.class);
        client.link.heal();

        queue.put("next", LONG);

        // The lost transaction starts with this operation, so it would fare the same if it arrived now.
        assertThatThrownBy(
                        () -> zooKeeper.client().setData().withVersion(version).forPath(producer))
                .isInstanceOfAny(KeeperException.BadVersionException.class, KeeperException.NoNodeException.class);
        assertThat(drain(queue)).containsExactly("before", "next");
    }

    @Test
    void readsThatTimeOutInAnOutageLeaveNothingToSend() throws Exception {
        LinkedClient client = linked();
        WorkQueue<String> queue = queue(client, options -> options);
        queue.settings(LONG);
        client.link.cut();
        eventually(() -> assertThat(client.session.state()).isEqualTo(SessionState.SUSPENDED));
        Duration brief = Duration.ofMillis(1);
        List<ThrowingCallable> reads = List.of(
                () -> queue.stats(brief),
                () -> queue.settings(brief),
                () -> queue.deadLetters().list(1, brief),
                () -> queue.deadLetters().purgeAll(brief));
        reads.forEach(read -> assertThatThrownBy(read).isInstanceOf(DeadlineExceededException.class));
        client.link.resetCounts();
        client.link.heal();

        queue.stats(LONG);

        assertThat(client.link.requests())
                .filteredOn(request -> request.kind() == SeenRequest.Kind.MULTI_READ)
                .filteredOn(request -> request.paths().contains(path))
                .hasSize(1);
    }

    @Test
    void cutOffConsumerKnowsOfItsLossBeforeAnotherHasTheItem() throws Exception {
        Link link = zooKeeper.newLink();
        try (link;
                SessionManager session = SessionManager.builder(link.connectString())
                        .sessionTimeout(Duration.ofSeconds(3))
                        .build()) {
            WorkQueue<String> other = queue();
            other.put("only", LONG);
            PolledDelivery<String> first =
                    take(WorkQueue.builder(session, path, Codec.utf8()).build());
            link.blackhole();

            take(other);
            assertThat(first.isValid()).isFalse();
            link.heal();
        }
    }

    @Test
    void consumerOutlivesAGhostSessionAndGetsItsItemBack() throws Exception {
        try (SessionManager session = SessionManager.builder(zooKeeper.connectString())
                .sessionTimeout(Duration.ofSeconds(3))
                .build()) {
            WorkQueue<String> queue =
                    WorkQueue.builder(session, path, Codec.utf8()).build();
            queue.put("only", LONG);
            PolledDelivery<String> first = take(queue);
            GhostSession.leaveBehind(session.curator());

            assertThat(take(queue).attempt()).isEqualTo(2);
            assertThat(first.isValid()).isFalse();
        }
    }

    @Test
    void busyConsumerReturnsADeadOnesClaim() throws Exception {
        LinkedClient doomed = linked();
        WorkQueue<String> queue = queue();
        queue.putAll(List.of("orphan", "slow"), LONG);
        take(queue(doomed, options -> options));
        CountDownLatch running = new CountDownLatch(1);
        CountDownLatch finish = new CountDownLatch(1);
        queue.consume(1, delivery -> {
            running.countDown();
            finish.await();
        });
        running.await();
        doomed.crash();

        eventually(() -> assertThat(queue.stats(LONG).ready()).isOne());
        finish.countDown();
        awaitEmpty(queue);
    }

    @Test
    void itemThatKillsItsConsumerIsDeadLetteredAndItsNeighboursAreNot() throws Exception {
        WorkQueue<String> queue = queue(options -> options.maxAttempts(2));
        queue.putAll(numbers(200), LONG);
        List<String> handled = new CopyOnWriteArrayList<>();
        for (int death = 0; death < 2; death++) {
            LinkedClient doomed = linked();
            CountDownLatch dead = new CountDownLatch(1);
            WorkQueue<String> victim = queue(doomed, options -> options);
            victim.consumeAsync(1, delivery -> {
                if (!delivery.item().equals("100")) {
                    return CompletableFuture.completedFuture(handled.add(delivery.item()));
                }
                doomed.crash();
                dead.countDown();
                return new CompletableFuture<>();
            });
            assertThat(dead.await(45, SECONDS)).isTrue();
        }

        handled.addAll(drain(queue));
        assertThat(handled.stream().distinct()).hasSize(199).doesNotContain("100");
        assertThat(queue.deadLetters().list(10, LONG)).singleElement().satisfies(letter -> {
            assertThat(letter.bytes()).asString().isEqualTo("100");
            assertThat(letter.attempts()).isEqualTo(2);
        });
    }

    @Test
    void handlersOfTwoConsumersCanBothCloseTheirQueue() throws Exception {
        WorkQueue<String> queue = queue();
        CountDownLatch running = new CountDownLatch(2);
        CountDownLatch closed = new CountDownLatch(2);
        for (int i = 0; i < 2; i++) {
            queue.consume(1, delivery -> {
                running.countDown();
                running.await();
                queue.close();
                closed.countDown();
            });
        }
        queue().putAll(numbers(2), LONG);

        assertThat(closed.await(30, SECONDS)).isTrue();
        awaitEmpty(queue());
    }

    @Test
    void closingTheSessionFlushesAcknowledgementsAndPuts() throws Exception {
        LinkedClient client = linked();
        WorkQueue<String> queue = queue(client, options -> options);
        queue.put("handled", LONG);
        QueueConsumer consumer = queue.consume(1, delivery -> client.link.delay(Duration.ofMillis(100)));
        eventually(() -> assertThat(meters.get("baton.queue.handling").timers()).anyMatch(timer -> timer.count() == 1));
        consumer.stop();
        queue.putAsync("put");
        client.session.close();

        consumer.whenStopped().toCompletableFuture().get(30, SECONDS);
        assertThat(drain(queue())).containsExactly("put");
    }
}
