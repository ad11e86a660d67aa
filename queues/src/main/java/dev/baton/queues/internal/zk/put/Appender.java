package dev.baton.queues.internal.zk.put;

import static dev.baton.queues.internal.zk.store.Steps.done;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.baton.queues.internal.Item;
import dev.baton.queues.internal.Outbox;
import dev.baton.queues.internal.Put;
import dev.baton.queues.internal.Settings;
import dev.baton.queues.internal.zk.store.Layout;
import dev.baton.queues.internal.zk.store.QueueNodes;
import dev.baton.queues.internal.zk.store.QueueState;
import dev.baton.queues.internal.zk.store.Records;
import dev.baton.queues.internal.zk.store.Setup;
import dev.baton.queues.internal.zk.store.Steps;
import dev.baton.queues.internal.zk.store.TimeIndex;
import dev.baton.queues.internal.zk.store.WriterNode;
import dev.baton.session.BatonException;
import dev.baton.session.OutcomeUnknownException;
import dev.baton.session.internal.client.Core;
import dev.baton.session.internal.client.Session;
import dev.baton.session.internal.runtime.Futures;
import dev.baton.session.internal.runtime.Scope;
import dev.baton.session.internal.wire.Op;
import dev.baton.session.internal.wire.WatchKind;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.apache.zookeeper.KeeperException.Code;
import org.jspecify.annotations.Nullable;

/**
 * The producer's protocol: stores the puts that wait in an outbox. Whatever arrives while one transaction is under way
 * shares the next, so batches grow with the load and a lone put waits for nothing.
 *
 * <p>It starts with no node. The first put makes a {@link WriterNode} and finds the {@link OpenSegments}. Each batch
 * then checks the {@link Capacity} and passes the {@link Deduplicator}, where the queue has those, and is sent. The node
 * is given up when idle or when the settings have changed, and made again when needed.
 *
 * <p>Only one transaction is under way at a time, and a refused batch goes back to the front of the outbox. So puts are
 * stored in the order in which they were made, each at most once. On the loop.
 */
public final class Appender implements Core.Observer {
    private static final int BATCH_ITEMS = 2_000;
    /** A producer that has been idle for this long gives up its node. */
    private static final long IDLE_LIMIT = SECONDS.toNanos(30);

    /** What lasts as long as one node in {@code producers/} does. */
    private record Producer(
            WriterNode writer,
            QueueState state,
            OpenSegments segments,
            TimeIndex delayed,
            @Nullable Deduplicator deduplicator) {
        Settings settings() {
            return state.settings();
        }
    }

    private final Core core;
    private final Layout layout;
    private final Setup setup;
    private final Outbox outbox;
    /** False for moves within the queue, which its capacity has counted already and which never create it. */
    private final boolean admits;

    private @Nullable Producer producer;

    /** The node whose last batch went unanswered. Its session may live on at the server, and still apply that batch. */
    private @Nullable WriterNode writerInDoubt;

    private boolean busy;
    private boolean roomChanged;
    private boolean closing;
    private final Scope whileProducing = new Scope();
    private final Scope whileIdle = new Scope();
    private final CompletableFuture<Void> closed = new CompletableFuture<>();

    public Appender(Core core, Layout layout, Setup setup, Outbox outbox, boolean admits) {
        this.core = core;
        this.layout = layout;
        this.setup = setup;
        this.outbox = outbox;
        this.admits = admits;
    }

    /** Takes the next step, unless one is under way. */
    public void advance() {
        if (busy) {
            return;
        }
        whileIdle.reset();
        Producer current = producer;
        if (current != null && current.writer().gone().isDone()) {
            endProducer();
            current = null;
        }
        if (outbox.rest()) {
            rest(current);
        } else if (current == null) {
            await(QueueNodes.onAnySession(core, layout, this::beginProducer));
        } else if (!current.segments().areKnown()) {
            await(current.segments().locate());
        } else if (admits && current.settings().capacity().isPresent()) {
            admit(current);
        } else {
            send(current, BATCH_ITEMS, null);
        }
    }

    private void rest(@Nullable Producer current) {
        outbox.setFull(false);
        if (closing) {
            endProducer();
            Futures.onDone(current == null ? done(true) : current.writer().gone(), () -> closed.complete(null));
        } else if (current != null) {
            whileIdle.hold(core.loop().schedule(IDLE_LIMIT, this::endProducer));
        }
    }

    private void await(CompletableFuture<?> step) {
        busy = true;
        Futures.onDone(step, value -> resume(), this::stepFailed);
    }

