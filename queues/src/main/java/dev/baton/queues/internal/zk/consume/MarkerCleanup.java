package dev.baton.queues.internal.zk.consume;

import dev.baton.queues.internal.zk.store.MarkerSweep;
import dev.baton.queues.internal.zk.store.QueueNodes;
import dev.baton.session.BatonException;
import dev.baton.session.internal.runtime.Scope;
import dev.baton.session.internal.wire.Request;
import dev.baton.session.internal.wire.WatchKind;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** Sweeps the de-duplication markers when producers have stopped doing so. With no markers it sends nothing. */
final class MarkerCleanup extends MaintenanceTask {
    private final MarkerSweep sweep;

    MarkerCleanup(QueueNodes queue, Duration window, Consumer<BatonException> onError) {
        super(queue, onError);
        this.sweep = new MarkerSweep(queue, window);
    }

    void start(Scope scope) {
        follow(scope, layout.markers(), WatchKind.DATA);
    }

    /** Every new marker fires the watch, so that is armed only while there are none. */
    @Override
    CompletableFuture<Long> round() {
        return sweep.folders().thenCompose(folders -> {
            if (!folders.isEmpty()) {
                return sweep.survey().thenCompose(sweep::sweepDue).thenApply(swept -> soon());
            }
            return queue.need(new Request.Exists(layout.markers(), true))
                    .thenCompose(armed -> sweep.folders())
                    .thenApply(again -> again.isEmpty() ? NEVER : soon());
        });
    }

    private long soon() {
        return queue.core().loop().wallMillis() + sweep.slackMillis();
    }
}
