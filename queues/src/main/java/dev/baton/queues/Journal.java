package dev.baton.queues;

import dev.baton.queues.internal.Job;
import dev.baton.session.BatonException;
import dev.baton.session.OutcomeUnknownException;
import dev.baton.session.internal.wire.Op;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.zookeeper.KeeperException.Code;
import org.jspecify.annotations.Nullable;

/** What a consumer owes the store: acknowledgements, retries, dead letters and returns. They apply in order, in batches. */
final class Journal {
    private static final int BATCH_OPS = 4_000;
    private static final int BATCH_BYTES = 900_000;

    /** Its operations apply together. */
    private record Change(List<Op> ops, Job.Done done) {}

    final Shelf delayed;
    final Shelf dead;

    private final Receipt receipt;
    private final Tree tree;
    private final Deque<Change> changes = new ArrayDeque<>();
    private boolean behind;
    private @Nullable BatonException abandoned;

    Journal(Receipt receipt) {
        this.receipt = receipt;
        this.tree = receipt.tree();
        this.delayed = Shelf.delayed(tree.layout());
        this.dead = Shelf.dead(tree.layout());
    }

    /** The list must be changeable. */
    void add(List<Op> ops, Job.Done done) {
        if (abandoned == null) {
            changes.add(new Change(ops, done));
        } else {
            done.accept(abandoned);
        }
    }

    boolean isEmpty() {
        return changes.isEmpty();
    }

    /** Whether the last batch could not hold all that was owed. */
    boolean isBehind() {
        return behind;
    }

    /** Sends the next batch. Gives false if the consumer's node is gone, and fails on a refusal that will not pass. */
    CompletableFuture<Boolean> flush() {
        List<Change> batch = new ArrayList<>();
        List<Op> ops = new ArrayList<>();
        long bytes = 0;
        for (Change change : changes) {
            for (Op op : change.ops()) {
                bytes += tree.core().sizeOf(op.path(), op.data().length);
            }
            if (!batch.isEmpty() && (bytes > BATCH_BYTES || ops.size() >= BATCH_OPS)) {
                break;
            }
            batch.add(change);
            ops.addAll(change.ops());
        }
        behind = batch.size() < changes.size();
        CompletableFuture<Receipt.Outcome> answered = new CompletableFuture<>();
        receipt.write(ops, answered::complete);
        return answered.thenApply(outcome -> {
            if (outcome instanceof Receipt.Refused refused) {
                BatonException error = mend(batch, ops, refused);
                if (error != null) {
                    abandon(error);
                    throw error;
                }
                behind = true;
            } else if (outcome instanceof Receipt.Applied) {
                batch.forEach(change -> changes.remove().done().accept(null));
            } else if (((Receipt.Lapsed) outcome).inDoubt()) {
                BatonException unknown = new OutcomeUnknownException("The outcome of a delivery from "
                        + tree.layout().root() + " was sent, but its session ended before an answer came");
                batch.forEach(change -> changes.remove().done().accept(unknown));
            }
            return !(outcome instanceof Receipt.Lapsed);
        });
    }

    /** Prepares for another try of a refused batch, or gives the reason why there is no point. */
    private @Nullable BatonException mend(List<Change> batch, List<Op> ops, Receipt.Refused refused) {
        for (Shelf shelf : List.of(delayed, dead)) {
            if (shelf.lacksBin(refused)) {
                return shelf.remakeBins(tree, ops).orElse(null);
            }
        }
        // An item or a claim that was deleted by hand needs no more writing.
        Op op = refused.op();
        if (refused.code() != Code.NONODE
                || !(op instanceof Op.Delete || (op instanceof Op.SetData && op.data().length > 0))) {
            return refused.error();
        }
        batch.forEach(change -> change.ops().remove(op));
        return null;
    }

    /**
     * Nothing that is still owed can be stored any more. Neither can a later change, which counts on these: it might end
     * a claim whose items are still there.
     */
    void abandon(BatonException why) {
        abandoned = why;
        while (!changes.isEmpty()) {
            changes.remove().done().accept(why);
        }
    }
}
