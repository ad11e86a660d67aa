package dev.baton.queues.internal.zk.consume;

import dev.baton.queues.internal.ClaimedItem;
import dev.baton.queues.internal.ItemSink;
import dev.baton.queues.internal.ItemSource;
import dev.baton.queues.internal.zk.store.Layout;
import dev.baton.queues.internal.zk.store.QueueNodes;
import dev.baton.queues.internal.zk.store.Setup;
import dev.baton.queues.internal.zk.store.Steps;
import dev.baton.session.BatonException;
import dev.baton.session.ClosedException;
import dev.baton.session.internal.client.Core;
import dev.baton.session.internal.runtime.Futures;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Supplies one consumer with items for its whole life. A {@link Worker} ends with its node or its lease, and this class
 * then starts the next, so there is at most one at a time. It stops when it is closed, or on an error that a new worker
 * would meet again. On the loop.
 */
public final class WorkerSupervisor implements ItemSource {
    private final Core core;
    private final Layout layout;
    private final Setup setup;
    private final ItemSink sink;
    private @Nullable Worker worker;
    private boolean started;
    private boolean closing;
    private boolean stopped;

    public WorkerSupervisor(Core core, Layout layout, Setup setup, ItemSink sink) {
        this.core = core;
        this.layout = layout;
        this.setup = setup;
        this.sink = sink;
    }

    @Override
    public void demandChanged() {
        if (worker != null) {
            worker.stepSoon();
        } else if (!started) {
            started = true;
            startWorker();
        }
    }

    private void startWorker() {
        worker = null;
        if (closing) {
            stop(null);
            return;
        }
        Futures.onDone(
                QueueNodes.onAnySession(core, layout, this::work),
                ended -> startWorker(),
                // Closing the session manager is an ordinary way to stop, but a refused login is not.
                error -> stop(error instanceof ClosedException ? null : Steps.typed(error)));
    }

    private CompletableFuture<Void> work(QueueNodes queue) {
        return setup.open(queue).thenCompose(settings -> {
            if (closing) {
                return CompletableFuture.completedFuture(null);
            }
            core.checkOpen();
            worker = new Worker(queue, setup, settings, sink);
            return worker.start();
        });
    }

    private void stop(@Nullable BatonException error) {
        worker = null;
        if (!stopped) {
            stopped = true;
            sink.stopped(error);
        }
    }

    @Override
    public CompletableFuture<?> lookNow() {
        throw new UnsupportedOperationException("lookNow");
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
