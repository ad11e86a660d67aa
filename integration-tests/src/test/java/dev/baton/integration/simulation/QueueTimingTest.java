package dev.baton.integration.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.queues.Codec;
import dev.baton.queues.PutOptions;
import dev.baton.queues.QueueConsumer;
import dev.baton.queues.RetryLaterException;
import dev.baton.queues.WorkQueue;
import dev.baton.queues.internal.zk.store.Layout;
import dev.baton.queues.internal.zk.store.MarkerSweep;
import dev.baton.queues.internal.zk.store.QueueNodes;
import dev.baton.session.internal.runtime.Futures;
import dev.baton.session.internal.wire.Op;
import io.micrometer.core.instrument.composite.CompositeMeterRegistry;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A work queue on a virtual clock: wall clocks that are set, and writes that arrive at the worst moment. */
class QueueTimingTest {
    private static final Duration HOUR = Duration.ofHours(1);
    private static final Duration BACKOFF = Duration.ofSeconds(12);

    private final World world = new World(1, null);
    private final Ensemble ensemble =
            new Ensemble(world, new Ensemble.Settings(3, 60 * World.SECOND, World.SECOND, 5, true));
    private final Client client = newClient("first");
    private final List<String> handled = new ArrayList<>();

    private Client newClient(String name) {
        return new Client(ensemble, 0, name, new CompositeMeterRegistry());
    }

    private static WorkQueue.Builder<String> builder(Client client) {
        return WorkQueue.builder(client, "/q", Codec.utf8()).backoff(BACKOFF, BACKOFF);
    }

    private WorkQueue<String> queue(boolean ordered) {
        return (ordered ? builder(client).partitions(1) : builder(client)).build();
    }

    /** The very first delivery fails with the error, if there is one. */
    private QueueConsumer consume(WorkQueue<String> queue, RuntimeException error) {
        return queue.consumeAsync(1, delivery -> {
            handled.add(delivery.item());
            return error != null && handled.size() == 1
                    ? CompletableFuture.failedFuture(error)
                    : CompletableFuture.completedFuture(true);
        });
    }

    private void pass(int seconds) {
        long end = world.now() + seconds * World.SECOND;
        while (world.step(end)) {
            assertThat(world.violation()).isEmpty();
        }
    }

    @Test
    void delayEndsWithinSecondsOfTheClockBeingSetPastIt() {
        WorkQueue<String> queue = queue(false);
        consume(queue, null);
        queue.putAsync("due", PutOptions.ofDelay(Duration.ofMinutes(30)));
        queue.putAsync("not due", PutOptions.ofDelay(Duration.ofMinutes(90)));
        pass(5);
        assertThat(handled).isEmpty();

        client.host.moveClock(HOUR);
        pass(3);
        assertThat(handled).containsExactly("due");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void waitForARetryEndsWithinSecondsOfTheClockBeingSetPastIt(boolean ordered) {
        WorkQueue<String> queue = queue(ordered);
        consume(queue, new RetryLaterException(Duration.ofMinutes(30)));
        queue.putAsync("x");
        pass(60);
        assertThat(handled).hasSize(1);

        client.host.moveClock(HOUR);
        pass(3);
        assertThat(handled).hasSize(2);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void backoffKeepsItsLengthWhenTheClockIsSetBack(boolean ordered) {
        WorkQueue<String> queue = queue(ordered);
        consume(queue, new IllegalStateException());
        queue.putAsync("retried");
        queue.putAsync("delayed", PutOptions.ofDelay(Duration.ofSeconds(8)));
        pass(2);

        client.host.moveClock(HOUR.negated());
        pass(3);
        assertThat(handled).containsExactly("retried");
        pass(10);
        assertThat(handled).containsExactly("retried", "retried");
    }

    @Test
    void backoffThatBeginsAfterTheClockWasSetBackIsNotCutShort() {
        WorkQueue<String> queue = queue(false);
        consume(queue, new IllegalStateException());
        pass(2);
        client.host.moveClock(Duration.ofSeconds(-15));
        pass(2);

        queue.putAsync("x");
        pass(5);
        assertThat(handled).hasSize(1);
        pass(10);
        assertThat(handled).hasSize(2);
    }

    @Test
    void consumerWhoseClockIsBehindWaitsInPlaceAsLongAsTheHandlerAsked() {
        WorkQueue<String> queue = queue(true);
        QueueConsumer first = consume(queue, new RetryLaterException(Duration.ofSeconds(40)));
        queue.putAsync("x");
        pass(2);
        first.stop();
        Client behind = newClient("behind");
        behind.host.moveClock(HOUR.negated());
        consume(builder(behind).build(), null);

        pass(35);
        assertThat(handled).hasSize(1);
        pass(10);
        assertThat(handled).hasSize(2);
    }

    @Test
    void idleConsumerThatWakesLateTakesAReturnedItemBeforeANewOne() {
        Client other = newClient("other");
        WorkQueue<String> producer = builder(other).build();
        producer.putAsync("returned");
        builder(other).build().consumeAsync(1, delivery -> new CompletableFuture<>());
        pass(2);
        consume(queue(false), null);
        pass(2);

        client.host.pauseUntil(world.now() + 4 * World.SECOND);
        String claim = ensemble.tree().get("/q/claims").children().iterator().next();
        ensemble.writeByHand(
                Op.delete("/q/claims/" + claim),
                History.persistent("/q/returned/" + claim.substring(0, claim.indexOf('_')), ""),
                new Layout("/q").signalReady());
        pass(1);
        producer.putAsync("new");
        pass(4);
        assertThat(handled).containsExactly("returned", "new");
    }

    @Test
    void windowFollowsTheServersClockAndNotTheProducers() {
        WorkQueue<String> queue = builder(client).deduplicationWindow(BACKOFF).build();
        String first = put(queue);
        client.host.moveClock(HOUR);
        assertThat(put(queue)).isEqualTo(first);

        client.host.moveClock(HOUR.multipliedBy(-2));
        pass(12);
        assertThat(put(queue)).isNotEqualTo(first);
    }

    /** The new marker has the same path and the same version as the expired one that the slow producer has read. */
    @Test
    void slowProducerDoesNotTakeOverAMarkerThatWasDeletedAndMadeAgain() {
        WorkQueue<String> slow = builder(client).deduplicationWindow(BACKOFF).build();
        Client other = newClient("other");
        put(slow);
        put(slow);
        pass(11);
        // Having met a repeat, it reads first: it takes the time twice, to count and to read, and then sends its put.
        client.host.onNextWrite(() -> client.host.onNextWrite(() ->
                client.host.onNextWrite(() -> client.handle().socket().up.stallUntil(world.now() + 8 * World.SECOND))));
        CompletableFuture<String> late = slow.putAsync("x", PutOptions.NONE.withDeduplicationId("a"));
        pass(1);
        Futures.logFailure(Futures.onLoop(other.core().loop(), () -> sweepAll(other)));
        pass(1);
        String id = put(builder(other).build());
        assertThat(late).isNotDone();

        pass(7);
        assertThat(late).isCompletedWithValue(id);
    }

    private static CompletableFuture<Boolean> sweepAll(Client client) {
        MarkerSweep sweep = new MarkerSweep(new QueueNodes(client.core().session(), new Layout("/q")), BACKOFF);
        return sweep.survey().thenCompose(survey -> sweep.free(survey, 1)).thenApply(freed -> true);
    }

    private String put(WorkQueue<String> queue) {
        CompletableFuture<String> id = queue.putAsync("x", PutOptions.NONE.withDeduplicationId("a"));
        pass(1);
        assertThat(id).isCompleted();
        return id.join();
    }
}
