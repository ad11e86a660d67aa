package dev.baton.queues.internal.zk.consume;

import dev.baton.queues.internal.zk.store.Layout;
import dev.baton.session.LimitExceededException;
import dev.baton.session.Subscription;
import dev.baton.session.internal.client.Core;
import dev.baton.session.internal.runtime.Backoff;
import dev.baton.session.internal.runtime.Retry;
import java.time.Duration;

/**
 * Tries a consumer's step again when it met a limit that may pass, which is above all a server's quota: other consumers
 * may finish items, and an operator may purge some or raise the quota. On the loop.
 */
final class QuotaRetry implements Subscription {
    private static final Backoff BACKOFF = new Backoff(Duration.ofMillis(100), Duration.ofSeconds(5));

    private final Core core;
    private final Layout layout;
    private final Retry retry;

    QuotaRetry(Core core, Layout layout) {
        this.core = core;
        this.layout = layout;
        this.retry = core.newRetry(BACKOFF);
    }

    /** If the error is such a limit, logs it, runs the step after a pause and gives true. */
    boolean later(Throwable error, Runnable step) {
        if (!(error instanceof LimitExceededException)) {
            return false;
        }
        core.log(QuotaRetry.class)
                .error(
                        "A consumer of {} is held up, and keeps trying: {}. It needs room for a few nodes of its own; raise"
                                + " the limit or purge the queue, and give queues a capacity that is below their quota",
                        layout.root(),
                        error.getMessage());
        retry.later(step);
        return true;
    }

    void succeeded() {
        retry.succeeded();
    }

    @Override
    public void close() {
        retry.close();
    }
}
