package dev.baton.queues.internal.zk.consume;

import dev.baton.session.Subscription;
import dev.baton.session.internal.runtime.Futures;
import dev.baton.session.internal.runtime.Loop;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Work that is done again whenever it is asked for: one round at a time, with a pause in which requests merge. */
final class OnDemandTask implements Subscription {
    private static final long PAUSE = TimeUnit.MILLISECONDS.toNanos(20);

    private final Loop loop;
    private final Supplier<CompletableFuture<?>> round;
    private final Consumer<Throwable> onError;
    private boolean running;
    private boolean wanted;
    private boolean closed;

    OnDemandTask(Loop loop, Supplier<CompletableFuture<?>> round, Consumer<Throwable> onError) {
        this.loop = loop;
        this.round = round;
        this.onError = onError;
    }

    void request() {
        wanted = running;
        if (running || closed) {
            return;
        }
        running = true;
        Futures.onDone(round.get(), result -> loop.schedule(PAUSE, this::paused), error -> {
            if (!closed) {
                onError.accept(error);
            }
        });
    }

    private void paused() {
        running = false;
        if (wanted) {
            request();
        }
    }

    boolean isClosed() {
        return closed;
    }

    @Override
    public void close() {
        closed = true;
    }
}
