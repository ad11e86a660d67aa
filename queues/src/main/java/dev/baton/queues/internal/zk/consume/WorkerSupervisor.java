package dev.baton.queues.internal.zk.consume;

import dev.baton.queues.internal.ClaimedItem;
import dev.baton.queues.internal.ItemSink;
import dev.baton.queues.internal.ItemSource;
import dev.baton.queues.internal.zk.store.Layout;
import dev.baton.queues.internal.zk.store.QueueNodes;
import dev.baton.queues.internal.zk.store.QueueState;
import dev.baton.queues.internal.zk.store.Setup;
import dev.baton.queues.internal.zk.store.Steps;
import dev.baton.session.BatonException;
import dev.baton.session.ClosedException;
import dev.baton.session.internal.client.Core;
import dev.baton.session.internal.runtime.Futures;
import dev.baton.session.internal.runtime.Scope;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Supplies one consumer with items for its whole life. A {@link Worker} ends with its node or its lease, and this class
 * then starts the next, so there is at most one at a time. It stops when it is closed, or on an error that a new worker
 * would meet again, which includes the deletion of the queue. On the loop.
 */
public final class WorkerSupervisor implements ItemSource, Core.Observer {
    private final Core core;
    private final Layout layout;
    private final Setup setup;
    private final ItemSink sink;
    private final QuotaRetry quota;
    private final Scope untilStopped = new Scope();
    /** Looks that were asked for and not answered. A new worker takes them over. */
    private final List<CompletableFuture<Void>> looks = new ArrayList<>();

    private @Nullable Worker worker;
    /** The queue that it has worked on. It does not go on with another at the same path. */
    private @Nullable QueueState opened;

    private boolean started;
    private boolean closing;
    private boolean stopped;

    public WorkerSupervisor(Core core, Layout layout, Setup setup, ItemSink sink) {
        this.core = core;
        this.layout = layout;
        this.setup = setup;
        this.sink = sink;
        this.quota = new QuotaRetry(core, layout);
    }

    @Override
    public void demandChanged() {
        if (worker != null) {
            worker.stepSoon();
        } else if (!started) {
            started = true;
            untilStopped.hold(core.observe(this));
            untilStopped.hold(quota);
            startWorker();
        }
    }

    private void startWorker() {
        worker = null;
        if (closing) {
            stop(null);
            return;
        }
        Futures.onDone(QueueNodes.onAnySession(core, layout, this::work), ended -> startWorker(), this::failed);
    }

    private void failed(Throwable error) {
        worker = null;
        if (closing || !quota.later(error, this::startWorker)) {
            // Closing the session manager is an ordinary way to stop, but a refused login is not.
            stop(error instanceof ClosedException ? null : Steps.typed(error));
        }
    }

    private CompletableFuture<Void> work(QueueNodes queue) {
        worker = null;
        return setup.open(queue).thenCompose(state -> {
            if (closing) {
                return CompletableFuture.completedFuture(null);
            }
            core.checkOpen();
            if (opened != null && !opened.isSameQueue(state)) {
                throw layout.deleted();
            }
            opened = state;
            Worker next = new Worker(queue, setup, state, sink);
            worker = next;
            looks.forEach(next::lookNow);
            return next.start();
        });
    }

    /** Nobody meant to delete the queue then, so the consumer makes it again and goes on. */
    @Override
    public void ensembleReset() {
        opened = null;
        setup.ensembleReset();
    }

    private void stop(@Nullable BatonException error) {
        worker = null;
        if (!stopped) {
            stopped = true;
            untilStopped.reset();
            sink.stopped(error);
        }
    }

    @Override
    public CompletableFuture<?> lookNow() {
        CompletableFuture<Void> looked = new CompletableFuture<>();
        looks.add(looked);
        if (worker != null) {
            worker.lookNow(looked);
        } else {
            demandChanged();
        }
        return looked.thenRun(() -> looks.removeIf(CompletableFuture::isDone));
    }

    @Override
    public void release(List<ClaimedItem> items) {
        if (worker != null) {
            worker.release(items);
        }
    }

    @Override
    public void close() {
        closing = true;
        if (worker == null) {
            stop(null);
        } else {
            worker.leave(null);
        }
    }
}
