package dev.baton.queues.internal.zk.control;

import static dev.baton.queues.internal.zk.store.Steps.atOnce;
import static dev.baton.queues.internal.zk.store.Steps.done;

import dev.baton.queues.internal.Settings;
import dev.baton.queues.internal.zk.store.Layout;
import dev.baton.queues.internal.zk.store.QueueNodes;
import dev.baton.queues.internal.zk.store.Records;
import dev.baton.session.internal.wire.Errors;
import dev.baton.session.internal.wire.Op;
import dev.baton.session.internal.wire.Paths;
import dev.baton.session.internal.wire.Request;
import dev.baton.session.internal.wire.Result;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.apache.zookeeper.KeeperException.Code;

/**
 * Deletes a queue with all that is in it. The first transaction replaces the settings with a record that no client opens,
 * and creates a uniquely named node. Then the clients' nodes go, so that none of their transactions can apply, and then
 * the rest. The root goes last, together with that unique node.
 *
 * <p>Every transaction checks the unique node. So anyone can take up a deletion that was cut short, and a slow one never
 * touches a queue that has been made at the same path since. On the loop.
 */
final class Deletion {
    private final QueueNodes queue;
    private final Layout layout;
    private final String unique;
    private final int nodesPerWrite;

    private Deletion(QueueNodes queue, String uniqueId) {
        this.queue = queue;
        this.layout = queue.layout();
        this.unique = Paths.child(layout.root(), "deleting-" + uniqueId);
        this.nodesPerWrite = queue.itemsPerWrite(1);
    }

    /** Gives false if there was no queue. It refuses a path that holds something else. */
    static CompletableFuture<Boolean> run(QueueNodes queue) {
        String root = queue.layout().root();
        return queue.ask(new Request.Sync(root))
                .thenCompose(synced -> queue.find(new Request.GetData(root, false)))
                .thenCompose(node -> {
                    byte[] data = node.map(Request.Node::data).orElse(Op.NO_DATA);
                    if (data.length == 0) {
                        return done(false);
                    }
                    if (Records.isDeletion(data)) {
                        return new Deletion(queue, Records.deletion(root, data)).finish();
                    }
                    // Throws if this is no queue, or one of a newer format.
                    var unused = Settings.FORMAT.unwrap(root, data);
                    return begin(queue, node.orElseThrow().stat().getVersion());
                });
    }

    private static CompletableFuture<Boolean> begin(QueueNodes queue, int rootVersion) {
        String id = queue.core().uniqueId();
        Deletion deletion = new Deletion(queue, id);
        Request.Write write = Request.write(
                Op.setData(queue.layout().root(), Records.deletion(id), rootVersion),
                QueueNodes.create(deletion.unique, Op.NO_DATA));
        return queue.ask(write).thenCompose(result -> {
            if (Errors.isConflict(result.code())) {
                return run(queue);
            }
            queue.needed(write, result);
            return deletion.finish();
        });
    }

    private CompletableFuture<Boolean> finish() {
        return delete(List.of(layout.producers(), layout.workers()))
                .thenCompose(over -> over ? done(true) : deleteRest());
    }

    private CompletableFuture<Boolean> deleteRest() {
        return Listings.untilChild(
                        queue,
                        List.of(layout.root()),
                        nodesPerWrite,
                        paths -> delete(paths.stream()
                                .filter(path -> !path.equals(unique))
                                .toList()))
                .thenCompose(over -> over ? done(true) : deleteRoot());
    }

    private CompletableFuture<Boolean> deleteRoot() {
        Request.Write write = Request.write(Op.delete(unique), Op.delete(layout.root()));
        return queue.ask(write).thenCompose(result -> {
            // A consumer that has not heard yet may have made its line again.
            return result.is(Code.NOTEMPTY) && result.failedOp() == 1 ? deleteRest() : isOver(write, result);
        });
    }

    /** Deletes nodes and all below them. Gives true if someone else has finished the whole deletion. */
    private CompletableFuture<Boolean> delete(List<String> paths) {
        List<Op> ops = new ArrayList<>(List.of(Op.check(unique)));
        paths.forEach(path -> ops.add(Op.delete(path)));
        Request.Write write = new Request.Write(ops);
        return queue.ask(write).thenCompose(result -> {
            if (result.isOk()) {
                return done(false);
            }
            if (result.failedOp() == 0 || !Errors.isConflict(result.code())) {
                return isOver(write, result);
            }
            return Listings.untilChild(queue, paths, nodesPerWrite, this::delete)
                    .thenCompose(over -> over ? done(true) : existing(paths).thenCompose(this::delete));
        });
    }

    /** Throws unless the deletion has been finished, by this write or by someone else. */
    private CompletableFuture<Boolean> isOver(Request.Write write, Result<?> result) {
        if (queue.core().found(write, result).isPresent()) {
            return done(true);
        }
        return queue.find(new Request.GetData(layout.root(), false)).thenCompose(root -> {
            boolean unfinished = root.isPresent()
                    && Records.isDeletion(root.get().data())
                    && unique.endsWith(
                            Records.deletion(layout.root(), root.get().data()));
            // Then the unique node was deleted by hand, and the deletion starts again with another.
            return unfinished ? begin(queue, root.get().stat().getVersion()) : done(true);
        });
    }

    private CompletableFuture<List<String>> existing(List<String> paths) {
        return atOnce(paths, queue::stat)
                .thenApply(stats -> IntStream.range(0, paths.size())
                        .filter(i -> stats.get(i).isPresent())
                        .mapToObj(paths::get)
                        .toList());
    }
}
