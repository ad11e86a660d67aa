package dev.baton.queues.internal.zk.consume;

import static dev.baton.queues.internal.zk.store.Steps.done;
import static dev.baton.queues.internal.zk.store.Steps.oneByOne;

import dev.baton.queues.internal.Settings;
import dev.baton.queues.internal.zk.store.ItemRange;
import dev.baton.queues.internal.zk.store.Layout;
import dev.baton.queues.internal.zk.store.QueueNodes;
import dev.baton.queues.internal.zk.store.Segments;
import dev.baton.session.BatonException;
import dev.baton.session.internal.runtime.Scope;
import dev.baton.session.internal.wire.Op;
import dev.baton.session.internal.wire.Paths;
import dev.baton.session.internal.wire.Request;
import dev.baton.session.internal.wire.WatchKind;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.zookeeper.KeeperException.Code;

/**
 * Returns the claims of workers that are gone, so that others can take their items, and removes finished segments.
 *
 * <p>It never takes a claim from a live worker. A worker's node is made before its claims, and workers are listed after
 * claims. So an owner that is missing from that listing is gone for good.
 */
final class ClaimRecovery extends MaintenanceTask {
    /** Only so many of a partition's oldest segments are checked, since that is where finished ones are. */
    private static final int SWEPT_SEGMENTS = 16;

    private final Settings settings;

    ClaimRecovery(QueueNodes queue, Settings settings, Consumer<BatonException> onError) {
        super(queue, onError);
        this.settings = settings;
    }

    void start(Scope scope) {
        follow(scope, layout.workers(), WatchKind.CHILDREN);
    }

    @Override
    CompletableFuture<Long> round() {
        return queue.need(new Request.GetChildren(layout.workers(), true))
                .thenCompose(armed -> queue.children(layout.claims()))
                .thenCompose(claims -> queue.children(layout.workers()).thenCompose(workers -> {
                    Set<String> alive = new HashSet<>(workers);
                    List<String> orphans = claims.stream()
                            .filter(claim -> !alive.contains(ItemRange.ownerOf(claim)))
                            .sorted()
                            .toList();
                    return oneByOne(orphans, this::returnOrphan);
                }))
                .thenCompose(returned -> sweep())
                .thenApply(swept -> NEVER);
    }

    private CompletableFuture<?> returnOrphan(String name) {
        ItemRange range = ItemRange.parse(name, settings.storedPartitions()).orElse(null);
        if (range == null) {
            return done(true);
        }
        // The listing costs the same however large the items are.
        return queue.childrenIfAny(layout.segment(range.partition(), range.segment()))
                .thenCompose(names -> {
                    Set<String> stored = new HashSet<>(names);
                    List<Integer> left = IntStream.range(range.from(), range.to())
                            .filter(offset -> stored.contains(Paths.name(layout.item(range, offset))))
                            .boxed()
                            .toList();
                    // In an ordered queue, only the first item that is left can have been running when the worker died.
                    int suspects = settings.isOrdered() ? Math.min(1, left.size()) : left.size();
                    List<ItemRange> parts = new ArrayList<>(range.part(range.from(), range.to(), range.crashes() + 1, 0)
                            .holding(left.subList(0, suspects)));
                    parts.addAll(range.holding(left.subList(suspects, left.size())));
                    List<Op> ops =
                            new ArrayList<>(List.of(Op.delete(layout.claims() + "/" + name), layout.signalReady()));
                    parts.forEach(part -> ops.add(QueueNodes.create(layout.returned(part), Op.NO_DATA)));
                    Request.Write write = new Request.Write(ops);
                    return queue.ask(write).thenAccept(result -> {
                        // If the claim itself is gone, another consumer has returned it.
                        if (!result.is(Code.NONODE) || result.failedOp() > 0) {
                            queue.needed(write, result);
                        }
                    });
                });
    }

    /** A consumer may have died between finishing a segment and removing it. */
    private CompletableFuture<Boolean> sweep() {
        return oneByOne(
                IntStream.range(0, settings.storedPartitions()).boxed().toList(),
                partition -> queue.children(layout.partition(partition)).thenCompose(names -> {
                    List<Long> numbers = Layout.numbers(names);
                    List<Long> oldest = numbers.subList(0, Math.max(0, Math.min(SWEPT_SEGMENTS, numbers.size() - 1)));
                    return oneByOne(oldest, segment -> Segments.removeIfFinished(queue, partition, segment));
                }));
    }
}