    private void resume() {
        busy = false;
        advance();
    }

    private void stepFailed(Throwable error) {
        if (producer == null || !producer.writer().queue().session().hasEnded()) {
            outbox.failWaiting(Steps.typed(error));
        }
        endProducer();
        resume();
    }

    private CompletableFuture<Boolean> beginProducer(QueueNodes queue) {
        return endDoubt(queue)
                .thenCompose(ended -> admits ? setup.openToPut(queue) : setup.open(queue))
                .thenCompose(state -> {
                    endProducer();
                    WriterNode writer = new WriterNode(queue, layout.producers());
                    producer = newProducer(writer, state);
                    Futures.onDone(writer.gone(), () -> core.loop().execute(this::advance));
                    return writer.standing().thenCompose(stands -> confirmState(queue, state));
                });
    }

    private Producer newProducer(WriterNode writer, QueueState state) {
        QueueNodes queue = writer.queue();
        Settings settings = state.settings();
        whileProducing.hold(core.observe(this));
        if (settings.capacity().isPresent()) {
            for (String path : List.of(layout.finished(), layout.root())) {
                whileProducing.hold(queue.session().watch(path, WatchKind.DATA, event -> roomMayBeFree()));
            }
        }
        Deduplicator deduplicator = settings.deduplicationWindow().isPresent()
                ? new Deduplicator(queue, settings, outbox, whileProducing)
                : null;
        OpenSegments segments = new OpenSegments(queue, settings.storedPartitions());
        return new Producer(writer, state, segments, TimeIndex.delayed(layout), deduplicator);
    }

    /** The node may have been made in a new queue at the same path, whose root has the same version. */
    private CompletableFuture<Boolean> confirmState(QueueNodes queue, QueueState state) {
        return queue.stat(layout.root()).thenApply(root -> {
            if (root.filter(state::isCurrent).isEmpty()) {
                endProducer();
            }
            return true;
        });
    }

    /** Writes the old node, so that its unanswered batch has either applied by now or never can. */
    private CompletableFuture<?> endDoubt(QueueNodes queue) {
        return writerInDoubt == null
                ? done(true)
                : queue.find(writerInDoubt.fence()).thenRun(() -> writerInDoubt = null);
    }

    private void endProducer() {
        Producer ending = producer;
        producer = null;
        if (ending != null) {
            outbox.setFull(false);
            whileProducing.reset();
            ending.writer().remove();
        }
    }

    private void roomMayBeFree() {
        roomChanged = true;
        advance();
    }

    private void admit(Producer current) {
        busy = true;
        roomChanged = false;
        CompletableFuture<Capacity> read = Capacity.read(
                current.writer().queue(), current.settings().capacity().orElseThrow());
        Futures.onDone(read, capacity -> sendIfRoom(current, capacity), this::stepFailed);
    }

    private void sendIfRoom(Producer current, Capacity capacity) {
        busy = false;
        outbox.setFull(capacity.room() <= 0);
        if (!current.state().isCurrent(capacity.root())) {
            endProducer();
            advance();
        } else if (capacity.room() > 0) {
            send(current, (int) Math.min(capacity.room(), BATCH_ITEMS), capacity);
        } else if (roomChanged || closing || current.writer().gone().isDone()) {
            advance();
        } else if (current.deduplicator() != null) {
            // A repeat stores nothing, so it needs no room.
            List<Put> puts = outbox.newWithIds(BATCH_ITEMS);
            if (!puts.isEmpty()) {
                await(current.deduplicator().reportRepeats(puts));
            }
        }
    }

    private void send(Producer current, int most, @Nullable Capacity capacity) {
        if (!current.writer().queue().session().isConnected()) {
            // The puts stay in the outbox, where a timeout can still withdraw them for certain.
            return;
        }
        Deduplicator deduplicator = current.deduplicator();
        int opsPerPut = current.settings().isOrdered() ? 4 : 2;
        long bytesPerPut = (opsPerPut + (deduplicator == null ? 0 : 1)) * core.sizeOf(layout.longestPath(), 0);
        List<Put> taken = usable(current, outbox.take(most, QueueNodes.WRITE_BYTES, bytesPerPut));
        if (taken.isEmpty()) {
            core.loop().execute(this::advance);
        } else if (deduplicator == null) {
            await(write(current, new Batch(taken, taken), capacity));
        } else {
            await(deduplicator
                    .sort(taken)
                    .whenComplete((batch, error) -> {
                        if (error != null) {
                            outbox.putBack(taken);
                        }
                    })
                    .thenCompose(batch -> write(current, batch, capacity)));
        }
    }

