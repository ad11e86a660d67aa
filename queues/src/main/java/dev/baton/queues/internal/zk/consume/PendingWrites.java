package dev.baton.queues.internal.zk.consume;

import static java.util.Objects.requireNonNull;

import dev.baton.queues.internal.ClaimedItem;
import dev.baton.queues.internal.zk.store.QueueNodes;
import dev.baton.queues.internal.zk.store.TimeIndex;
import dev.baton.queues.internal.zk.store.WriterNode;
import dev.baton.session.BatonException;
import dev.baton.session.LimitExceededException;
import dev.baton.session.OutcomeUnknownException;
import dev.baton.session.internal.wire.Op;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import org.apache.zookeeper.KeeperException.Code;
import org.jspecify.annotations.Nullable;

/**
 * The changes that a consumer has decided on and not yet stored: acknowledgements, retries, dead letters and returns.
 *
 * <p>They are sent in batches and apply in the order in which they were added. Once one cannot be stored, the rest are
 * abandoned too, for good. One that a quota refuses stays pending, and plain acknowledgements pass it, since they depend on
 * no other change and make room. On the loop.
 */
final class PendingWrites {
    private static final int BATCH_OPS = 4_000;

    /** Its operations apply together. */
    private record Change(List<Op> ops, ClaimedItem.Done done) {}

    final TimeIndex delayed;
    final TimeIndex dead;

    private final WriterNode writer;
    private final QueueNodes queue;
    private final Deque<Change> changes = new ArrayDeque<>();
    private boolean behind;
    /** How many changes at the front are to go by themselves, because a quota has refused one behind them. */
    private int passing;

    private int unstoredReleases;
    private @Nullable BatonException abandoned;

    PendingWrites(WriterNode writer) {
        this.writer = writer;
        this.queue = writer.queue();
        this.delayed = TimeIndex.delayed(queue.layout());
        this.dead = TimeIndex.dead(queue.layout());
    }

    /** The list must be mutable, since an operation on a node that was deleted by hand is dropped from it. */
    void add(List<Op> ops, ClaimedItem.Done done) {
        if (abandoned == null) {
            changes.add(new Change(ops, done));
        } else {
            done.accept(abandoned);
        }
    }

    /** Notes that the changes up to here give items back. */
    void markRelease() {
        unstoredReleases++;
        add(new ArrayList<>(), error -> unstoredReleases--);
    }

    /** Whether items have been given back that no planner can see yet. */
    boolean holdsRelease() {
        return unstoredReleases > 0;
    }

    boolean isEmpty() {
        return changes.isEmpty();
    }

    /** Whether the last batch could not hold all that was pending. */
    boolean isBehind() {
        return behind;
    }

    /** Sends the next batch. Gives false if the consumer's node is gone, and fails on a refusal that trying at once cannot mend. */
    CompletableFuture<Boolean> flush() {
        List<Change> batch = new ArrayList<>();
        List<Op> ops = new ArrayList<>();
        long bytes = 0;
        for (Change change : changes) {
            for (Op op : change.ops()) {
                bytes += queue.core().sizeOf(op.path(), op.data().length);
            }
            if (!batch.isEmpty()
                    && (bytes > QueueNodes.WRITE_BYTES || ops.size() >= BATCH_OPS || batch.size() == passing)) {
                break;
            }
            batch.add(change);
            ops.addAll(change.ops());
        }
        behind = batch.size() < changes.size();
        boolean werePassing = passing > 0;
        passing = 0;
        return writer.write(ops).thenApply(outcome -> {
            if (outcome instanceof WriterNode.Refused refused) {
                behind = true;
                BatonException error = prepareRetry(batch, ops, refused);
                boolean othersPass =
                        error instanceof LimitExceededException && !werePassing && letAcknowledgementsPass();
                if (error != null && !othersPass) {
                    throw error;
                }
            } else if (outcome instanceof WriterNode.Applied) {
                batch.forEach(change -> changes.remove().done().accept(null));
            } else if (((WriterNode.Lapsed) outcome).inDoubt()) {
                BatonException unknown = new OutcomeUnknownException("The outcome of a delivery from "
                        + queue.layout().root() + " was sent, but its session ended before an answer came");
                batch.forEach(change -> changes.remove().done().accept(unknown));
            }
            return !(outcome instanceof WriterNode.Lapsed);
        });
    }

    /** False if there are none. */
    private boolean letAcknowledgementsPass() {
        Map<Boolean, List<Change>> byKind =
                changes.stream().collect(Collectors.partitioningBy(this::isPlainAcknowledgement));
        List<Change> acknowledgements = requireNonNull(byKind.get(true));
        changes.clear();
        changes.addAll(acknowledgements);
        changes.addAll(requireNonNull(byKind.get(false)));
        passing = acknowledgements.size();
        return passing > 0;
    }

    /** One that ends its claim is not plain, since all the claim's other changes must come first. */
    private boolean isPlainAcknowledgement(Change change) {
        String claims = queue.layout().claims() + "/";
        return !change.ops().isEmpty()
                && change.ops().stream()
                        .noneMatch(op -> op instanceof Op.Create || op.path().startsWith(claims));
    }

    /** Prepares for another try of a refused batch, or gives the reason why there is no point. */
    private @Nullable BatonException prepareRetry(List<Change> batch, List<Op> ops, WriterNode.Refused refused) {
        for (TimeIndex index : List.of(delayed, dead)) {
            if (index.lacksBucket(refused)) {
                return index.remakeBuckets(queue, ops).orElse(null);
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
     * Fails every pending change, and every later one too. A later change assumes that these applied, so it might end
     * a claim whose items are still there.
     */
    void abandon(BatonException why) {
        abandoned = why;
        while (!changes.isEmpty()) {
            changes.remove().done().accept(why);
        }
    }
}
