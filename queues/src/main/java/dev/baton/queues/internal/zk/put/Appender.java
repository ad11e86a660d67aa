package dev.baton.queues.internal.zk.put;

import static dev.baton.queues.internal.zk.store.Steps.done;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.baton.queues.internal.Item;
import dev.baton.queues.internal.Outbox;
import dev.baton.queues.internal.Put;
import dev.baton.queues.internal.Settings;
import dev.baton.queues.internal.zk.store.Layout;
import dev.baton.queues.internal.zk.store.QueueNodes;
import dev.baton.queues.internal.zk.store.Records;
import dev.baton.queues.internal.zk.store.Setup;
import dev.baton.queues.internal.zk.store.Steps;
import dev.baton.queues.internal.zk.store.TimeIndex;
import dev.baton.queues.internal.zk.store.WriterNode;
import dev.baton.session.BatonException;
import dev.baton.session.InvalidInputException;
import dev.baton.session.OutcomeUnknownException;
import dev.baton.session.internal.client.Core;
import dev.baton.session.internal.client.Session;
import dev.baton.session.internal.runtime.Futures;
import dev.baton.session.internal.runtime.Scope;
import dev.baton.session.internal.wire.Op;
import dev.baton.session.internal.wire.Request;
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
 * then checks the capacity, if there is one, and is sent. The node is given up when idle, and made again when needed.
 *
 * <p>Only one transaction is under way at a time, and a refused batch goes back to the front of the outbox. So puts are
 * stored in the order in which they were made, each at most once. On the loop.
 */
public final class Appender implements Core.Observer {
    private static final int BATCH_ITEMS = 2_000;
    private static final int BATCH_BYTES = 900_000;
    /** A producer that has been idle for this long gives up its node. */
    private static final long IDLE_LIMIT = SECONDS.toNanos(30);

    /** What lasts as long as one node in {@code producers/} does. */
    private record Producer(WriterNode writer, Settings settings, OpenSegments segments, TimeIndex delayed) {}

    /** The count of admitted items, its node's version, and how many more items the capacity allows. */
    private record Admission(long admitted, int version, long room) {}

    private final Core core;
    private final Layout layout;
    private final Setup setup;
    private final Outbox outbox;
    /** False for moves within the queue, which its capacity has counted already. */
    private final boolean admits;

    private @Nullable Producer producer;

