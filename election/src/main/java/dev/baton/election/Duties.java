package dev.baton.election;

import dev.baton.session.BatonException;
import dev.baton.session.EndReason;
import dev.baton.session.Grant;
import dev.baton.session.GrantLostException;
import dev.baton.session.internal.client.Core;
import dev.baton.session.internal.recipe.LeasedGrant;
import dev.baton.session.internal.runtime.CallbackPool;
import dev.baton.session.internal.runtime.OrderedExecutor;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs one candidate's listener and task off the loop, one term at a time, and tells when they have finished. */
final class Duties {
    private static final Logger LOG = LoggerFactory.getLogger(Duties.class);

    private interface ListenerCall {
        void on(ElectionListener listener) throws Exception;
    }

    private final Core core;
    private final Layout layout;
    private final OrderedExecutor inOrder;
    private final @Nullable ElectionListener listener;
    private final @Nullable LeaderTask task;
    private final AtomicInteger running = new AtomicInteger();
    private final AtomicInteger failedTerms = new AtomicInteger();
    private volatile CompletableFuture<Void> finished = CompletableFuture.completedFuture(null);
    private volatile @Nullable Thread listenerThread;
    private volatile @Nullable Thread taskThread;

    Duties(Core core, Layout layout, @Nullable ElectionListener listener, @Nullable LeaderTask task) {
        this.core = core;
        this.layout = layout;
        this.inOrder = core.newOrderedExecutor();
        this.listener = listener;
        this.task = task;
    }

    /** On the loop, and only once the last term's duties have finished. */
    void begin(LeasedGrant term, Grant usersView) {
        finished = new CompletableFuture<>();
        // One part is "elected" and then the task; the other is "revoked".
        running.set(2);
        callListener("elected", to -> to.elected(usersView), returned -> {
            if (returned && task != null) {
                core.callbacks().execute(() -> runTask(task, term, usersView));
                return;
            }
            failedTerms.updateAndGet(count -> returned ? 0 : count + 1);
            if (!returned) {
                term.release();
            }
            partFinished();
        });
    }

    /** On the loop, once the term is invalid. */
    void end(EndReason reason) {
        if (task != null) {
            // A part of its own, so that it cannot reach the next term's task.
            running.incrementAndGet();
            CallbackPool.interrupting(core.callbacks(), this::interruptTask);
        }
        callListener("revoked", to -> to.revoked(reason), returned -> partFinished());
    }

    private void interruptTask() {
        synchronized (this) {
            if (taskThread != null) {
                taskThread.interrupt();
            }
        }
        partFinished();
    }

    void report(BatonException failure) {
        callListener("failed", to -> to.failed(failure), returned -> {});
    }

    /** Completes on the loop when the latest term has ended and its listener calls and task have returned. */
    CompletableFuture<Void> finished() {
        return finished;
    }

    /** How many terms in a row have ended because {@code elected} or the task threw. */
    int failedTerms() {
        return failedTerms.get();
    }

    /** Whether the caller is the listener or the task, which must not wait for themselves. */
    boolean isCaller() {
        Thread caller = Thread.currentThread();
        return caller.equals(listenerThread) || caller.equals(taskThread);
    }

    private void callListener(String method, ListenerCall call, Consumer<Boolean> then) {
        ElectionListener to = listener;
        if (to == null) {
            then.accept(true);
            return;
        }
        inOrder.execute(() -> {
            listenerThread = Thread.currentThread();
            boolean returned = false;
            try {
                call.on(to);
                returned = true;
            } catch (Throwable e) {
                LOG.warn("The listener of the election at {} threw from {}", layout.path(), method, e);
            }
            listenerThread = null;
            then.accept(returned);
        });
    }

    private void runTask(LeaderTask work, LeasedGrant term, Grant usersView) {
        synchronized (this) {
            taskThread = Thread.currentThread();
        }
        try {
            // After the thread is known, so that an end comes either before this check or as an interrupt.
            if (term.isValid()) {
                work.run(usersView);
            }
            failedTerms.set(0);
        } catch (Throwable e) {
            boolean stoppedByEnd = !term.isValid();
            failedTerms.updateAndGet(count -> stoppedByEnd ? 0 : count + 1);
            if (!stoppedByEnd || !(e instanceof InterruptedException || e instanceof GrantLostException)) {
                LOG.warn("The task of the election at {} threw", layout.path(), e);
            }
        }
        synchronized (this) {
            taskThread = null;
            // The thread is the executor's, so our interrupt must not reach its next task.
            Thread.interrupted();
        }
        term.release();
        partFinished();
    }

    private void partFinished() {
        if (running.decrementAndGet() == 0) {
            core.loop().execute(() -> finished.complete(null));
        }
    }
}
