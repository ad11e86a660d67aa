package dev.baton.queues.internal.zk.control;

import static dev.baton.queues.internal.zk.store.Steps.until;

import dev.baton.queues.ItemState;
import dev.baton.queues.internal.EngineControl;
import dev.baton.queues.internal.Item;
import dev.baton.queues.internal.ItemFormat;
import dev.baton.queues.internal.PeekedItem;
import dev.baton.queues.internal.Settings;
import dev.baton.queues.internal.StoredConsumer;
import dev.baton.queues.internal.zk.store.Backlog;
import dev.baton.queues.internal.zk.store.BucketReader;
import dev.baton.queues.internal.zk.store.ItemRange;
import dev.baton.queues.internal.zk.store.Layout;
import dev.baton.queues.internal.zk.store.QueueNodes;
import dev.baton.queues.internal.zk.store.TimeIndex;
import dev.baton.session.internal.wire.Paths;
import dev.baton.session.internal.wire.Request;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Stream;

/** Reads a queue's first items in one state, and changes nothing. It stops at its limit of items or of bytes. On the loop. */
final class Peek {
    /** A claim, and when it was made. */
    private record Held(ItemRange range, String owner, long since) {}

    private final QueueNodes queue;
    private final Layout layout;
    private final Settings settings;
    private final int limit;
    private final List<PeekedItem> found = new ArrayList<>();
    private long bytes;

    Peek(QueueNodes queue, Settings settings, int limit) {
        this.queue = queue;
        this.layout = queue.layout();
        this.settings = settings;
        this.limit = limit;
    }

    CompletableFuture<List<PeekedItem>> at(ItemState state) {
        return Backlog.read(queue, settings)
                .thenCompose(backlog -> switch (state) {
                    case READY -> ready(backlog);
                    case DELAYED -> delayed(backlog);
                    case IN_FLIGHT -> inFlight(backlog);
                })
                .thenApply(full -> found);
    }

    private CompletableFuture<Boolean> ready(Backlog backlog) {
        return until(
                backlog.partitions(),
                partition -> until(partition.waiting(), range -> {
                    ItemRange ready = isBackingOff(range) ? range.part(range.from() + 1, range.to()) : range;
                    return add(backlog, ready, PeekedItem::ready);
                }));
    }

    /** Whether its first item waits in place for a retry, which counts as delayed. */
    private boolean isBackingOff(ItemRange range) {
        return range.notBefore() > queue.core().loop().wallMillis();
    }

    private CompletableFuture<Boolean> delayed(Backlog backlog) {
        Peek inPlace = new Peek(queue, settings, limit);
        Peek filed = new Peek(queue, settings, limit);
        return inPlace.backingOff(backlog)
                .thenCompose(full -> filed.inIndex())
                .thenApply(full -> add(Stream.concat(inPlace.found.stream(), filed.found.stream())
                        .sorted(Comparator.comparing(item -> item.dueAt().orElseThrow()))
                        .toList()));
    }

    private CompletableFuture<Boolean> backingOff(Backlog backlog) {
        List<ItemRange> ranges = backlog.partitions().stream()
                .flatMap(partition -> partition.returned().stream())
                .filter(this::isBackingOff)
                .sorted(Comparator.comparingLong(ItemRange::notBefore))
                .toList();
        return until(ranges, range -> {
            Instant dueAt = Instant.ofEpochMilli(range.notBefore());
            return add(backlog, range.part(range.from(), range.from() + 1), item -> PeekedItem.delayed(item, dueAt));
        });
    }

    private CompletableFuture<Boolean> inIndex() {
        TimeIndex index = TimeIndex.delayed(layout);
        BucketReader reader = new BucketReader();
        Function<List<TimeIndex.Folder>, CompletableFuture<Boolean>> addPeriod =
                buckets -> reader.earliest(queue, buckets, entry -> true, limit - found.size())
                        .thenCompose(this::addDelayed);
        return index.untilGroup(queue, buckets -> until(index.byPeriod(buckets), addPeriod));
    }

    private CompletableFuture<Boolean> addDelayed(List<TimeIndex.Entry> entries) {
        return until(
                queue.inReads(entries, TimeIndex.Entry::bytes),
                some -> StoredItem.read(queue, some)
                        .thenApply(items -> add(items.stream()
                                .map(stored -> PeekedItem.delayed(
                                        stored.item(),
                                        Instant.ofEpochMilli(TimeIndex.parse(stored.path())
                                                .orElseThrow()
                                                .time())))
                                .toList())));
    }

    private CompletableFuture<Boolean> inFlight(Backlog backlog) {
        return claims().thenCompose(claims -> Clients.in(queue, layout.workers())
                .thenCompose(workers -> {
                    Map<String, StoredConsumer> byId = new HashMap<>();
                    workers.forEach(worker -> byId.put(worker.id(), worker));
                    return until(claims, claim -> {
                        // A dead consumer's claim stands until another consumer has returned it.
                        StoredConsumer holder = byId.getOrDefault(
                                claim.owner(), new StoredConsumer(claim.owner(), Optional.empty(), Optional.empty()));
                        Instant since = Instant.ofEpochMilli(claim.since());
                        return add(backlog, claim.range(), item -> PeekedItem.inFlight(item, holder, since));
                    });
                }));
    }

    /** The oldest first. */
    private CompletableFuture<List<Held>> claims() {
        return queue.children(layout.claims()).thenCompose(names -> {
            List<String> paths = names.stream()
                    .map(name -> Paths.child(layout.claims(), name))
                    .toList();
            return queue.nodes(paths, QueueNodes.SMALL_RECORD).thenApply(nodes -> {
                List<Held> claims = new ArrayList<>();
                for (int i = 0; i < names.size(); i++) {
                    ItemRange range = ItemRange.parse(names.get(i), settings.storedPartitions())
                            .orElse(null);
                    Request.Node node = nodes.get(i).orElse(null);
                    if (range != null && node != null) {
                        claims.add(new Held(
                                range,
                                ItemRange.ownerOf(names.get(i)),
                                node.stat().getCtime()));
                    }
                }
                claims.sort(Comparator.comparingLong(Held::since).thenComparing(Held::range, ItemRange.OLDEST_FIRST));
                return claims;
            });
        });
    }

    /** Gives true once it has enough. */
    private CompletableFuture<Boolean> add(Backlog backlog, ItemRange range, Function<Item, PeekedItem> describe) {
        int itemBytes = backlog.partition(range.partition()).itemBytes(range);
        List<ItemRange> parts = range.inParts(Math.min(limit, queue.nodesPerRead(itemBytes)));
        return until(
                parts,
                part -> StoredItem.read(queue, part, itemBytes)
                        .thenApply(items -> add(items.stream()
                                .map(StoredItem::item)
                                .map(describe)
                                .toList())));
    }

    private boolean add(List<PeekedItem> items) {
        for (PeekedItem peeked : items) {
            if (!hasEnough()) {
                found.add(peeked);
                bytes += ItemFormat.sizeOf(peeked.item());
            }
        }
        return hasEnough();
    }

    private boolean hasEnough() {
        return found.size() >= limit || bytes >= EngineControl.PEEK_BYTES;
    }
}
