package dev.baton.queues.internal.zk.store;

import static dev.baton.queues.internal.zk.store.Steps.done;

import dev.baton.queues.internal.Settings;
import dev.baton.session.IncompatibleException;
import dev.baton.session.internal.wire.Op;
import dev.baton.session.internal.wire.Paths;
import dev.baton.session.internal.wire.Request;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.data.Stat;

/** Creates all of a queue's fixed nodes and its missing parents in one transaction. */
public final class Creation {
    private Creation() {}

    /** Gives false if someone else changed the root first. */
    static CompletableFuture<Boolean> create(QueueNodes queue, Settings settings) {
        String root = queue.layout().root();
        return queue.stat(root).thenCompose(existing -> {
            if (existing.isEmpty()) {
                return create(queue, settings, List.of(QueueNodes.create(root, settings.toRecord())));
            }
            return vacantRoot(queue)
                    .thenCompose(vacant -> vacant.isEmpty()
                            ? done(false)
                            : create(
                                    queue,
                                    settings,
                                    List.of(Op.setData(
                                            root,
                                            settings.toRecord(),
                                            vacant.get().getVersion()))));
        });
    }

    /**
     * A root that holds no queue yet: an operator may have made it beforehand, to give it an ACL. Empty if it is gone or
     * has data by now, and an error if it is used for something else.
     */
    static CompletableFuture<Optional<Stat>> vacantRoot(QueueNodes queue) {
        String root = queue.layout().root();
        return queue.find(new Request.GetChildren(root, false)).thenApply(children -> {
            if (children.isEmpty() || children.get().stat().getDataLength() > 0) {
                return Optional.empty();
            }
            if (!children.get().names().stream().allMatch(queue.layout()::isLine)) {
                throw new IncompatibleException(
                        root + " has children but is not a work queue; is the path used for something else?");
            }
            return Optional.of(children.get().stat());
        });
    }

    /**
     * Missing parents join the transaction, since the server never reaps a container that has had no child.
     *
     * @param downToRoot creates the parents that are known to be missing, from the top, and then writes the root
     */
    private static CompletableFuture<Boolean> create(QueueNodes queue, Settings settings, List<Op> downToRoot) {
        List<Op> ops = new ArrayList<>(downToRoot);
        ops.addAll(fixedNodes(queue.layout(), settings));
        ops.addAll(retentionProbe(queue.layout(), settings));
        Request.Write write = new Request.Write(ops);
        return queue.ask(write).thenCompose(result -> {
            if (result.isOk()) {
                return done(true);
            }
            Op top = downToRoot.get(0);
            if (result.is(Code.NONODE)
                    && top instanceof Op.Create
                    && !top.path().equals("/")) {
                List<Op> longer = new ArrayList<>(downToRoot);
                longer.add(0, Op.create(Paths.parent(top.path()), Op.NO_DATA, CreateMode.CONTAINER));
                return create(queue, settings, longer);
            }
            boolean rootVanished = result.is(Code.NONODE) && top instanceof Op.SetData;
            if (rootVanished || result.is(Code.NODEEXISTS) || result.is(Code.BADVERSION)) {
                return done(false);
            }
            throw queue.core().error(write, result);
        });
    }

    private static List<Op> fixedNodes(Layout layout, Settings settings) {
        List<Op> ops = new ArrayList<>();
        layout.emptyNodes().forEach(path -> ops.add(QueueNodes.create(path, Op.NO_DATA)));
        ops.add(QueueNodes.create(layout.admitted(), Records.admitted(0)));
        for (int partition = 0; partition < settings.storedPartitions(); partition++) {
            ops.add(QueueNodes.create(layout.partition(partition), Records.cursor(new Records.Cursor(0, 0))));
            ops.add(QueueNodes.create(layout.segment(partition, 0), Records.segment(Segments.LEAST_ITEM_BYTES)));
        }
        if (settings.deduplicationWindow().isPresent()) {
            ops.add(QueueNodes.create(layout.markers(), Op.NO_DATA));
            Markers.folders(layout).forEach(folder -> ops.add(QueueNodes.create(folder, Op.NO_DATA)));
        }
        return ops;
    }

    /** Operations that change nothing, and fail if the settings need TTL nodes and the server has none. */
    public static List<Op> retentionProbe(Layout layout, Settings settings) {
        String path = layout.dead() + "/retention-probe";
        return settings.deadLetterRetention().isEmpty()
                ? List.of()
                : List.of(new Op.Create(path, Op.NO_DATA, CreateMode.PERSISTENT_WITH_TTL, 1_000), Op.delete(path));
    }
}
