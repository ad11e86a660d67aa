package dev.baton.benchmarks;

import static dev.baton.benchmarks.QueueWork.ITEM;
import static dev.baton.benchmarks.QueueWork.require;
import static dev.baton.benchmarks.Report.millis;

import dev.baton.queues.Codec;
import dev.baton.queues.ItemState;
import dev.baton.queues.PutOptions;
import dev.baton.queues.QueueConsumer;
import dev.baton.queues.QueueControl;
import dev.baton.queues.SettingsUpdate;
import dev.baton.queues.WorkQueue;
import dev.baton.redis.RedisStore;
import dev.baton.session.SessionManager;
import dev.baton.testkit.ChildJvm;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.stream.Stream;

/**
 * Times the controls and an urgent item on a backlog of 1,000,000. The client has a JVM of its own with 128 MB of heap, and
 * prints a line for each figure.
 */
final class LargeBacklog {
    private static final int ITEMS = 1_000_000;
    private static final int URGENT_ITEMS = 20;
    private static final long URGENT_TARGET = Duration.ofMillis(250).toNanos();
    private static final Duration PATIENCE = Duration.ofMinutes(10);
    private static final String END = "end";

    private final WorkQueue<byte[]> queue;
    private final QueueControl control;

    private LargeBacklog(WorkQueue<byte[]> queue) {
        this.queue = queue;
        this.control = queue.control();
    }

    static List<Scenario> scenarios() {
        return scenarios((name, bench) -> measure(name, bench, bench.servers().connectString()));
    }

    static List<Scenario> scenariosOnRedis() {
        return scenarios((name, bench) -> {
            try (RedisServer server = RedisServer.start(bench.servers())) {
                measure(name, bench, server.uri());
            }
        });
    }

    private static List<Scenario> scenarios(Scenario.Measurement measurement) {
        return Stream.of("urgent", "ready-controls", "delayed-controls")
                .map(name -> new Scenario(name, measurement))
                .toList();
    }

    /** The store is a Redis URI or ZooKeeper's connect string. */
    private static void measure(String name, Bench bench, String store) throws Exception {
        try (Round round = bench.newRound(Network.LOOPBACK);
                ChildJvm client = ChildJvm.start(List.of("-Xmx128m"), LargeBacklog.class, store, round.path(), name)) {
            for (String line = next(client); !line.equals(END); line = next(client)) {
                String[] cells = line.split("\t", -1);
                bench.report().row(QueueSuite.FIGURE, name, cells[0], cells[1], cells[2]);
            }
        }
    }

    private static String next(ChildJvm client) throws Exception {
        return client.awaitLine("= ", PATIENCE).substring(2);
    }

    public static void main(String[] args) throws Exception {
        try (WorkQueue<byte[]> queue = open(args[0], args[1]);
                WorkQueue<byte[]> producer = open(args[0], args[1])) {
            LargeBacklog backlog = new LargeBacklog(queue);
            switch (args[2]) {
                case "urgent" -> backlog.urgent(producer);
                case "ready-controls" -> backlog.readyControls();
                default -> backlog.delayedControls();
            }
        }
        System.out.println("= " + END);
    }

    /** Each has a connection of its own, which ends with the JVM. */
    private static WorkQueue<byte[]> open(String store, String path) {
        WorkQueue.Builder<byte[]> builder = store.startsWith("redis://")
                ? RedisStore.server(store).build().workQueue(path, Codec.bytes())
                : WorkQueue.builder(SessionManager.builder(store).build(), path, Codec.bytes());
        return builder.priorities(QueueFeatureWork.LEVELS).build();
    }

    /** It starts with more, so that a million are left behind the last urgent item, and to delete. */
    private void urgent(WorkQueue<byte[]> producer) throws Exception {
        fill(ITEMS + ITEMS / 5, PutOptions.NONE);
        Semaphore arrived = new Semaphore(0);
        Semaphore handled = new Semaphore(0);
        List<Double> waits = new ArrayList<>();
        try (QueueConsumer consumer = queue.consume(
                QueueWork.CONCURRENCY, delivery -> (delivery.priority() > 0 ? arrived : handled).release())) {
            // The consumer reaches its full speed first.
            QueueWork.acquire(handled, 30_000);
            for (int i = 0; i < URGENT_ITEMS; i++) {
                QueueWork.acquire(handled, 1_000);
                long start = System.nanoTime();
                producer.put(ITEM, PutOptions.NONE.withPriority(QueueFeatureWork.LEVELS - 1), PATIENCE);
                QueueWork.acquire(arrived, 1);
                waits.add((double) (System.nanoTime() - start));
                handled.drainPermits();
            }
        }
        require(queue.stats(PATIENCE).ready() >= ITEMS, "The backlog fell below " + ITEMS);
        Spread spread = Spread.of(waits);
        print("From an urgent put to its handler, median", millis(spread.median()), Report.NONE);
        print(
                "The longest of " + URGENT_ITEMS,
                millis(spread.max()),
                Report.verdict("250 ms", spread.max() <= URGENT_TARGET));
        time("Delete the queue", () -> control.delete(PATIENCE));
    }

    private void readyControls() throws Exception {
        String last = fill(ITEMS, PutOptions.NONE);
        time("Count", () -> require(queue.stats(PATIENCE).ready() == ITEMS, "The count is wrong"));
        time("Pause", () -> control.pause(PATIENCE));
        time("Change maxAttempts", () -> control.updateSettings(SettingsUpdate.NONE.withMaxAttempts(3), PATIENCE));
        peek(ItemState.READY);
        time("Remove the last", () -> require(control.remove(last, PATIENCE), "The item was not removed"));
        purge();
    }

    private void delayedControls() throws Exception {
        String last = fill(ITEMS, PutOptions.ofDelay(Duration.ofDays(1)));
        peek(ItemState.DELAYED);
        time("Cancel one", () -> require(queue.cancel(last, PATIENCE), "The item was not cancelled"));
        purge();
    }

    private void peek(ItemState state) throws Exception {
        time("Peek at 100", () -> require(control.peek(state, 100, PATIENCE).size() == 100, "Too few were seen"));
    }

    private void purge() throws Exception {
        time("Purge the rest", () -> require(control.purge(PATIENCE) == ITEMS - 1, "Not all were purged"));
    }

    /** Returns the last id. */
    private String fill(int items, PutOptions options) throws InterruptedException {
        List<byte[]> batch = Collections.nCopies(10 * QueueWork.BATCH, ITEM);
        String last = "";
        for (int put = 0; put < items; put += batch.size()) {
            last = queue.putAll(batch, options, PATIENCE).get(batch.size() - 1);
        }
        return last;
    }

    private static void time(String figure, Round.Operation operation) throws Exception {
        long start = System.nanoTime();
        operation.run();
        print(figure, millis((double) (System.nanoTime() - start)), Report.NONE);
    }

    private static void print(String figure, String measured, String target) {
        System.out.println("= " + String.join("\t", figure, measured, target));
    }
}
