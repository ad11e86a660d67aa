package dev.baton.queues;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.baton.queues.internal.Item;
import dev.baton.queues.internal.Outbox;
import dev.baton.queues.internal.Put;
import dev.baton.queues.internal.Settings;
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
final class Keeper {
    /** Finished segments are among the oldest. */
    private static final int SWEPT_SEGMENTS = 16;

    /** The most due items that it keeps in mind, at about 300 bytes each. After that many it lists their bins again. */
    private static final int DUE_PER_LISTING = 100_000;

    private final Tree tree;
    private final Core core;
    private final Layout layout;
    private final Settings settings;
    private final Shelf delayed;
    private final BinReader reader = new BinReader();
    private final Outbox dueItems;
    private final Appender appender;
    private final Chore recovery;
    private final Chore promotion;
    private Subscription alarm = () -> {};
    private long nextDue;

    Keeper(Tree tree, Setup setup, Settings settings, Consumer<BatonException> onError) {
        this.tree = tree;
        this.core = tree.core();
        this.layout = tree.layout();
        this.settings = settings;
        this.delayed = Shelf.delayed(layout);
        this.dueItems = new Outbox(ZooKeeperEngine.host(core), layout.root(), this::append, count -> {});
        this.appender = new Appender(core, layout, setup, dueItems, false);
        Consumer<Throwable> failed = error -> {
            if (!tree.session().hasEnded() && core.isOpen()) {
                onError.accept(Tree.typed(error));
            }
        };
        this.recovery = new Chore(core.loop(), this::recover, failed);
        this.promotion = new Chore(core.loop(), this::promote, failed);
    }

    Subscription start() {
        Subscription workers = tree.session().watch(layout.workers(), WatchKind.CHILDREN, event -> recovery.request());
        Subscription filings = tree.session().watch(layout.delayed(), WatchKind.DATA, event -> promotion.request());
        recovery.request();
        promotion.request();
        return () -> {
            List.of(workers, filings, recovery, promotion, alarm).forEach(Subscription::close);
            dueItems.close();
            Futures.logFailure(appender.close());
        };
    }

    private void append() {
        appender.pump();
    }

    /** The watch is armed first. Owners are listed after their claims, so one that is missing is gone for good. */
    private CompletableFuture<?> recover() {
        return tree.need(new Request.GetChildren(layout.workers(), true))
                .thenCompose(armed -> tree.children(layout.claims()))
                .thenCompose(claims -> tree.children(layout.workers()).thenCompose(workers -> {
                    Set<String> alive = new HashSet<>(workers);
                    List<String> orphans = claims.stream()
                            .filter(claim -> !alive.contains(Run.ownerOf(claim)))
                            .sorted()
                            .toList();
                    return Tree.inTurn(orphans, this::returnOrphan);
                }))
                .thenCompose(returned -> sweep());
    }

    private CompletableFuture<?> returnOrphan(String name) {
        Run run = Run.parse(name, settings.storedPartitions()).orElse(null);
        if (run == null) {
            return Tree.done(true);
        }
        return tree.nodes(run.paths(layout)).thenCompose(nodes -> {
            List<Integer> left = IntStream.range(run.from(), run.to())
                    .filter(offset -> nodes.get(offset - run.from()).isPresent())
                    .boxed()
                    .toList();
            // Of an ordered run, only the first that is left can have been started.
            int suspects = settings.isOrdered() ? Math.min(1, left.size()) : left.size();
            List<Run> parts = new ArrayList<>(
                    run.part(run.from(), run.to(), run.crashes() + 1, 0).holding(left.subList(0, suspects)));
            parts.addAll(run.holding(left.subList(suspects, left.size())));
            List<Op> ops = new ArrayList<>(List.of(Op.delete(layout.claims() + "/" + name), layout.ring()));
            parts.forEach(part -> ops.add(Tree.create(layout.returned(part), Op.NO_DATA)));
            Request.Write write = new Request.Write(ops);
            return tree.ask(write).thenAccept(result -> {
                if (!result.is(Code.NONODE) || result.failedOp() > 0) {
                    tree.needed(write, result);
                }
            });
        });
    }

