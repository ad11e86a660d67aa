package dev.baton.integration.neighbours;

import static dev.baton.integration.neighbours.Neighbour.WAIT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.baton.queues.Codec;
import dev.baton.queues.QueueConsumer;
import dev.baton.queues.WorkQueue;
import dev.baton.session.LimitExceededException;
import dev.baton.session.SessionManager;
import dev.baton.testkit.Link;
import dev.baton.testkit.LocalZooKeeper;
import dev.baton.testkit.ZooKeeperExtension;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Work queues with the largest items, and with more puts than the link can take. */
@ExtendWith(ZooKeeperExtension.class)
@Execution(ExecutionMode.CONCURRENT)
class NoisyQueuesTest {
    private static final int LARGE_ITEMS = 32;

    private final String path = "/" + UUID.randomUUID();

    @ParameterizedTest
    @ValueSource(ints = {10, 100})
    void theLargestItemsAllArrive(int megabits, LocalZooKeeper zooKeeper, Link link) throws Exception {
        try (SessionManager producer =
                SessionManager.builder(zooKeeper.connectString()).build()) {
            WorkQueue<byte[]> queue = queueAt(producer, path + "/queue");
            // Small items first, so that the consumer has no warning of the large ones.
            queue.putAll(Collections.nCopies(500, new byte[10]), WAIT);
            queue.putAll(Collections.nCopies(LARGE_ITEMS, new byte[WorkQueue.MAX_ITEM_BYTES]), WAIT);
        }
        Neighbour.assertUndisturbedBy(Consuming.class, link, megabits, path);
    }

    static final class Consuming implements Neighbour.Load {
        @Override
        public void run(SessionManager session, String path, CompletableFuture<Void> callbacksMayRun) throws Exception {
            callbacksMayRun.complete(null);
            CountDownLatch left = new CountDownLatch(500 + LARGE_ITEMS);
            try (QueueConsumer consumer = queueAt(session, path + "/queue").consume(16, delivery -> left.countDown())) {
                assertThat(left.await(WAIT.toSeconds(), TimeUnit.SECONDS)).isTrue();
            }
        }
    }

    @Test
    void aFloodOfPutsToManyQueuesIsRefusedAtOnce(Link link) throws Exception {
        Neighbour.assertUndisturbedBy(Producing.class, link, 10, path);
    }

    static final class Producing implements Neighbour.Load {
        @Override
        public void run(SessionManager session, String path, CompletableFuture<Void> callbacksMayRun) {
            List<WorkQueue<byte[]>> queues = IntStream.range(0, 20)
                    .mapToObj(i -> queueAt(session, path + "/" + i))
                    .toList();
            AtomicInteger stored = new AtomicInteger();
            int refused = 0;
            for (int i = 0; i < 2_000; i++) {
                CompletableFuture<String> put = queues.get(i % 20).putAsync(new byte[WorkQueue.MAX_ITEM_BYTES]);
                put.thenRun(stored::incrementAndGet);
                if (put.handle((id, error) -> error instanceof LimitExceededException)
                        .getNow(false)) {
                    refused++;
                }
            }
            assertThat(refused).isGreaterThan(1_800);
            // The first of them take longer than a lease lasts without a renewal.
            callbacksMayRun.complete(null);
            await().atMost(WAIT).until(() -> stored.get() >= 24);
        }
    }

    private static WorkQueue<byte[]> queueAt(SessionManager session, String path) {
        return WorkQueue.builder(session, path, Codec.bytes()).build();
    }
}