    /** Refuses the puts that need what the queue lacks, such as partitions for a key. */
    private List<Put> usable(Producer current, List<Put> batch) {
        boolean anyRefused = false;
        for (Put put : batch) {
            BatonException refusal = put.source() == null ? current.settings().refusalOf(layout.root(), put) : null;
            if (refusal != null) {
                outbox.fail(List.of(put), refusal);
                anyRefused = true;
            }
        }
        if (anyRefused) {
            outbox.putBack(batch);
        }
        return anyRefused ? List.of() : batch;
    }

    private CompletableFuture<?> write(Producer current, Batch batch, @Nullable Capacity capacity) {
        if (batch.puts.isEmpty()) {
            return done(true);
        }
        List<Op> ops = new ArrayList<>(batch.markers.size() + batch.puts.size() + 8);
        ops.add(current.state().guard());
        if (capacity != null) {
            ops.add(capacity.admit(batch.puts.size()));
        }
        ops.addAll(batch.markers);
        addItems(current, batch.puts, ops);
        return current.writer().write(ops).thenAccept(outcome -> answered(current, batch, outcome));
    }

    private void addItems(Producer current, List<Put> puts, List<Op> ops) {
        Map<Integer, List<byte[]>> ready = new TreeMap<>();
        boolean anyDelayed = false;
        for (Put put : puts) {
            Item item = put.item();
            String source = put.source();
            if (source != null) {
                ops.add(Op.delete(source));
            }
            if (put.dueAt() > 0) {
                TimeIndex delayed = current.delayed();
                ops.add(delayed.file(current.writer().queue(), delayed.firstPlace(item.id()), Records.item(item), -1));
                anyDelayed = true;
            } else {
                ready.computeIfAbsent(item.partition(current.settings()), key -> new ArrayList<>())
                        .add(Records.item(item));
            }
        }
        ready.forEach((partition, records) -> current.segments().append(partition, records, ops));
        if (!ready.isEmpty()) {
            ops.add(layout.signalReady());
        }
        if (anyDelayed) {
            ops.add(Layout.touch(layout.delayed()));
        }
    }

    private void answered(Producer current, Batch batch, WriterNode.Outcome outcome) {
        List<Put> taken = batch.taken;
        boolean segmentSealed = current.segments().learn(outcome);
        if (outcome instanceof WriterNode.Applied) {
            outbox.stored(batch.puts);
            if (current.deduplicator() != null) {
                current.deduplicator().stored(batch);
            }
        } else if (outcome instanceof WriterNode.Refused refused
                && !current.state().isOutdatedBy(refused)) {
            BatonException error = segmentSealed ? null : prepareRetry(current, taken, refused);
            if (error == null) {
                outbox.putBack(taken);
            } else {
                outbox.fail(taken, error);
                endProducer();
            }
        } else if (outcome instanceof WriterNode.Lapsed lapsed && lapsed.inDoubt()) {
            writerInDoubt = current.writer();
            String why = "A put to " + layout.root() + " was sent, but its session ended before an answer came";
            outbox.fail(taken, new OutcomeUnknownException(why));
            endProducer();
        } else {
            outbox.putBack(taken);
            endProducer();
        }
    }

    /** Prepares for another try of a refused batch, or gives the reason why there is no point. */
    private @Nullable BatonException prepareRetry(Producer current, List<Put> batch, WriterNode.Refused refused) {
        String path = refused.op().path();
        if (current.deduplicator() != null && current.deduplicator().metMarker(refused)) {
            return null;
        }
        if (current.delayed().lacksBucket(refused)) {
            return current.delayed()
                    .remakeBuckets(current.writer().queue(), List.of())
                    .orElse(null);
        }
        if (refused.code() == Code.NONODE && refused.op() instanceof Op.Delete) {
            // Someone else has moved this item. If the batch moves it twice, only the later move is at fault.
            batch.stream()
                    .filter(put -> path.equals(put.source()))
                    .reduce((earlier, later) -> later)
                    .ifPresent(outbox::skipped);
            return null;
        }
        return refused.code() == Code.BADVERSION && path.equals(layout.admitted()) ? null : refused.error();
    }

    @Override
    public void connected(Session session) {
        advance();
    }

    @Override
    public void disconnected(Session session) {
        outbox.setFull(false);
    }

    @Override
    public CompletionStage<?> flush() {
        return outbox.whenRested();
    }

    /** Gives up its node once the batch under way has ended. The outbox must be closed. */
    public CompletableFuture<Void> close() {
        closing = true;
        advance();
        return closed;
    }
}
