package dev.baton.queues.internal.zk.consume;

import static dev.baton.queues.internal.zk.store.Steps.atOnce;
import static dev.baton.queues.internal.zk.store.Steps.done;
import static dev.baton.queues.internal.zk.store.Steps.oneByOne;

import dev.baton.queues.internal.Item;
import dev.baton.queues.internal.Outbox;
import dev.baton.queues.internal.Put;
import dev.baton.queues.internal.QueueRuntime;
import dev.baton.queues.internal.zk.put.Appender;
import dev.baton.queues.internal.zk.store.BucketReader;
import dev.baton.queues.internal.zk.store.QueueNodes;
import dev.baton.queues.internal.zk.store.Records;
import dev.baton.queues.internal.zk.store.Setup;
import dev.baton.queues.internal.zk.store.TimeIndex;
import dev.baton.session.BatonException;
import dev.baton.session.OutcomeUnknownException;
import dev.baton.session.internal.client.Core;
import dev.baton.session.internal.runtime.Futures;
import dev.baton.session.internal.runtime.Scope;
import dev.baton.session.internal.wire.Op;
import dev.baton.session.internal.wire.Request;
import dev.baton.session.internal.wire.WatchKind;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/**
 * Moves delayed items to the back of the queue when they are due, earliest first. Each move is a put that also deletes
 * the delayed node, so an item is never in both places or in neither.
 */
final class DueItemMover extends MaintenanceTask {
    /** The most due items that it holds in memory, at about 300 bytes each. After that many it lists their buckets again. */
    private static final int DUE_PER_LISTING = 100_000;

    private final TimeIndex delayed;
    private final BucketReader reader = new BucketReader();
    private final Outbox dueItems;
    private final Appender appender;

    /** The earliest time that this round has met and that has not come yet. */
    private long nextDue;

    DueItemMover(QueueNodes queue, Setup setup, Consumer<BatonException> onError) {
        super(queue, onError);
        Core core = queue.core();
        QueueRuntime runtime = QueueRuntime.of(core);
        this.delayed = TimeIndex.delayed(layout);
        this.dueItems = new Outbox(runtime, layout.root(), this::append, count -> {}, () -> {});
        this.appender = new Appender(core, layout, setup, dueItems, false);
    }

    void start(Scope scope) {
        follow(scope, layout.delayed(), WatchKind.DATA);
        scope.hold(dueItems::close);
        scope.hold(() -> Futures.logFailure(appender.close()));
    }

    private void append() {
        appender.advance();
    }

    @Override
    CompletableFuture<Long> round() {
        nextDue = NEVER;
        long now = queue.core().loop().wallMillis();
        return queue.need(new Request.Exists(layout.delayed(), true))
                .thenCompose(armed -> delayed.groups(queue))
                .thenCompose(groups -> oneByOne(groups, group -> moveDueInGroup(group, now)))
                .thenApply(moved -> nextDue);
    }

    /** A time that has not come is noted, so that the next round is no later. */
    private boolean hasCome(long time, long now) {
        if (time > now) {
            nextDue = Math.min(nextDue, time);
        }
        return time <= now;
    }

    private CompletableFuture<?> moveDueInGroup(TimeIndex.Folder group, long now) {
        if (!hasCome(group.start(), now)) {
            return done(true);
        }
        return TimeIndex.folders(queue, group.path()).thenCompose(buckets -> {
            CompletableFuture<?> moved = oneByOne(delayed.byPeriod(buckets), period -> moveDueInPeriod(period, now));
            return moved.thenRun(() -> {
                if (nextDue == NEVER || buckets.isEmpty()) {
                    queue.deleteIfEmpty(group.path(), Op.ANY_VERSION);
                }
            });
        });
    }

    private CompletableFuture<Boolean> moveDueInPeriod(List<TimeIndex.Folder> buckets, long now) {
        if (!hasCome(delayed.periodOf(buckets.get(0)), now)) {
            return done(true);
        }
        return reader.earliest(queue, buckets, entry -> hasCome(entry.time(), now), DUE_PER_LISTING)
                .thenCompose(due -> oneByOne(TimeIndex.inReads(due), this::move).thenApply(moved -> due.size()))
                .thenCompose(moved -> {
                    if (moved == DUE_PER_LISTING) {
                        return moveDueInPeriod(buckets, now);
                    }
                    if (moved > 0 && nextDue == NEVER) {
                        buckets.forEach(bucket -> queue.deleteIfEmpty(bucket.path(), Op.ANY_VERSION));
                    }
                    return done(true);
                });
    }

    private CompletableFuture<?> move(List<TimeIndex.Entry> entries) {
        List<String> paths = TimeIndex.paths(entries);
        return queue.nodes(paths).thenCompose(nodes -> {
            List<Put> moves = new ArrayList<>();
            for (int i = 0; i < paths.size(); i++) {
                String path = paths.get(i);
                nodes.get(i).ifPresent(node -> {
                    Item item = Records.item(path, node.data());
                    moves.add(Put.move(item != null ? item : Records.foreign(path, node), path));
                });
            }
            dueItems.add(moves);
            return atOnce(moves, Put::result)
                    .exceptionallyCompose(error -> error.getCause() instanceof OutcomeUnknownException
                            ? move(entries).thenApply(moved -> List.of())
                            : CompletableFuture.failedFuture(error));
        });
    }
}
