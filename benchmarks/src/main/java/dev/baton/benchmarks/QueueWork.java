package dev.baton.benchmarks;

import static dev.baton.benchmarks.Round.TIMEOUT;
import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.baton.benchmarks.Round.Result;
import dev.baton.queues.Codec;
import dev.baton.queues.QueueConsumer;
import dev.baton.queues.WorkQueue;
import dev.baton.session.SessionManager;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeoutException;
import java.util.stream.IntStream;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.recipes.queue.DistributedQueue;
import org.apache.curator.framework.recipes.queue.MultiItem;
import org.apache.curator.framework.recipes.queue.QueueBuilder;
import org.apache.curator.framework.recipes.queue.QueuePutListener;
import org.apache.curator.framework.recipes.queue.QueueSerializer;
import org.apache.curator.framework.state.ConnectionState;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.ZooKeeper;
import org.jspecify.annotations.Nullable;

/** Putting and draining 100-byte items, by Baton, by Curator's queue and by bare transactions. */
final class QueueWork {
    static final byte[] ITEM = new byte[100];
    static final int CONCURRENCY = 4;
    /** Curator lists its whole backlog again and again, so it does best with a short one. */
    private static final int CURATOR_BACKLOG = 300;

    private static final int DRAINED_PER_SECOND = 50_000;
    static final int UNCONFIRMED_PUTS = 5_000;
    static final int BATCH = 1_000;

    private QueueWork() {}

    static WorkQueue<byte[]> queue(SessionManager session, String path) throws InterruptedException {
        WorkQueue<byte[]> queue =
                WorkQueue.builder(session, path, Codec.bytes()).build();
        queue.settings(TIMEOUT);
        return queue;
    }

    static WorkQueue<byte[]> queue(Round round) throws InterruptedException {
        return round.closing(queue(round.session(), round.path()));
    }

    static Result batonPuts(Round round) throws Exception {
        return puts(round, queue(round));
    }

    static Result puts(Round round, WorkQueue<byte[]> queue) throws Exception {
        Semaphore window = new Semaphore(UNCONFIRMED_PUTS);
        Result result = timePuts(round, window, () -> {
            // A put that fails never frees its permit, which fails the round.
            var unused = queue.putAsync(ITEM).thenRun(window::release);
        });
        require(queue.stats(TIMEOUT).ready() == result.operations(), "Baton did not store every put once");
        return result;
    }

    static Result curatorPuts(Round round) throws Exception {
        Semaphore window = new Semaphore(UNCONFIRMED_PUTS);
        DistributedQueue<byte[]> queue = round.closing(curatorQueue(round.curator(), round.path(), null));
        queue.getPutListenerContainer().addListener(new QueuePutListener<>() {
            @Override
            public void putCompleted(byte[] item) {
                window.release();
            }

            @Override
            public void putMultiCompleted(MultiItem<byte[]> items) {}
        });
        queue.start();
        return timePuts(round, window, () -> queue.put(ITEM, 1, MINUTES));
    }

    /** Counts a put only once it is confirmed. */
    static Result timePuts(Round round, Semaphore window, Round.Operation put) throws Exception {
        return round.time(() -> {
            long count = 0;
            for (long end = System.nanoTime() + round.length().toNanos(); System.nanoTime() - end < 0; count++) {
                acquire(window, 1);
                put.run();
            }
            acquire(window, UNCONFIRMED_PUTS);
            return count;
        });
    }

    static Result barePuts(Round round) throws Exception {
        ZooKeeper zooKeeper = bare(round);
        return round.time(() -> {
            long count = 0;
            for (long end = System.nanoTime() + round.length().toNanos(); System.nanoTime() - end < 0; count += BATCH) {
                zooKeeper.multi(creates(round.path()));
            }
            return count;
        });
    }

    static Result batonDrain(Round round) throws Exception {
        int backlog = backlog(round);
        WorkQueue<byte[]> queue = queue(round);
        fill(queue, backlog);
        return round.time(() -> drain(queue, backlog));
    }

    static void fill(WorkQueue<byte[]> queue, int items) throws InterruptedException {
        for (int left = items; left > 0; left -= 10 * BATCH) {
            queue.putAll(Collections.nCopies(Math.min(left, 10 * BATCH), ITEM), TIMEOUT);
        }
    }

    /** From starting a consumer until it has handled the items and its acknowledgements are stored. */
    static long drain(WorkQueue<byte[]> queue, int items) throws Exception {
        CountDownLatch left = new CountDownLatch(items);
        try (QueueConsumer consumer = queue.consume(CONCURRENCY, delivery -> left.countDown())) {
            require(left.await(TIMEOUT.toNanos(), NANOSECONDS), "Baton did not deliver every item");
        }
        return items;
    }