    /** The node whose last batch went unanswered. Its session may live on at the server, and still apply that batch. */
    private @Nullable String writerInDoubt;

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
        return endDoubt(queue).thenCompose(ended -> setup.open(queue)).thenCompose(settings -> {
            endProducer();
            WriterNode writer = new WriterNode(queue, layout.producers());
            whileProducing.hold(core.observe(this));
            whileProducing.hold(queue.session().watch(layout.finished(), WatchKind.DATA, event -> roomMayBeFree()));
            OpenSegments segments = new OpenSegments(queue, settings.storedPartitions());
            producer = new Producer(writer, settings, segments, TimeIndex.delayed(layout));
            Futures.onDone(writer.gone(), () -> core.loop().execute(this::advance));
            return writer.standing();
        });
    }

    /** Writes the old node, so that its unanswered batch has either applied by now or never can. */
    private CompletableFuture<?> endDoubt(QueueNodes queue) {
        return writerInDoubt == null
                ? done(true)
                : queue.find(Request.write(Layout.touch(writerInDoubt))).thenRun(() -> writerInDoubt = null);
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

    /**
     * Reads how much room the capacity leaves. Stale answers cannot overfill the queue: an old count of finished items
     * shows too little room, and the transaction fails if the count of admitted items has changed.
     */
    private void admit(Producer current) {
        QueueNodes queue = current.writer().queue();
        busy = true;
        roomChanged = false;
        CompletableFuture<Admission> read = queue.need(new Request.GetData(layout.admitted(), false))
                .thenCombine(queue.need(new Request.Exists(layout.finished(), true)), (node, finished) -> {
                    long admitted = Records.admitted(layout.admitted(), node.data());
                    // Versions wrap, so the difference is taken in 32 bits.
                    int held = (int) (admitted - finished.getVersion());
                    long capacity = current.settings().capacity().orElseThrow();
                    return new Admission(admitted, node.stat().getVersion(), capacity - held);
                });
        Futures.onDone(read, admission -> sendIfRoom(current, admission), this::stepFailed);
    }

    private void sendIfRoom(Producer current, Admission admission) {
        long room = admission.room();
        busy = false;
        outbox.setFull(room <= 0);
        if (room > 0) {
            send(current, (int) Math.min(room, BATCH_ITEMS), admission);
        } else if (roomChanged || closing || current.writer().gone().isDone()) {
            advance();
        }
    }

    private void send(Producer current, int most, @Nullable Admission admission) {
        QueueNodes queue = current.writer().queue();
        if (!queue.session().isConnected()) {
            // The puts stay in the outbox, where a timeout can still withdraw them for certain.
            return;
        }
        int opsPerPut = current.settings().isOrdered() ? 4 : 2;
        List<Put> batch =
                usable(current, outbox.take(most, BATCH_BYTES, opsPerPut * core.sizeOf(layout.longestPath(), 0)));
        if (batch.isEmpty()) {
            core.loop().execute(this::advance);
            return;
        }
        List<Op> ops = new ArrayList<>(batch.size() + 4);
        if (admission != null) {
            ops.add(Op.setData(
                    layout.admitted(), Records.admitted(admission.admitted() + batch.size()), admission.version()));
        }
        Map<Integer, List<byte[]>> ready = new TreeMap<>();
        boolean anyDelayed = false;
        for (Put put : batch) {
            Item item = put.item();
            String source = put.source();
            if (source != null) {
                ops.add(Op.delete(source));
            }
            if (put.dueAt() > 0) {
                ops.add(current.delayed().file(queue, put.dueAt(), item.id(), Records.item(item), -1));
                anyDelayed = true;
            } else {
                ready.computeIfAbsent(item.partition(current.settings().storedPartitions()), key -> new ArrayList<>())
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
        await(current.writer().write(ops).thenAccept(outcome -> answered(current, batch, outcome)));
    }

    /** Refuses keys where their order would not be kept. */
    private List<Put> usable(Producer current, List<Put> batch) {
        List<Put> keyed = current.settings().isOrdered()
                ? List.of()
                : batch.stream()
                        .filter(put -> put.item().key() != null && put.source() == null)
                        .toList();
        if (keyed.isEmpty()) {
            return batch;
        }
        String why = " has no partitions, so it cannot keep a key's items in order; create it with partitions(n)";
        outbox.fail(keyed, new InvalidInputException("The queue at " + layout.root() + why));
        outbox.putBack(batch);
        return List.of();
    }

    private void answered(Producer current, List<Put> batch, WriterNode.Outcome outcome) {
        boolean segmentSealed = current.segments().learn(outcome);
        if (outcome instanceof WriterNode.Applied) {
            outbox.stored(batch);
        } else if (outcome instanceof WriterNode.Refused refused) {
            BatonException error = segmentSealed ? null : prepareRetry(current, batch, refused);
            if (error == null) {
                outbox.putBack(batch);
            } else {
                outbox.fail(batch, error);
                endProducer();
            }
        } else if (((WriterNode.Lapsed) outcome).inDoubt()) {
            writerInDoubt = current.writer().path();
            String why = "A put to " + layout.root() + " was sent, but its session ended before an answer came";
            outbox.fail(batch, new OutcomeUnknownException(why));
            endProducer();
        } else {
            outbox.putBack(batch);
            endProducer();
        }
    }

    /** Prepares for another try of a refused batch, or gives the reason why there is no point. */
    private @Nullable BatonException prepareRetry(Producer current, List<Put> batch, WriterNode.Refused refused) {
        String path = refused.op().path();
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
