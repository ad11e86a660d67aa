package dev.baton.queues.internal.zk.consume;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.baton.queues.internal.Item;
import dev.baton.queues.internal.Outbox;
import dev.baton.queues.internal.Put;
import dev.baton.queues.internal.QueueRuntime;
import dev.baton.queues.internal.Settings;
import dev.baton.queues.internal.zk.put.Appender;
import dev.baton.queues.internal.zk.store.BucketReader;
import dev.baton.queues.internal.zk.store.ItemRange;
import dev.baton.queues.internal.zk.store.Layout;
import dev.baton.queues.internal.zk.store.QueueNodes;
import dev.baton.queues.internal.zk.store.Records;
import dev.baton.queues.internal.zk.store.Segments;
import dev.baton.queues.internal.zk.store.Setup;
import dev.baton.queues.internal.zk.store.TimeIndex;
import dev.baton.session.BatonException;
import dev.baton.session.OutcomeUnknownException;
import dev.baton.session.Subscription;
import dev.baton.session.internal.client.Core;
import dev.baton.session.internal.runtime.Futures;
import dev.baton.session.internal.wire.Op;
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
 * The housekeeping that one consumer, busy or idle, does for all: it returns the claims of consumers that are gone, and
 * moves delayed items into line when they are due. Each move deletes its source, so two keepers at once do no harm.
 */
final class Maintenance {
    /** Finished segments are among the oldest. */
    private static final int SWEPT_SEGMENTS = 16;

    /** The most due items that it keeps in mind, at about 300 bytes each. After that many it lists their buckets again. */
    private static final int DUE_PER_LISTING = 100_000;

    private final QueueNodes queue;
    private final Core core;
    private final Layout layout;
    private final Settings settings;
    private final TimeIndex delayed;
    private final BucketReader reader = new BucketReader();
    private final Outbox dueItems;
    private final Appender appender;
    private final OnDemandTask recovery;
    private final OnDemandTask moving;
    private Subscription timer = () -> {};
    private long nextDue;

    Maintenance(QueueNodes queue, Setup setup, Settings settings, Consumer<BatonException> onError) {
        this.queue = queue;
        this.core = queue.core();
        this.layout = queue.layout();
        this.settings = settings;
        this.delayed = TimeIndex.delayed(layout);
        this.dueItems = new Outbox(
                new QueueRuntime(core.loop(), core.callbacks(), core.random(), core.meters()),
                layout.root(),
                this::append,
                count -> {});
        this.appender = new Appender(core, layout, setup, dueItems, false);
        Consumer<Throwable> failed = error -> {
            if (!queue.session().hasEnded() && core.isOpen()) {
                onError.accept(QueueNodes.typed(error));
            }
        };
        this.recovery = new OnDemandTask(core.loop(), this::recover, failed);
        this.moving = new OnDemandTask(core.loop(), this::moveDue, failed);
    }

    Subscription start() {
        Subscription workers = queue.session().watch(layout.workers(), WatchKind.CHILDREN, event -> recovery.request());
        Subscription additions = queue.session().watch(layout.delayed(), WatchKind.DATA, event -> moving.request());
        recovery.request();
        moving.request();
        return () -> {
            List.of(workers, additions, recovery, moving, timer).forEach(Subscription::close);
            dueItems.close();
            Futures.logFailure(appender.close());
        };
    }

    private void append() {
        appender.advance();
    }

    /** The watch is armed first. Owners are listed after their claims, so one that is missing is gone for good. */
    private CompletableFuture<?> recover() {
        return queue.need(new Request.GetChildren(layout.workers(), true))
                .thenCompose(armed -> queue.children(layout.claims()))
                .thenCompose(claims -> queue.children(layout.workers()).thenCompose(workers -> {
                    Set<String> alive = new HashSet<>(workers);
                    List<String> orphans = claims.stream()
                            .filter(claim -> !alive.contains(ItemRange.ownerOf(claim)))
                            .sorted()
                            .toList();
                    return QueueNodes.oneByOne(orphans, this::returnOrphan);
                }))
                .thenCompose(returned -> sweep());
    }