    static Result curatorDrain(Round round) throws Exception {
        CuratorFramework client = round.curator();
        Semaphore handled = new Semaphore(0);
        long nanos = 0;
        long items = 0;
        List<Result> parts = new ArrayList<>();
        while (nanos < round.length().toNanos()) {
            String path = round.path() + "/" + parts.size();
            round.servers().client().create().creatingParentsIfNeeded().forPath(path + "/items");
            round.servers().client().create().forPath(path + "/locks");
            try (DistributedQueue<byte[]> producer =
                    curatorQueue(round.servers().client(), path, null)) {
                producer.start();
                for (int i = 0; i < CURATOR_BACKLOG; i++) {
                    producer.put(ITEM);
                }
                require(producer.flushPuts(TIMEOUT.toNanos(), NANOSECONDS), "Curator did not store its puts");
            }
            try (DistributedQueue<byte[]> consumer = curatorQueue(client, path, handled::release)) {
                Result part = round.time(() -> {
                    consumer.start();
                    acquire(handled, CURATOR_BACKLOG);
                    return (long) CURATOR_BACKLOG;
                });
                parts.add(part);
                nanos += part.nanos();
                items += part.operations();
            }
        }
        return new Result(
                items,
                nanos,
                parts.get(0).waits(),
                parts.stream().mapToLong(Result::requests).sum(),
                parts.stream().mapToLong(Result::bytes).sum());
    }

    /** Reads and deletes items whose names it knows, and claims nothing. */
    static Result bareDrain(Round round) throws Exception {
        ZooKeeper zooKeeper = bare(round);
        int backlog = backlog(round);
        for (int made = 0; made < backlog; made += BATCH) {
            zooKeeper.multi(creates(round.path()));
        }
        return round.time(() -> {
            for (int from = 0; from < backlog; from += BATCH) {
                // The leading 1 is dropped: it only pads the number to ten digits.
                List<String> paths = IntStream.range(from, from + BATCH)
                        .mapToObj(n -> round.path() + "/"
                                + Long.toString(10_000_000_000L + n).substring(1))
                        .toList();
                zooKeeper.multi(paths.stream().map(Op::getData).toList());
                zooKeeper.multi(paths.stream().map(path -> Op.delete(path, -1)).toList());
            }
            return (long) backlog;
        });
    }

    static int backlog(Round round) {
        return (int) Math.max(1, round.length().toMillis() * DRAINED_PER_SECOND / 1000 / BATCH) * BATCH;
    }

    private static ZooKeeper bare(Round round) throws Exception {
        CuratorFramework client = round.curator();
        client.create().forPath(round.path());
        return client.getZookeeperClient().getZooKeeper();
    }

    private static List<Op> creates(String parent) {
        return Collections.nCopies(
                BATCH, Op.create(parent + "/", ITEM, ZooDefs.Ids.OPEN_ACL_UNSAFE, CreateMode.PERSISTENT_SEQUENTIAL));
    }

    /** With {@code lockPath}, without which it loses the items of a consumer that dies. */
    static DistributedQueue<byte[]> curatorQueue(CuratorFramework client, String path, @Nullable Runnable handler) {
        QueueSerializer<byte[]> asIs = new QueueSerializer<>() {
            @Override
            public byte[] serialize(byte[] item) {
                return item;
            }

            @Override
            public byte[] deserialize(byte[] bytes) {
                return bytes;
            }
        };
        return QueueBuilder.builder(client, handler == null ? null : new CuratorHandler(handler), asIs, path + "/items")
                .lockPath(path + "/locks")
                .buildQueue();
    }

    private record CuratorHandler(Runnable handler)
            implements org.apache.curator.framework.recipes.queue.QueueConsumer<byte[]> {
        @Override
        public void consumeMessage(byte[] item) {
            handler.run();
        }

        @Override
        public void stateChanged(CuratorFramework client, ConnectionState state) {}
    }

    static void acquire(Semaphore semaphore, int permits) throws InterruptedException, TimeoutException {
        if (!semaphore.tryAcquire(permits, TIMEOUT.toNanos(), NANOSECONDS)) {
            throw new TimeoutException("A queue stopped making progress");
        }
    }

    static void require(boolean condition, String message) {
        if (!condition) {
            throw new IllegalStateException(message);
        }
    }
}
