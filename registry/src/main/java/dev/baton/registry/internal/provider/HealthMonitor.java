package dev.baton.registry.internal.provider;

import dev.baton.session.Subscription;
import dev.baton.session.internal.client.Core;
import dev.baton.session.internal.runtime.Deadline;
import dev.baton.session.internal.runtime.Futures;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Runs a user's health check once in each interval, and tells its {@link Provider} the verdict. A check that has not answered
 * when the next is due has failed, and its late answer only lets the next one begin. On the loop.
 */
public final class HealthMonitor {
    private final Core core;
    private final Provider provider;
    private final Callable<Boolean> check;
    private final long intervalNanos;
    private final int maxFailures;
    private final CompletableFuture<Void> firstVerdict = new CompletableFuture<>();
    private Subscription timer = () -> {};

    private enum Check {
        NONE,
        RUNNING,
        OVERDUE
    }

    private Check pending = Check.NONE;
    private int failures;
    private boolean stopped;

    /** On any thread. */
    public HealthMonitor(Provider provider, Callable<Boolean> check, Duration interval, int maxFailures) {
        this.core = provider.core;
        this.provider = provider;
        this.check = check;
        this.intervalNanos = Deadline.nanos(interval);
        this.maxFailures = maxFailures;
    }

    /** Completes once the provider has the first verdict, with no allowance for failures. */
    public CompletableFuture<Void> start() {
        core.checkOpen();
        Futures.onDone(provider.callers().ended, this::stop);
        tick();
        return firstVerdict;
    }

    public void stop() {
        stopped = true;
        timer.close();
    }

    private void tick() {
        timer = core.loop().schedule(intervalNanos, this::tick);
        if (pending != Check.NONE) {
            pending = Check.OVERDUE;
            judge("it has not answered in time");
            return;
        }
        pending = Check.RUNNING;
        core.admission().deliver(() -> {
            String failure = runCheck();
            core.loop().execute(() -> answered(failure));
        });
    }

    /** On the callback executor. Returns why the check failed, or null. */
    private @Nullable String runCheck() {
        try {
            return Boolean.TRUE.equals(check.call()) ? null : "it returned false";
        } catch (Throwable e) {
            // Without its message, which may hold a database's URL and password.
            return "it threw " + e.getClass().getName();
        }
    }

    private void answered(@Nullable String failure) {
        boolean inTime = pending == Check.RUNNING;
        pending = Check.NONE;
        if (inTime) {
            judge(failure);
        }
    }

    private void judge(@Nullable String failure) {
        if (stopped) {
            return;
        }
        failures = failure == null ? 0 : firstVerdict.isDone() ? Math.min(failures + 1, maxFailures) : maxFailures;
        if (failures == 0 || failures == maxFailures) {
            provider.healthChecked(failure);
        }
        firstVerdict.complete(null);
    }
}
