package dev.baton.session.internal.recipe;

import dev.baton.session.GrantLostException;
import dev.baton.session.Subscription;
import dev.baton.session.internal.client.Core;
import dev.baton.session.internal.runtime.CallbackPool;
import dev.baton.session.internal.runtime.Futures;
import dev.baton.session.internal.runtime.SystemExit;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * One call of a user's task under a grant. It runs on the callback executor, is interrupted when the grant ends, and
 * reports when it has returned, so that its recipe can keep a successor waiting until then. The interrupt reaches this
 * call alone, never the thread's next task. Thread-safe.
 */
public final class GrantTask {
    /** The user's code. */
    public interface Work {
        void run() throws Exception;
    }

    /**
     * How the call ended.
     *
     * @param stopped whether the grant had ended or the task had been interrupted by then; it may not have started
     */
    public record Outcome(boolean stopped, @Nullable Throwable thrown) {
        /** Whether the task threw of its own accord. */
        public boolean failed() {
            return thrown != null && !stopped;
        }
    }

    private final Core core;
    private final LeasedGrant grant;
    private final CompletableFuture<Outcome> finished = new CompletableFuture<>();
    private volatile boolean interrupted;
    private volatile @Nullable Thread thread;

    private GrantTask(LeasedGrant grant) {
        this.core = grant.session().core();
        this.grant = grant;
    }

    /** On the loop. */
    public static GrantTask start(LeasedGrant grant, Work work) {
        GrantTask task = new GrantTask(grant);
        Subscription onEnd = grant.onEnded(task::interrupt);
        Futures.onDone(task.finished, onEnd::close);
        // In a later event, so that the recipe has kept the result by the time that the task asks whether it is the
        // caller.
        task.core.loop().execute(() -> task.core.callbacks().execute(() -> task.run(work)));
        return task;
    }

    /** Completes on the loop once the task has returned. */
    public CompletableFuture<Outcome> finished() {
        return finished;
    }

    /** Interrupts the task, or keeps it from starting. The grant stays as it is. */
    public void interrupt() {
        interrupted = true;
        CallbackPool.interrupting(core.callbacks(), () -> {
            synchronized (this) {
                if (thread != null) {
                    thread.interrupt();
                }
            }
        });
    }

    /** Whether the caller is the task, which must not wait for itself. */
    public boolean isCaller() {
        return Thread.currentThread().equals(thread);
    }

    /** Whether the task has called {@link System#exit}, and so will never return. */
    public boolean isExiting() {
        return SystemExit.isCalledBy(thread);
    }

    private void run(Work work) {
        thread = Thread.currentThread();
        Throwable thrown = null;
        try {
            // After the thread is known, so that an end comes either before this check or as an interrupt.
            if (!isStopped()) {
                work.run();
            }
        } catch (Throwable e) {
            thrown = e;
        }
        Outcome outcome = new Outcome(isStopped(), thrown);
        synchronized (this) {
            thread = null;
            Thread.interrupted();
        }
        try {
            boolean expected = thrown instanceof InterruptedException || thrown instanceof GrantLostException;
            if (thrown != null && !(outcome.stopped() && expected)) {
                core.log(GrantTask.class).warn("{}: its task threw", grant, thrown);
            }
        } finally {
            core.loop().execute(() -> finished.complete(outcome));
        }
    }

    private boolean isStopped() {
        return interrupted || !grant.isValid();
    }
}
