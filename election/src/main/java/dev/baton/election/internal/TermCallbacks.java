package dev.baton.election.internal;

import dev.baton.election.ElectionListener;
import dev.baton.election.LeaderTask;
import dev.baton.session.BatonException;
import dev.baton.session.EndReason;
import dev.baton.session.Grant;
import dev.baton.session.internal.client.Core;
import dev.baton.session.internal.recipe.GrantTask;
import dev.baton.session.internal.recipe.LeasedGrant;
import dev.baton.session.internal.runtime.Futures;
import dev.baton.session.internal.runtime.OrderedExecutor;
import dev.baton.session.internal.runtime.SystemExit;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Runs one candidate's listener and task off the loop, one term at a time, and tells when they have finished. */
final class TermCallbacks {
    private interface ListenerCall {
        void on(ElectionListener listener) throws Exception;
    }

    private final Core core;
    private final ElectionNodes nodes;
    private final OrderedExecutor inOrder;
    private final @Nullable ElectionListener listener;
    private final @Nullable LeaderTask task;
    private long token;
    private int running;
    private int failedTerms;
    private volatile CompletableFuture<Void> finished = CompletableFuture.completedFuture(null);
    private volatile @Nullable Thread listenerThread;
    private volatile @Nullable GrantTask runningTask;

    TermCallbacks(Core core, ElectionNodes nodes, @Nullable ElectionListener listener, @Nullable LeaderTask task) {
        this.core = core;
        this.nodes = nodes;
        this.inOrder = core.newOrderedExecutor();
        this.listener = listener;
        this.task = task;
    }

    /** On the loop, and only once the last term's callbacks have finished. */
    void begin(LeasedGrant term, Grant usersView) {
        finished = new CompletableFuture<>();
        token = term.token();
        // One part is "elected" and then the task; the other is "revoked".
        running = 2;
        callListener("elected, with token " + token, to -> to.elected(usersView), returned -> {
            if (returned && task != null) {
                runningTask = GrantTask.start(term, () -> task.run(usersView));
                Futures.logFailure(runningTask.finished().thenAccept(outcome -> workEnded(term, outcome.failed())));
            } else if (returned) {
                failedTerms = 0;
                partFinished();
            } else {
                workEnded(term, true);
            }
        });
    }

    private void workEnded(LeasedGrant term, boolean failed) {
        failedTerms = failed ? failedTerms + 1 : 0;
        term.release();
        partFinished();
    }

    /** On the loop, once the term is invalid. */
    void end(EndReason reason) {
        callListener("revoked, with token " + token, to -> to.revoked(reason), returned -> partFinished());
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
        return failedTerms;
    }

    /** Whether the caller is the listener or the task, which must not wait for themselves. */
    boolean isCaller() {
        GrantTask latest = runningTask;
        return Thread.currentThread().equals(listenerThread) || (latest != null && latest.isCaller());
    }

    /** Whether the listener or the task has called {@link System#exit}, and so will never finish. */
    boolean isExiting() {
        GrantTask latest = runningTask;
        return SystemExit.isCalledBy(listenerThread) || (latest != null && latest.isExiting());
    }

    /** {@code then} runs on the loop, and hears whether the listener returned normally. */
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
                core.log(TermCallbacks.class)
                        .warn("The listener of the election at {} threw from {}", nodes.path(), method, e);
            }
            listenerThread = null;
            boolean normally = returned;
            core.loop().execute(() -> then.accept(normally));
        });
    }

    private void partFinished() {
        if (--running == 0) {
            finished.complete(null);
        }
    }
}
