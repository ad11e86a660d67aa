package dev.baton.queues.internal.zk.consume;

import dev.baton.queues.internal.zk.store.Layout;
import dev.baton.queues.internal.zk.store.QueueNodes;
import dev.baton.queues.internal.zk.store.Steps;
import dev.baton.session.BatonException;
import dev.baton.session.internal.runtime.Futures;
import dev.baton.session.internal.runtime.Loop;
import dev.baton.session.internal.runtime.Scope;
import dev.baton.session.internal.wire.WatchKind;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * Work that one consumer, busy or idle, does for the whole queue while it is first in the maintenance line. A round
 * runs at the start, whenever a watched node changes or the clock is set, and at the time that the last round asked for.
 *
 * <p>Rounds never overlap. A short pause follows each, so that a burst of changes costs only one more. The line merely
 * saves work: every change that a round makes deletes its source in the same transaction, so two consumers that both
 * believe they are first do no harm. On the loop.
 */
abstract class MaintenanceTask {
    static final long NEVER = Long.MAX_VALUE;

    private static final long PAUSE = TimeUnit.MILLISECONDS.toNanos(20);

    final QueueNodes queue;
    final Layout layout;
    private final Consumer<BatonException> onError;
    private final Scope thisRound = new Scope();
    private final QuotaRetry quota;
    private boolean running;
    private boolean wanted;

    MaintenanceTask(QueueNodes queue, Consumer<BatonException> onError) {
        this.queue = queue;
        this.layout = queue.layout();
        this.onError = onError;
        this.quota = new QuotaRetry(queue.core(), layout);
    }

    /** Arms the watch and does the work. Gives the wall time at which to run again even with no change, or NEVER. */
    abstract CompletableFuture<Long> round();

    /** Runs rounds until the scope is reset. */
    final void follow(Scope scope, String path, WatchKind kind) {
        scope.hold(queue.session().watch(path, kind, event -> request()));
        scope.hold(thisRound::reset);
        scope.hold(quota);
        request();
    }

    private void request() {
        wanted = running;
        if (!running) {
            running = true;
            thisRound.reset();
            WallClock clock = new WallClock(queue.core().loop());
            Futures.onDone(
                    round(), thisRound.untilReset(next -> pause(clock, next)), thisRound.untilReset(this::failed));
        }
    }

    private void pause(WallClock clock, long nextRoundAt) {
        Loop loop = queue.core().loop();
        quota.succeeded();
        if (nextRoundAt != NEVER) {
            clock.after(nextRoundAt - loop.wallMillis(), thisRound, this::request);
        }
        thisRound.hold(loop.schedule(PAUSE, () -> {
            running = false;
            if (wanted) {
                request();
            }
        }));
    }

    private void failed(Throwable error) {
        Runnable again = () -> {
            running = false;
            request();
        };
        if (!queue.session().hasEnded() && queue.core().isOpen() && !quota.later(error, again)) {
            onError.accept(Steps.typed(error));
        }
    }
}
