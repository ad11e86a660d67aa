package dev.baton.queues.internal.zk.store;

import static dev.baton.queues.internal.zk.store.Steps.done;

import dev.baton.queues.internal.KnownSettings;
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
public final class Setup {
    private final QueueOptions options;
    private final KnownSettings known;
    private boolean retentionWorks;

    public Setup(QueueOptions options) {
        this.options = options;
        this.known = new KnownSettings(options);
    }

    public CompletableFuture<Settings> open(QueueNodes queue) {
        String root = queue.layout().root();
        return queue.ask(new Request.Sync(root))
                .thenCompose(synced -> queue.find(new Request.GetData(root, false)))
                .thenCompose(node -> {
                    if (node.isEmpty()) {
                        Settings settings = known.forNewQueue();
                        return create(queue, settings, List.of(QueueNodes.create(root, settings.toRecord())));
                    }
                    return node.get().data().length == 0
                            ? createInEmptyRoot(queue, node.get().stat().getVersion())
                            : probeRetention(queue, known.adopt(node.get().data()));
                });
    }

    /** An operator may have made the root beforehand, to give it an ACL. */
    private CompletableFuture<Settings> createInEmptyRoot(QueueNodes queue, int version) {
        String root = queue.layout().root();
        return queue.find(new Request.GetChildren(root, false)).thenCompose(children -> {
            if (children.isEmpty() || children.get().stat().getDataLength() > 0) {
                return open(queue);
            }
            Settings settings = known.forNewQueue();
            if (!children.get().names().stream().allMatch(queue.layout()::isLine)) {
                throw new IncompatibleException(
                        root + " has children but is not a work queue; is the path used for something else?");
            }
            return create(queue, settings, List.of(Op.setData(root, settings.toRecord(), version)));
        });
    }

    /**
     * Missing parents join the transaction, since the server never reaps a container that has had no child.
     *
     * @param downToRoot creates the parents that are known to be missing, from the top, and then writes the root
     */
    private CompletableFuture<Settings> create(QueueNodes queue, Settings settings, List<Op> downToRoot) {
        Layout layout = queue.layout();
        List<Op> ops = new ArrayList<>(downToRoot);
        layout.emptyNodes().forEach(path -> ops.add(QueueNodes.create(path, Op.NO_DATA)));
        ops.add(QueueNodes.create(layout.admitted(), Records.admitted(0)));
        for (int partition = 0; partition < settings.storedPartitions(); partition++) {
            ops.add(QueueNodes.create(layout.partition(partition), Records.cursor(new Records.Cursor(0, 0))));
            ops.add(QueueNodes.create(layout.segment(partition, 0), Records.segment(Segments.LEAST_ITEM_BYTES)));
        }
        if (settings.deadLetterRetention().isPresent()) {
            ops.addAll(ttlProbe(layout));
        }
        Request.Write write = new Request.Write(ops);
        return queue.ask(write).thenCompose(result -> {
            if (result.isOk()) {
                return done(known.adopt(settings.toRecord()));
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
                return open(queue);
            }
            throw queue.core().error(write, result);
        });
    }

    /** Finds out now, rather than at the first dead letter, whether the server has TTL nodes. */
    private CompletableFuture<Settings> probeRetention(QueueNodes queue, Settings settings) {
        if (retentionWorks
                || options.mustExist()
                || settings.deadLetterRetention().isEmpty()) {
            return done(settings);
        }
        return queue.need(new Request.Write(ttlProbe(queue.layout()))).thenApply(applied -> {
            retentionWorks = true;
            return settings;
        });
    }

    private static List<Op> ttlProbe(Layout layout) {
        String path = layout.dead() + "/retention-probe";
        return List.of(new Op.Create(path, Op.NO_DATA, CreateMode.PERSISTENT_WITH_TTL, 1_000), Op.delete(path));
    }
}
