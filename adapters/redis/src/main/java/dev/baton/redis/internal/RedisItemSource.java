package dev.baton.redis.internal;

import dev.baton.queues.internal.ClaimedItem;
import dev.baton.queues.internal.ItemSink;
import dev.baton.queues.internal.ItemSource;
import dev.baton.session.BatonException;
import dev.baton.session.ClosedException;
import dev.baton.session.internal.runtime.Futures;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Claims items for one consumer. It has a {@link PartitionWorker} for each partition, and shares what the consumer wants
 * among them, round robin. It only moves forward through its {@link Stage}s.
 *
 * <p>Invariant: the workers together ask for no more than the consumer wants, and hold at most one orphan, which is an entry
 * whose last worker died. A worker that cannot reach Redis is left out of both counts. Used on the loop.
 */
final class RedisItemSource implements ItemSource {
    private enum Stage {
        NEW,
        CLAIMING,
        /** Claims no more, and leaves once the running items are settled. */
        WINDING_DOWN,
        /** Leaves once the outcomes that it has are stored. */
        CLOSING,
        LEFT
    }

    final ItemSink sink;
    final CompletableFuture<Void> ended = new CompletableFuture<>();
    /** What its workers' names end with. */
    final String nameSuffix;

    private final StoreContext store;
    private final QueueOpener opener;
    private Stage stage = Stage.NEW;
    private List<PartitionWorker> workers = List.of();
    private @Nullable CompletableFuture<Boolean> look;
    private boolean ordered;
    private int nextWorker;
    private boolean stepQueued;
    private @Nullable BatonException failure;

    RedisItemSource(StoreContext store, QueueOpener opener, ItemSink sink) {
        this.store = store;
        this.opener = opener;
        this.sink = sink;
        this.nameSuffix = WorkerName.suffix(store.wakeUps.newName(), store.loop.wallMillis(), store.clientName);
    }

    /** The step waits for the events that are queued, so that one visit carries all their outcomes. */
    @Override
    public void demandChanged() {
        if (!stepQueued) {
            stepQueued = true;
            store.loop.execute(this::step);
        }
    }

    private void step() {
        stepQueued = false;
        workers.forEach(PartitionWorker::checkLease);
        switch (stage) {
            case NEW -> start();
            case CLAIMING -> {
                claim();
                endLook();
            }
            case WINDING_DOWN, CLOSING -> finish();
            case LEFT -> {}
        }
    }

    private void start() {
        stage = Stage.CLAIMING;
        Futures.onDone(
                opener.open(),
                partitions -> {
                    if (stage == Stage.CLAIMING) {
                        ordered = opener.settings().isOrdered();
                        workers = partitions.stream()
                                .map(partition -> new PartitionWorker(store, this, partition))
                                .toList();
                        workers.forEach(PartitionWorker::lookNow);
                        nextWorker = store.runtime.random().nextInt(workers.size());
                        demandChanged();
                    }
                },
                error -> abort(RedisErrors.fatal(error)));
    }

    private void claim() {
        int expected = 0;
        int unsettled = 0;
        int idle = 0;
        // An orphan may be what killed its worker. With only one held, another crash shows which (see PoisonPolicy).
        boolean orphanHeld = false;
        for (PartitionWorker worker : workers) {
            expected += worker.expected();
            unsettled += worker.unsettled();
            idle += worker.isVisiting() ? 0 : 1;
            orphanHeld |= worker.mayHoldOrphan();
        }
        if (idle == 0) {
            return;
        }
        // An ordered queue claims only for free slots: an item that waited here would hold up its whole partition.
        int budget =
                Math.min(sink.wanted(), ordered ? sink.slots() - unsettled : PartitionWorker.LARGEST_CLAIM) - expected;
        int first = nextWorker;
        for (int i = 0; i < workers.size() && stage == Stage.CLAIMING; i++) {
            PartitionWorker worker = workers.get((first + i) % workers.size());
            if (worker.isVisiting()) {
                continue;
            }
            boolean mayAdopt = !orphanHeld && (worker.hasOrphans() || workers.size() == 1);
            if (budget > 0 && worker.mayHaveEntries(mayAdopt)) {
                int want = ordered ? 1 : budget;
                budget -= want;
                orphanHeld |= mayAdopt;
                nextWorker = (first + i + 1) % workers.size();
                worker.visit(want, mayAdopt);
            } else if (worker.needsVisit()) {
                worker.visit(0, false);
            }
        }
    }

    void offer(List<ClaimedItem> items, boolean first) {
        if (stage != Stage.CLAIMING) {
            release(items);
        } else if (first) {
            items.forEach(sink::offerFirst);
        } else if (!items.isEmpty()) {
            sink.offer(items);
        }
    }

    @Override
    public CompletableFuture<?> lookNow() {
        workers.forEach(PartitionWorker::lookNow);
        if (look == null) {
            look = new CompletableFuture<>();
        }
        CompletableFuture<Boolean> result = look;
        demandChanged();
        return result;
    }

    private void endLook() {
        CompletableFuture<Boolean> ending = look;
        if (ending == null || workers.isEmpty()) {
            return;
        }
        boolean mayAdopt = workers.stream().noneMatch(PartitionWorker::mayHoldOrphan);
        if (sink.wanted() == 0 || workers.stream().allMatch(worker -> worker.hasLooked(mayAdopt))) {
            look = null;
            ending.complete(true);
        }
    }

    @Override
    public void release(List<ClaimedItem> items) {
        items.forEach(claimed -> ((ClaimedEntry) claimed).release());
    }

    @Override
    public void close() {
        advance(Stage.CLOSING, null);
    }

    /** Stops with this error, but lets running items finish. */
    void windDown(BatonException error) {
        advance(Stage.WINDING_DOWN, error);
    }

    /** Stops without waiting for running items. */
    void abort(BatonException error) {
        advance(Stage.CLOSING, error);
    }

    private void advance(Stage next, @Nullable BatonException error) {
        if (stage.compareTo(next) < 0) {
            stage = next;
            failure = failure == null && !(error instanceof ClosedException) ? error : failure;
            sink.releaseWaiting();
            demandChanged();
        }
    }

    private void finish() {
        if (workers.stream()
                .allMatch(worker -> worker.canLeave() && (stage == Stage.CLOSING || worker.unsettled() == 0))) {
            stage = Stage.LEFT;
            Futures.onDone(
                    Futures.allOf(workers.stream().map(PartitionWorker::leave).toList()), () -> {
                        sink.stopped(failure);
                        ended.complete(null);
                    });
            return;
        }
        for (PartitionWorker worker : workers) {
            if (!worker.isVisiting() && (worker.hasOutcomes() || (worker.needsVisit() && worker.unsettled() > 0))) {
                worker.visit(0, false);
            }
        }
    }
}
