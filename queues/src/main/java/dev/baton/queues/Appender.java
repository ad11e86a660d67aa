package dev.baton.queues;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.baton.queues.internal.Item;
import dev.baton.queues.internal.Outbox;
import dev.baton.queues.internal.Put;
import dev.baton.queues.internal.Settings;
import dev.baton.session.BatonException;
import dev.baton.session.InvalidInputException;
import dev.baton.session.OutcomeUnknownException;
import dev.baton.session.Subscription;
import dev.baton.session.internal.client.Core;
import dev.baton.session.internal.client.Session;
import dev.baton.session.internal.runtime.Futures;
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
 * The producer's protocol: stores an outbox's puts, one transaction at a time. Whatever arrives while one is under way
 * shares the next, so batches grow with the load and an idle put waits for nothing. Runs on the loop.
 */
final class Appender implements Core.Observer {
    private static final int BATCH_ITEMS = 2_000;
    private static final int BATCH_BYTES = 900_000;
    /** A producer that has been idle for this long gives up its receipt. */
    private static final long IDLE_LIMIT = SECONDS.toNanos(30);

    /** What holds for as long as one receipt does. */
    private record Stint(Receipt receipt, Settings settings, Tails tails, Shelf delayed, List<Subscription> held) {}

    private record Admission(long admitted, int version) {}

    private final Core core;
    private final Layout layout;
    private final Setup setup;
    private final Outbox outbox;
    /** False for moves within the queue, which its capacity has counted already. */
    private final boolean admits;

    private @Nullable Stint stint;

    /** The receipt of a batch that went unanswered. A session that was given up may live on, and yet apply it. */
    private @Nullable String receiptInDoubt;

    private boolean busy;
    private boolean roomChanged;
    private boolean closing;
    private Subscription idleTimer = () -> {};
    private final CompletableFuture<Void> closed = new CompletableFuture<>();

    Appender(Core core, Layout layout, Setup setup, Outbox outbox, boolean admits) {
        this.core = core;
        this.layout = layout;
        this.setup = setup;
        this.outbox = outbox;
        this.admits = admits;
    }

    /** Takes the next step, unless one is under way. */
    void pump() {
        if (busy) {
            return;
        }
        idleTimer.close();
        Stint current = stint;
        if (current != null && current.receipt().gone().isDone()) {
            endStint();
            current = null;
        }
        if (outbox.rest()) {
            rest(current);
        } else if (current == null) {
            await(Tree.onAnySession(core, layout, this::beginStint));
        } else if (!current.tails().areKnown()) {
            await(current.tails().locate());
        } else if (admits && current.settings().capacity().isPresent()) {
            admit(current);
        } else {
            send(current, BATCH_ITEMS, null);
        }
    }

    private void rest(@Nullable Stint current) {
        outbox.setFull(false);
        if (closing) {
            endStint();
            Futures.onDone(current == null ? Tree.done(true) : current.receipt().gone(), () -> closed.complete(null));
        } else if (current != null) {
            idleTimer = core.loop().schedule(IDLE_LIMIT, this::endStint);
        }
    }

    private void await(CompletableFuture<?> step) {
        busy = true;
        Futures.onDone(step, value -> resume(), this::stepFailed);
    }

    private void resume() {
        busy = false;
        pump();
    }

    private void stepFailed(Throwable error) {
        if (stint == null || !stint.receipt().tree().session().hasEnded()) {
            outbox.failWaiting(Tree.typed(error));
        }
        endStint();
        resume();
    }

    private CompletableFuture<Boolean> beginStint(Tree tree) {
        return endDoubt(tree).thenCompose(ended -> setup.open(tree)).thenCompose(settings -> {
            endStint();
            Receipt receipt = new Receipt(tree, layout.producers());
            List<Subscription> held = List.of(
                    core.observe(this),
                    tree.session().watch(layout.finished(), WatchKind.DATA, event -> roomMayBeFree()));
            stint = new Stint(
                    receipt, settings, new Tails(tree, settings.storedPartitions()), Shelf.delayed(layout), held);
            Futures.onDone(receipt.gone(), () -> core.loop().execute(this::pump));
            return receipt.standing();
        });
    }

    /** Moves the old receipt's version on, so that its batch is stored ahead of all later ones or never. */
    private CompletableFuture<?> endDoubt(Tree tree) {
        return receiptInDoubt == null
                ? Tree.done(true)
                : tree.find(Request.write(Layout.touch(receiptInDoubt))).thenRun(() -> receiptInDoubt = null);
    }

    private void endStint() {
        Stint ending = stint;
        stint = null;
        if (ending != null) {
            outbox.setFull(false);
            ending.held().forEach(Subscription::close);
            ending.receipt().remove();
        }
    }

    private void roomMayBeFree() {
        roomChanged = true;
        pump();
    }

