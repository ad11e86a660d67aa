package dev.baton.queues.internal.zk.control;

import static java.util.Objects.requireNonNull;

import dev.baton.queues.internal.zk.store.Layout;
import dev.baton.queues.internal.zk.store.QueueNodes;
import dev.baton.queues.internal.zk.store.WriterNode;
import dev.baton.session.OutcomeUnknownException;
import dev.baton.session.internal.client.Core;
import dev.baton.session.internal.wire.Op;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * Makes one change whose caller must learn exactly whether it applied. It has a {@link WriterNode} among the producers
 * for as long as that takes, which settles a lost reply. That node goes with a deleted queue, so what was read after it was
 * made can never be applied to a new queue at the same path. On the loop.
 */
final class Operator {
    private final Layout layout;
    private @Nullable WriterNode writer;
    private boolean inDoubt;

    private Operator(Layout layout) {
        this.layout = layout;
    }

    /** Runs the change, and again from its start if its session ends with nothing in doubt. */
    static <R> CompletableFuture<R> run(
            Core core, Layout layout, BiFunction<QueueNodes, Operator, CompletableFuture<R>> change) {
        Operator operator = new Operator(layout);
        return QueueNodes.onAnySession(
                core,
                layout,
                queue -> change.apply(queue, operator).whenComplete((result, error) -> operator.leave()),
                () -> !operator.inDoubt);
    }

    /** Makes its node, unless that stands. What a transaction rests on must be read after this. */
    CompletableFuture<?> join(QueueNodes queue) {
        if (writer == null) {
            writer = new WriterNode(queue, layout.producers());
        }
        return writer.standing();
    }

    /** Gives false if nothing was applied because someone else was quicker, so that it is worth reading again. */
    CompletableFuture<Boolean> write(List<Op> ops) {
        return requireNonNull(writer).write(ops).thenApply(outcome -> {
            if (outcome instanceof WriterNode.Refused refused && !Removal.lostRace(refused.op(), refused.code())) {
                throw refused.error();
            }
            if (outcome instanceof WriterNode.Lapsed lapsed) {
                leave();
                inDoubt = lapsed.inDoubt();
                if (inDoubt) {
                    throw new OutcomeUnknownException("A change to the queue at " + layout.root()
                            + " was sent, but its session ended before an answer came");
                }
            }
            return outcome instanceof WriterNode.Applied;
        });
    }

    private void leave() {
        if (writer != null) {
            writer.remove();
            writer = null;
        }
    }
}
