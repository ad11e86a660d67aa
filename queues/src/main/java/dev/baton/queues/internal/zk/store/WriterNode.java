package dev.baton.queues.internal.zk.store;

import dev.baton.session.BatonException;
import dev.baton.session.GrantLostException;
import dev.baton.session.WriteConflictException;
import dev.baton.session.internal.recipe.OwnNode;
import dev.baton.session.internal.wire.Op;
import dev.baton.session.internal.wire.Request;
import dev.baton.session.internal.wire.Result;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.data.Stat;
import org.jspecify.annotations.Nullable;

/**
 * A producer's or consumer's ephemeral node, which keeps its transactions from being applied twice. The node is being
 * made, then stands, and at last is gone.
 *
 * <p>Each transaction also writes this node at its known version. After a lost reply the transaction is simply sent
 * again: if the version has moved, the first try applied. Once the node is gone, nothing more can apply. The caller must
 * wait for one transaction's outcome before it sends the next.
 *
 * <p>The node's record names its client, and marks it as one that follows pauses and changes of settings. On the loop.
 */
public final class WriterNode {
    public sealed interface Outcome {}

    /** The results are those of the caller's operations, or none if the reply was lost. */
    public record Applied(List<Op.Applied> results) implements Outcome {}

    /** Nothing was applied. */
    public record Refused(Op op, Code code, BatonException error) implements Outcome {
        /** Whether someone else wrote or removed the operation's node first. */
        public boolean isStale() {
            return code == Code.BADVERSION || code == Code.NONODE;
        }
    }

    /** The node is gone. Unless in doubt, nothing was applied. */
    public record Lapsed(boolean inDoubt) implements Outcome {}

    private final QueueNodes queue;
    private final String id;
    private final byte[] mark;
    private final OwnNode node;
    private final CompletableFuture<Boolean> standing = new CompletableFuture<>();
    private final CompletableFuture<Void> gone = new CompletableFuture<>();
    private int version;

    /** Starts creating the node. */
    public WriterNode(QueueNodes queue, String parent) {
        this.queue = queue;
        this.id = queue.core().uniqueId();
        this.mark = Records.client(queue.core().settings().clientName());
        // The check keeps a deleted queue from being made again in part.
        this.node = new OwnNode(
                queue.session(),
                List.of(Op.check(parent)),
                Op.create(parent + "/" + id, mark, CreateMode.EPHEMERAL),
                "A client's node in " + parent,
                new OwnNode.Listener() {
                    @Override
                    public void created() {
                        standing.complete(true);
                    }

                    @Override
                    public void gone(@Nullable BatonException cause) {
                        if (cause == null
                                || cause instanceof GrantLostException
                                || queue.session().hasEnded()) {
                            gone.complete(null);
                            standing.complete(false);
                        } else {
                            BatonException error = cause instanceof WriteConflictException
                                    ? queue.layout().missing(parent)
                                    : cause;
                            gone.completeExceptionally(error);
                            standing.completeExceptionally(error);
                        }
                    }
                });
        node.create();
    }

    public String id() {
        return id;
    }

    public String path() {
        return node.path();
    }

    public QueueNodes queue() {
        return queue;
    }

    /** Gives true once the node stands, or false if it was lost or given up first. */
    public CompletableFuture<Boolean> standing() {
        return standing;
    }

    /** Fails if the node could not be made or watched. */
    public CompletableFuture<Void> gone() {
        return gone;
    }

    public void remove() {
        node.remove();
    }

    /** A write after which no unanswered transaction of this node can apply, whichever session sends it. */
    public Request.Write fence() {
        return Request.write(Op.setData(node.path(), mark, Op.ANY_VERSION));
    }

    /** Sends the operations as one transaction, and repeats it across lost connections. */
    public CompletableFuture<Outcome> write(List<Op> ops) {
        List<Op> all = new ArrayList<>(ops.size() + 1);
        all.add(Op.setData(node.path(), mark, version));
        all.addAll(ops);
        Request.Write write = new Request.Write(all);
        return queue.ask(write).thenApply(result -> outcome(write, result));
    }

    private Outcome outcome(Request.Write write, Result<List<Op.Applied>> result) {
        if (result.isOk()) {
            Stat stat = result.value().get(0).stat();
            version = stat == null ? version + 1 : stat.getVersion();
            return new Applied(result.value().subList(1, result.value().size()));
        }
        if (result.failedOp() == 0) {
            if (result.is(Code.BADVERSION) && result.inDoubt()) {
                version++;
                return new Applied(List.of());
            }
            if (result.inDoubt()
                    || result.is(Code.BADVERSION)
                    || result.is(Code.NONODE)
                    || result.is(Code.SESSIONEXPIRED)) {
                return new Lapsed(result.inDoubt());
            }
        }
        Op op = write.ops().get(result.failedOp());
        BatonException error = result.is(Code.NONODE)
                ? queue.layout().missing(op.path())
                : queue.core().error(write, result);
        return new Refused(op, result.code(), error);
    }
}
