package dev.baton.queues.internal.zk.consume;

import static dev.baton.queues.internal.zk.store.Steps.atOnce;
import static dev.baton.queues.internal.zk.store.Steps.done;
import static dev.baton.queues.internal.zk.store.Steps.oneByOne;

import dev.baton.queues.internal.Item;
import dev.baton.queues.internal.Outbox;
import dev.baton.queues.internal.Put;
import dev.baton.queues.internal.QueueRuntime;
import dev.baton.queues.internal.Settings;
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
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.zookeeper.data.Stat;
import org.jspecify.annotations.Nullable;

/**
 * Moves delayed items to the back of the queue when they are due, earliest first. Each move is a put that also deletes
 * the delayed node, so an item is never in both places or in neither.
 *
 * <p>When the wall clock is set back, the retries that were waiting would wait that much longer. So for as long as a backoff
 * can last, each round makes a second pass for those, by the clock as it was.
 */
final class DueItemMover extends MaintenanceTask {
    /** The most due items that it holds in memory, at about 300 bytes each. After that many it lists their buckets again. */
    private static final int DUE_PER_LISTING = 100_000;

    private final TimeIndex delayed;
    private final BucketReader reader = new BucketReader();
    private final Outbox dueItems;
    private final Appender appender;

    private final Supplier<Settings> settings;

    private WallClock lastClock;
    private long lastNextDue = NEVER;
    private @Nullable EarlierClock earlier;

    /**
     * The clock before it was set back.
     *
     * @param from a time before which nothing was left to move
     * @param until when the last backoff that was set by it ends
     * @param lastZxid of the last item that can have been filed by it
     */
    private record EarlierClock(WallClock clock, long from, long until, long lastZxid) {}

    DueItemMover(QueueNodes queue, Setup setup, Supplier<Settings> settings, Consumer<BatonException> onError) {
        super(queue, onError);
        Core core = queue.core();
        QueueRuntime runtime = QueueRuntime.of(core);
        this.settings = settings;
        this.lastClock = new WallClock(core.loop());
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
        return queue.need(new Request.Exists(layout.delayed(), true)).thenCompose(armed -> {
            if (earlier == null && lastNextDue != NEVER && lastClock.wasSetBack()) {
                long until =
                        lastClock.millis() + settings.get().longestBackoff().toMillis();
                earlier =
                        new EarlierClock(lastClock, Math.min(lastNextDue, lastClock.millis()), until, armed.getMzxid());
            }
            lastClock = new WallClock(queue.core().loop());
            return new Pass(0, queue.core().loop().wallMillis(), (item, stat) -> true)
                    .run()
                    .thenCompose(next -> {
                        lastNextDue = next;
                        return moveEarlierRetries().thenApply(retry -> Math.min(next, retry));
                    });
        });
    }

    /** Gives the time for the next round, by the present clock. */
    private CompletableFuture<Long> moveEarlierRetries() {
        EarlierClock before = earlier;
        if (before == null) {
            return done(NEVER);
        }
        long now = before.clock().millis();
        BiPredicate<Item, Stat> isRetry = (item, stat) -> item.attempts() > 0 && stat.getCzxid() <= before.lastZxid();
        return new Pass(before.from(), now, isRetry).run().thenApply(next -> {
            boolean over = next > before.until();
            earlier = over ? null : new EarlierClock(before.clock(), now, before.until(), before.lastZxid());
            return over ? NEVER : next - before.clock().millis() + lastClock.millis();
        });
    }

    /** Moves the chosen items among those that are due between two times. */
    private final class Pass {
        private final long from;
        private final long now;
        private final BiPredicate<Item, Stat> chosen;
        /** The earliest time that it has met and that has not come yet. */
        private long nextDue = NEVER;

        private int passedOver;

        Pass(long from, long now, BiPredicate<Item, Stat> chosen) {
            this.from = from;
            this.now = now;
            this.chosen = chosen;
        }

        CompletableFuture<Long> run() {
            return delayed.groups(queue)
                    .thenCompose(groups -> oneByOne(groups, this::moveDueInGroup))
                    .thenApply(moved -> nextDue);
        }

        /** A time that has not come is noted, so that the next round is no later. */
        private boolean hasCome(long time) {
            if (time > now) {
                nextDue = Math.min(nextDue, time);
            }
            return time <= now;
        }

        private CompletableFuture<?> moveDueInGroup(TimeIndex.Folder group) {
            if (!hasCome(group.start())) {
                return done(true);
            }
            return TimeIndex.folders(queue, group.path()).thenCompose(buckets -> {
                CompletableFuture<?> moved = oneByOne(delayed.byPeriod(buckets), this::moveDueInPeriod);
                return moved.thenRun(() -> {
                    if (nextDue == NEVER || buckets.isEmpty()) {
                        queue.deleteIfEmpty(group.path(), Op.ANY_VERSION);
                    }
                });
            });
        }

        private CompletableFuture<Boolean> moveDueInPeriod(List<TimeIndex.Folder> buckets) {
            long period = delayed.periodOf(buckets.get(0).start());
            if (!hasCome(period) || period < delayed.periodOf(from)) {
                return done(true);
            }
            return reader.earliest(queue, buckets, entry -> hasCome(entry.time()), DUE_PER_LISTING)
                    .thenCompose(due -> oneByOne(queue.inReads(due, TimeIndex.Entry::bytes), this::move)
                            .thenApply(moved -> due.size()))
                    .thenCompose(moved -> {
                        if (moved == DUE_PER_LISTING && passedOver == 0) {
                            return moveDueInPeriod(buckets);
                        }
                        if (moved > 0 && nextDue == NEVER) {
                            buckets.forEach(bucket -> queue.deleteIfEmpty(bucket.path(), Op.ANY_VERSION));
                        }
                        return done(true);
                    });
        }

        private CompletableFuture<?> move(List<TimeIndex.Entry> entries) {
            List<String> paths = TimeIndex.paths(entries);
            return queue.nodes(entries).thenCompose(nodes -> {
                List<Put> moves = new ArrayList<>();
                for (int i = 0; i < paths.size(); i++) {
                    String path = paths.get(i);
                    nodes.get(i).ifPresent(node -> {
                        Item item = Records.itemOrForeign(path, node);
                        if (chosen.test(item, node.stat())) {
                            moves.add(Put.move(item, path));
                        } else {
                            passedOver++;
                        }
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
}
