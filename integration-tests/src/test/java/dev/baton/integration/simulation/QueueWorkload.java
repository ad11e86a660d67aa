package dev.baton.integration.simulation;

import dev.baton.queues.Codec;
import dev.baton.queues.Delivery;
import dev.baton.queues.PutOptions;
import dev.baton.queues.QueueConsumer;
import dev.baton.queues.RetryLaterException;
import dev.baton.queues.WorkQueue;
import dev.baton.queues.internal.QueueDriver;
import dev.baton.session.ClosedException;
import dev.baton.session.OutcomeUnknownException;
import dev.baton.session.internal.runtime.Futures;
import dev.baton.session.internal.wire.Op;
import dev.baton.session.internal.wire.Paths;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Producers who put bursts of items, and consumers who are slow, fail, stop and start again. A controlled queue also has
 * de-duplication, priorities unless it has partitions, and a {@link QueueOperator} in each process.
 */
final class QueueWorkload implements Workload {
    private static final List<Class<? extends Throwable>> POSSIBLE =
            List.of(ClosedException.class, OutcomeUnknownException.class, CancellationException.class);

    private final Stage stage;
    private final World world;
    private final String root;
    private final int partitions;
    private final int capacity;
    private final boolean limitsHandling;
    private final ItemChecker checker;
    private final Duration window;
    /** Null unless the queue is controlled. */
    private final ControlChecker controls;

    private final List<QueueOperator> operators = new ArrayList<>();
    private final List<Member> members = new ArrayList<>();
    private boolean stopped;

    private QueueWorkload(Stage stage, String root, int partitions, boolean controlled) {
        this.stage = stage;
        this.world = stage.world;
        this.root = root;
        this.partitions = partitions;
        this.capacity = world.chance(0.25) ? world.between(1, 5) : Integer.MAX_VALUE;
        this.limitsHandling = world.chance(0.2);
        this.checker = new ItemChecker(world, root, capacity);
        this.window = Duration.ofMillis(stage.plan.timeout() / World.MILLISECOND / world.between(1, 20));
        this.controls =
                controlled ? new ControlChecker(world, root, window.toMillis(), partitions == 0, checker) : null;
        if (controlled) {
            stage.ensemble.onCommit(controls::committed);
        }
        stage.ensemble.onCommit(checker::committed);
    }

    static Workload plain(Stage stage) {
        return new QueueWorkload(stage, "/queues/mail", 0, false);
    }

    static Workload partitioned(Stage stage) {
        return new QueueWorkload(stage, "/queues/orders", stage.world.between(1, 3), false);
    }

    static Workload controlled(Stage stage) {
        return new QueueWorkload(stage, "/queues/reminders", stage.world.pick(List.of(0, 0, 2)), true);
    }

    @Override
    public void start(Client client) {
        WorkQueue.Builder<String> builder = WorkQueue.builder(client, root, Codec.utf8())
                .maxAttempts(3)
                .backoff(Duration.ofMillis(20), Duration.ofSeconds(1));
        if (partitions > 0) {
            builder.partitions(partitions);
        }
        if (capacity != Integer.MAX_VALUE) {
            builder.capacity(capacity);
        }
        if (limitsHandling) {
            builder.handlingLimit(Duration.ofNanos(stage.plan.timeout() / 4));
        }
        if (controls != null) {
            builder.deduplicationWindow(window).acceptStoredSettings();
            if (partitions == 0) {
                builder.priorities(3);
            }
            QueueOperator operator = new QueueOperator(stage, client, root, controls);
            operators.add(operator);
            operator.start();
        }
        Member member = new Member(client, builder.build());
        members.add(member);
        client.host.after(stage.userTime(), member::produce);
        if (client.slot == 0 || world.chance(0.7)) {
            client.host.after(stage.userTime(), member::consume);
        }
    }

    /**
     * Deletes a client's node or an item. Without its folders the queue stops and says so, and a capacity can lose count
     * of an item that is deleted by hand, so those are left alone.
     */
    @Override
    public void editByHand() {
        List<String> targets = stage.outsider.below(root).stream()
                .filter(path -> {
                    Znode node = stage.ensemble.tree().get(path);
                    return node.owner() != 0 || (capacity == Integer.MAX_VALUE && ItemChecker.holdsItem(node));
                })
                .toList();
        if (!targets.isEmpty()) {
            stage.ensemble.writeByHand(Op.delete(world.pick(targets)));
        }
    }

    @Override
    public Optional<String> owed() {
        return checker.pending()
                .map(item -> item + " is neither acknowledged nor a dead letter")
                .or(() -> Stream.of("/claims", "/returned")
                        .flatMap(folder -> stage.outsider.below(root + folder).stream())
                        .filter(path -> !Paths.parent(path).equals(root))
                        .findFirst()
                        .map(run -> run + " has not been cleared away"))
                .or(() -> members.stream()
                        .filter(member -> member.client.isUp() && (member.unanswered > 0 || !member.putInCalm))
                        .findFirst()
                        .map(member -> "A put of " + member.client + " has no answer"));
    }