    /** A stale count of finished items only understates the room, and the transaction checks the count of admitted ones. */
    private void admit(Stint current) {
        Tree tree = current.receipt().tree();
        busy = true;
        roomChanged = false;
        CompletableFuture<Runnable> next = tree.need(new Request.GetData(layout.admitted(), false))
                .thenCombine(tree.need(new Request.Exists(layout.finished(), true)), (node, finished) -> {
                    long admitted = Records.admitted(layout.admitted(), node.data());
                    // Versions wrap, so the difference is taken in 32 bits.
                    long room = (long) current.settings().capacity().orElseThrow()
                            - (int) (admitted - finished.getVersion());
                    Admission admission = new Admission(admitted, node.stat().getVersion());
                    return () -> admitted(current, room, admission);
                });
        Futures.onDone(next, Runnable::run, this::stepFailed);
    }

    private void admitted(Stint current, long room, Admission admission) {
        busy = false;
        outbox.setFull(room <= 0);
        if (room > 0) {
            send(current, (int) Math.min(room, BATCH_ITEMS), admission);
        } else if (roomChanged || closing || current.receipt().gone().isDone()) {
            pump();
        }
    }

    private void send(Stint current, int most, @Nullable Admission admission) {
        Tree tree = current.receipt().tree();
        if (!tree.session().isConnected()) {
            // The puts stay in the outbox, where a timeout can still withdraw them for certain.
            return;
        }
        int opsPerPut = current.settings().isOrdered() ? 4 : 2;
        List<Put> batch =
                usable(current, outbox.take(most, BATCH_BYTES, opsPerPut * core.sizeOf(layout.longestPath(), 0)));
        if (batch.isEmpty()) {
            core.loop().execute(this::pump);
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
                ops.add(current.delayed().file(tree, put.dueAt(), item.id(), Records.item(item), -1));
                anyDelayed = true;
            } else {
                ready.computeIfAbsent(item.partition(current.settings().storedPartitions()), key -> new ArrayList<>())
                        .add(Records.item(item));
            }
        }
        ready.forEach((partition, records) -> current.tails().append(partition, records, ops));
        if (!ready.isEmpty()) {
            ops.add(layout.ring());
        }
        if (anyDelayed) {
            ops.add(Layout.touch(layout.delayed()));
        }
        busy = true;
        current.receipt().write(ops, outcome -> {
            answered(current, batch, outcome);
            resume();
        });
    }

    /** Refuses keys where their order would not be kept. */
    private List<Put> usable(Stint current, List<Put> batch) {
        List<Put> keyed = current.settings().isOrdered()
                ? List.of()
                : batch.stream()
                        .filter(put -> put.item().key() != null && put.source() == null)
                        .toList();
        if (keyed.isEmpty()) {
            return batch;
        }
        outbox.fail(
                keyed,
                new InvalidInputException(
                        "The queue at " + layout.root()
                                + " has no partitions, so it cannot keep a key's items in order; create it with partitions(n)"));
        outbox.putBack(batch);
        return List.of();
    }

    private void answered(Stint current, List<Put> batch, Receipt.Outcome outcome) {
        boolean tailMoved = current.tails().learn(outcome);
        if (outcome instanceof Receipt.Applied) {
            outbox.stored(batch);
        } else if (outcome instanceof Receipt.Refused refused) {
            BatonException error = tailMoved ? null : mend(current, batch, refused);
            if (error == null) {
                outbox.putBack(batch);
            } else {
                outbox.fail(batch, error);
                endStint();
            }
        } else {
            if (((Receipt.Lapsed) outcome).inDoubt()) {
                receiptInDoubt = current.receipt().path();
                outbox.fail(
                        batch,
                        new OutcomeUnknownException("A put to " + layout.root()
                                + " was sent, but its session ended before an answer came"));
            } else {
                outbox.putBack(batch);
            }
            endStint();
        }
    }

    /** Prepares for another try of a refused batch, or gives the reason why there is no point. */
    private @Nullable BatonException mend(Stint current, List<Put> batch, Receipt.Refused refused) {
        String path = refused.op().path();
        if (current.delayed().lacksBin(refused)) {
            return current.delayed()
                    .remakeBins(current.receipt().tree(), List.of())
                    .orElse(null);
        }
        if (refused.code() == Code.NONODE && refused.op() instanceof Op.Delete) {
            // The source may be there after all, if an earlier move of this batch deletes it.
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
        pump();
    }

    @Override
    public void disconnected(Session session) {
        outbox.setFull(false);
    }

    @Override
    public CompletionStage<?> flush() {
        return outbox.whenRested();
    }

    /** Gives up the receipt once the batch under way has ended. The outbox must be closed. */
    CompletableFuture<Void> close() {
        closing = true;
        pump();
        return closed;
    }
}
