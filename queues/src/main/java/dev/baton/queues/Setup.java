package dev.baton.queues;

import dev.baton.queues.internal.QueueOptions;
import dev.baton.queues.internal.Settings;
import dev.baton.session.IncompatibleException;
import dev.baton.session.internal.wire.Op;
import dev.baton.session.internal.wire.Paths;
import dev.baton.session.internal.wire.Request;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException.Code;

/** Opens a queue: reads its settings, or creates all its fixed nodes and missing parents in one transaction. */
final class Setup {
    private final QueueOptions options;
    private boolean retentionWorks;

    Setup(QueueOptions options) {
        this.options = options;
    }

    CompletableFuture<Settings> open(Tree tree) {
        String root = tree.layout().root();
        return tree.ask(new Request.Sync(root))
                .thenCompose(synced -> tree.find(new Request.GetData(root, false)))
                .thenCompose(node -> {
                    if (node.isEmpty()) {
                        Settings settings = options.forNewQueue();
                        return create(tree, settings, List.of(Tree.create(root, settings.toRecord())));
                    }
                    return node.get().data().length == 0
                            ? moveIn(tree, node.get().stat().getVersion())
                            : probeRetention(tree, options.adopt(node.get().data()));
                });
    }

    /** An operator may have made the root beforehand, to give it an ACL. */
    private CompletableFuture<Settings> moveIn(Tree tree, int version) {
        String root = tree.layout().root();
        return tree.find(new Request.GetChildren(root, false)).thenCompose(children -> {
            if (children.isEmpty() || children.get().stat().getDataLength() > 0) {
                return open(tree);
            }
            Settings settings = options.forNewQueue();
            if (!children.get().names().stream().allMatch(tree.layout()::isLine)) {
                throw new IncompatibleException(
                        root + " has children but is not a work queue; is the path used for something else?");
            }
            return create(tree, settings, List.of(Op.setData(root, settings.toRecord(), version)));
        });
    }

    /**
     * Missing parents join the transaction, since the server never reaps a container that has had no child.
     *
     * @param downToRoot creates the parents that are known to be missing, from the top, and then writes the root
     */
    private CompletableFuture<Settings> create(Tree tree, Settings settings, List<Op> downToRoot) {
        Layout layout = tree.layout();
        List<Op> ops = new ArrayList<>(downToRoot);
        layout.emptyNodes().forEach(path -> ops.add(Tree.create(path, Op.NO_DATA)));
        ops.add(Tree.create(layout.admitted(), Records.admitted(0)));
        for (int partition = 0; partition < settings.storedPartitions(); partition++) {
            ops.add(Tree.create(layout.partition(partition), Records.cursor(new Records.Cursor(0, 0))));
            ops.add(Tree.create(layout.segment(partition, 0), Records.segment(Segments.LEAST_ITEM_BYTES)));
        }
        if (settings.deadLetterRetention().isPresent()) {
            ops.addAll(ttlProbe(layout));
        }
        Request.Write write = new Request.Write(ops);
        return tree.ask(write).thenCompose(result -> {
            if (result.isOk()) {
                return Tree.done(settings);
            }
            Op top = downToRoot.get(0);
            if (result.is(Code.NONODE)
                    && top instanceof Op.Create
                    && !top.path().equals("/")) {
                List<Op> longer = new ArrayList<>(downToRoot);
                longer.add(0, Op.create(Paths.parent(top.path()), Op.NO_DATA, CreateMode.CONTAINER));
                return create(tree, settings, longer);
            }
            boolean rootVanished = result.is(Code.NONODE) && top instanceof Op.SetData;
            if (rootVanished || result.is(Code.NODEEXISTS) || result.is(Code.BADVERSION)) {
                return open(tree);
            }
            throw tree.core().error(write, result);
        });
    }

    /** Finds out now, rather than at the first dead letter, whether the server has TTL nodes. */
    private CompletableFuture<Settings> probeRetention(Tree tree, Settings settings) {
        if (retentionWorks
                || options.mustExist()
                || settings.deadLetterRetention().isEmpty()) {
            return Tree.done(settings);
        }
        return tree.need(new Request.Write(ttlProbe(tree.layout()))).thenApply(applied -> {
            retentionWorks = true;
            return settings;
        });
    }

    private static List<Op> ttlProbe(Layout layout) {
        String path = layout.dead() + "/retention-probe";
        return List.of(new Op.Create(path, Op.NO_DATA, CreateMode.PERSISTENT_WITH_TTL, 1_000), Op.delete(path));
    }
}