    /** A consumer may have died between finishing a segment and removing it. */
    private CompletableFuture<Boolean> sweep() {
        return Tree.inTurn(
                IntStream.range(0, settings.storedPartitions()).boxed().toList(),
                partition -> tree.children(layout.partition(partition)).thenCompose(names -> {
                    List<Long> numbers = Layout.numbers(names);
                    List<Long> oldest = numbers.subList(0, Math.max(0, Math.min(SWEPT_SEGMENTS, numbers.size() - 1)));
                    return Tree.inTurn(oldest, segment -> Segments.removeIfFinished(tree, partition, segment));
                }));
    }

    private CompletableFuture<?> promote() {
        alarm.close();
        nextDue = Long.MAX_VALUE;
        long now = core.loop().wallMillis();
        return tree.need(new Request.Exists(layout.delayed(), true))
                .thenCompose(armed -> delayed.bays(tree))
                .thenCompose(bays ->
                        Tree.inTurn(bays, bay -> hasCome(bay.start(), now) ? promoteBay(bay, now) : Tree.done(true)))
                .thenRun(() -> {
                    if (nextDue != Long.MAX_VALUE && !promotion.isClosed()) {
                        long wait = MILLISECONDS.toNanos(nextDue - core.loop().wallMillis());
                        alarm = core.loop().schedule(wait, promotion::request);
                    }
                });
    }

    /** Otherwise the alarm will be set no later than that time. */
    private boolean hasCome(long time, long now) {
        if (time > now) {
            nextDue = Math.min(nextDue, time);
        }
        return time <= now;
    }

    private CompletableFuture<?> promoteBay(Shelf.Place bay, long now) {
        return Shelf.places(tree, bay.path())
                .thenCompose(bins -> Tree.inTurn(
                                delayed.byPeriod(bins),
                                period -> hasCome(delayed.periodOf(period.get(0)), now)
                                        ? promoteBins(period, now)
                                        : Tree.done(true))
                        .thenRun(() -> {
                            if (nextDue == Long.MAX_VALUE || bins.isEmpty()) {
                                tree.deleteIfEmpty(bay.path(), Op.ANY_VERSION);
                            }
                        }));
    }

    private CompletableFuture<Boolean> promoteBins(List<Shelf.Place> bins, long now) {
        return reader.earliest(tree, bins, entry -> hasCome(entry.time(), now), DUE_PER_LISTING)
                .thenCompose(due -> Tree.inTurn(Shelf.inReads(due), this::move).thenApply(moved -> due.size()))
                .thenCompose(moved -> {
                    if (moved == DUE_PER_LISTING) {
                        return promoteBins(bins, now);
                    }
                    if (moved > 0 && nextDue == Long.MAX_VALUE) {
                        bins.forEach(bin -> tree.deleteIfEmpty(bin.path(), Op.ANY_VERSION));
                    }
                    return Tree.done(true);
                });
    }

    private CompletableFuture<?> move(List<Shelf.Entry> entries) {
        List<String> paths = Shelf.paths(entries);
        return tree.nodes(paths).thenCompose(nodes -> {
            List<Put> moves = new ArrayList<>();
            for (int i = 0; i < paths.size(); i++) {
                String path = paths.get(i);
                nodes.get(i).ifPresent(node -> {
                    Item item = Records.item(path, node.data());
                    moves.add(Put.move(item != null ? item : Records.foreign(path, node), path));
                });
            }
            dueItems.add(moves);
            return Tree.each(moves, Put::result)
                    .exceptionallyCompose(error -> error.getCause() instanceof OutcomeUnknownException
                            ? move(entries).thenApply(moved -> List.of())
                            : CompletableFuture.failedFuture(error));
        });
    }
}