    @Override
    public void stop() {
        stopped = true;
        operators.forEach(QueueOperator::stop);
        // A producer that is left open gives its node up too, but only after a long idle time.
        boolean closes = world.chance(0.95);
        for (Member member : members) {
            member.client.host.soon(() -> member.stop(closes));
        }
    }

    @Override
    public boolean keeps(String path) {
        return path.startsWith(root + "/");
    }

    private final class Member {
        final Client client;
        private final WorkQueue<String> queue;
        private QueueConsumer consumer;
        int unanswered;
        boolean putInCalm;

        Member(Client client, WorkQueue<String> queue) {
            this.client = client;
            this.queue = queue;
        }

        void produce() {
            if (!client.isUp()) {
                return;
            }
            for (int i = stage.isCalm() ? 1 : world.pick(List.of(1, 1, 1, 2, 4)); i > 0; i--) {
                put();
            }
            putInCalm = stage.isCalm();
            if (!putInCalm) {
                long rest = world.chance(0.3) ? world.upTo(6 * world.latency()) : world.upTo(3 * stage.plan.timeout());
                client.host.after(Math.min(rest, stage.plan.storm() - world.now()), this::produce);
            }
        }

        private void put() {
            String key = partitions > 0 ? "key" + world.between(1, 3) : "";
            long delay = world.chance(controls == null ? 0.1 : 0.3) ? World.MILLISECOND + stage.userTime() : 0;
            PutOptions options =
                    (key.isEmpty() ? PutOptions.NONE : PutOptions.ofKey(key)).withDelay(Duration.ofNanos(delay));
            ItemChecker.Item item = checker.newItem(client.toString(), key, delay);
            String deduplicationId = controls != null && world.chance(0.6) ? "id" + world.between(1, 4) : "";
            if (!deduplicationId.isEmpty()) {
                options = options.withDeduplicationId(deduplicationId);
            }
            if (controls != null && partitions == 0) {
                item.priority = world.between(0, 2);
                options = options.withPriority(item.priority);
            }
            long putAt = world.wallMillis();
            Consumer<String> answered = id -> {
                if (controls == null || !controls.isRepeat(item, deduplicationId, putAt, id)) {
                    checker.confirmed(item, id);
                }
            };
            // An item larger than any before it seals its segment.
            CompletableFuture<String> stored =
                    queue.putAsync(item.text(world.chance(0.1) ? (int) world.spread(100, 20_000) : 0), options);
            unanswered++;
            Futures.onDone(stored, () -> unanswered--);
            client.onDone(stored, answered, error -> {
                stage.failed("The put of " + item, error, POSSIBLE);
                if (error instanceof ClosedException) {
                    checker.refused(item);
                }
            });
            if (world.chance(0.1)) {
                client.host.after(stage.userTime(), () -> stored.cancel(false));
            }
        }

        void consume() {
            if (stopped || !client.isUp()) {
                return;
            }
            consumer = queue.consumeAsync(world.between(1, 3), this::handle);
            client.onDone(
                    consumer.whenStopped(),
                    none -> client.host.after(stage.userTime(), this::consume),
                    error -> stage.failed("A consumer on " + client, error, List.of()));
            if (!stage.isCalm() && world.chance(0.4)) {
                client.host.after(world.upTo(stage.plan.storm() - world.now()), consumer::stop);
            }
        }

        void stop(boolean closes) {
            if (consumer != null) {
                consumer.stop();
            }
            if (closes) {
                Futures.logFailure(QueueDriver.close(queue));
            }
        }

        private CompletionStage<?> handle(Delivery<String> delivery) {
            client.requireOffLoop("A queue's handler");
            ItemChecker.Item item = checker.itemOf(delivery.item());
            ItemChecker.Handling handling = new ItemChecker.Handling(
                    item, client.core().session().id(), () -> !client.host.isDead() && delivery.isValid());
            checker.delivered(handling, delivery.id());
            boolean succeeds = item.number % 17 != 5 && world.chance(0.9);
            CompletableFuture<Void> work = new CompletableFuture<>();
            client.host.after(world.chance(0.6) ? 0 : stage.userTime(), () -> {
                checker.finished(handling, succeeds);
                if (succeeds) {
                    work.complete(null);
                } else if (controls != null && world.chance(0.2)) {
                    work.completeExceptionally(new RetryLaterException(Duration.ofNanos(stage.userTime())));
                } else {
                    work.completeExceptionally(new IOException("The handler fails on purpose"));
                }
            });
            return work;
        }
    }
}
