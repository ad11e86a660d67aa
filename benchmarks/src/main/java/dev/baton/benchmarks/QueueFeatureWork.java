package dev.baton.benchmarks;

import static dev.baton.benchmarks.QueueWork.ITEM;
import static dev.baton.benchmarks.Round.TIMEOUT;

import dev.baton.benchmarks.Round.Result;
import dev.baton.queues.Codec;
import dev.baton.queues.PutOptions;
import dev.baton.queues.WorkQueue;
import java.time.Duration;
import java.util.Collections;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;

/** The work of {@link QueueWork} on queues with de-duplication or priorities. */
final class QueueFeatureWork {
    static final int LEVELS = 3;

    private QueueFeatureWork() {}

    /** Every put has a de-duplication id. With a period, each put at that interval repeats the id of an earlier one. */
    static Result deduplicatedPuts(Round round, int repeatPeriod) throws Exception {
        return deduplicatedPuts(round, builder(round), repeatPeriod);
    }

    static Result deduplicatedPuts(Round round, WorkQueue.Builder<byte[]> builder, int repeatPeriod) throws Exception {
        WorkQueue<byte[]> queue = open(round, builder.deduplicationWindow(Duration.ofMinutes(5)));
        Semaphore window = new Semaphore(QueueWork.UNCONFIRMED_PUTS);
        AtomicLong puts = new AtomicLong();
        AtomicLong ids = new AtomicLong();
        Result result = QueueWork.timePuts(round, window, () -> {
            boolean repeats = repeatPeriod > 0 && puts.incrementAndGet() % repeatPeriod == 0;
            // Halfway back, so that most repeats meet a stored marker and not a put of their own batch.
            long id = repeats ? ids.get() / 2 : ids.getAndIncrement();
            var unused = queue.putAsync(ITEM, PutOptions.NONE.withDeduplicationId("order-" + id))
                    .thenRun(window::release);
        });
        QueueWork.require(queue.stats(TIMEOUT).ready() == ids.get(), "Baton did not store each id once");
        return result;
    }

    /** The backlog is spread evenly over the levels. */
    static Result prioritizedDrain(Round round) throws Exception {
        return prioritizedDrain(round, builder(round));
    }

    static Result prioritizedDrain(Round round, WorkQueue.Builder<byte[]> builder) throws Exception {
        WorkQueue<byte[]> queue = open(round, builder.priorities(LEVELS));
        int backlog = QueueWork.backlog(round);
        for (int batch = 0; batch < backlog / QueueWork.BATCH; batch++) {
            queue.putAll(
                    Collections.nCopies(QueueWork.BATCH, ITEM), PutOptions.NONE.withPriority(batch % LEVELS), TIMEOUT);
        }
        return round.time(() -> QueueWork.drain(queue, backlog));
    }

    private static WorkQueue.Builder<byte[]> builder(Round round) throws InterruptedException {
        return WorkQueue.builder(round.session(), round.path(), Codec.bytes());
    }

    private static WorkQueue<byte[]> open(Round round, WorkQueue.Builder<byte[]> builder) throws InterruptedException {
        WorkQueue<byte[]> queue = round.closing(builder.build());
        queue.settings(TIMEOUT);
        return queue;
    }
}