    private CompletableFuture<?> returnOrphan(String name) {
        ItemRange range = ItemRange.parse(name, settings.storedPartitions()).orElse(null);
        if (range == null) {
            return QueueNodes.done(true);
        }
        return queue.nodes(range.paths(layout)).thenCompose(nodes -> {
            List<Integer> left = IntStream.range(range.from(), range.to())
                    .filter(offset -> nodes.get(offset - range.from()).isPresent())
                    .boxed()
                    .toList();
            // Of an ordered range, only the first that is left can have been started.
            int suspects = settings.isOrdered() ? Math.min(1, left.size()) : left.size();
            List<ItemRange> parts = new ArrayList<>(
                    range.part(range.from(), range.to(), range.crashes() + 1, 0).holding(left.subList(0, suspects)));
            parts.addAll(range.holding(left.subList(suspects, left.size())));
            List<Op> ops = new ArrayList<>(List.of(Op.delete(layout.claims() + "/" + name), layout.signalReady()));
            parts.forEach(part -> ops.add(QueueNodes.create(layout.returned(part), Op.NO_DATA)));
            Request.Write write = new Request.Write(ops);
            return queue.ask(write).thenAccept(result -> {
                if (!result.is(Code.NONODE) || result.failedOp() > 0) {
                    queue.needed(write, result);
                }
            });
        });
    }

    /** A consumer may have died between finishing a segment and removing it. */
    private CompletableFuture<Boolean> sweep() {
        return QueueNodes.oneByOne(
                IntStream.range(0, settings.storedPartitions()).boxed().toList(),
                partition -> queue.children(layout.partition(partition)).thenCompose(names -> {
                    List<Long> numbers = Layout.numbers(names);
                    List<Long> oldest = numbers.subList(0, Math.max(0, Math.min(SWEPT_SEGMENTS, numbers.size() - 1)));
                    return QueueNodes.oneByOne(oldest, segment -> Segments.removeIfFinished(queue, partition, segment));
                }));
    }

    private CompletableFuture<?> moveDue() {
        timer.close();
        nextDue = Long.MAX_VALUE;
        long now = core.loop().wallMillis();
        return queue.need(new Request.Exists(layout.delayed(), true))
                .thenCompose(armed -> delayed.groups(queue))
                .thenCompose(groups -> QueueNodes.oneByOne(
                        groups,
                        group -> hasCome(group.start(), now) ? moveDueInGroup(group, now) : QueueNodes.done(true)))
                .thenRun(() -> {
                    if (nextDue != Long.MAX_VALUE && !moving.isClosed()) {
                        long wait = MILLISECONDS.toNanos(nextDue - core.loop().wallMillis());
                        timer = core.loop().schedule(wait, moving::request);
                    }
                });
    }

    /** Otherwise the timer will be set no later than that time. */
    private boolean hasCome(long time, long now) {
        if (time > now) {
            nextDue = Math.min(nextDue, time);
        }
        return time <= now;
    }

    private CompletableFuture<?> moveDueInGroup(TimeIndex.Folder group, long now) {
        return TimeIndex.folders(queue, group.path())
                .thenCompose(buckets -> QueueNodes.oneByOne(
                                delayed.byPeriod(buckets),
                                period -> hasCome(delayed.periodOf(period.get(0)), now)
                                        ? moveDueInBuckets(period, now)
                                        : QueueNodes.done(true))
                        .thenRun(() -> {
                            if (nextDue == Long.MAX_VALUE || buckets.isEmpty()) {
                                queue.deleteIfEmpty(group.path(), Op.ANY_VERSION);
                            }
                        }));
    }

    private CompletableFuture<Boolean> moveDueInBuckets(List<TimeIndex.Folder> buckets, long now) {
        return reader.earliest(queue, buckets, entry -> hasCome(entry.time(), now), DUE_PER_LISTING)
                .thenCompose(due ->
                        QueueNodes.oneByOne(TimeIndex.inReads(due), this::move).thenApply(moved -> due.size()))
                .thenCompose(moved -> {
                    if (moved == DUE_PER_LISTING) {
                        return moveDueInBuckets(buckets, now);
                    }
                    if (moved > 0 && nextDue == Long.MAX_VALUE) {
                        buckets.forEach(bucket -> queue.deleteIfEmpty(bucket.path(), Op.ANY_VERSION));
                    }
                    return QueueNodes.done(true);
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
            return QueueNodes.each(moves, Put::result)
                    .exceptionallyCompose(error -> error.getCause() instanceof OutcomeUnknownException
                            ? move(entries).thenApply(moved -> List.of())
                            : CompletableFuture.failedFuture(error));
        });
    }
}
