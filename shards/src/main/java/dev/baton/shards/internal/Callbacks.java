package dev.baton.shards.internal;

import dev.baton.session.Subscription;
import dev.baton.session.internal.client.Core;
import dev.baton.session.internal.recipe.GrantTask;
import dev.baton.session.internal.runtime.Subscribers;
import dev.baton.session.internal.runtime.SystemExit;
import dev.baton.shards.ShardListener;
import java.util.ArrayDeque;
import java.util.BitSet;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Calls one member's listener off the loop, and knows for which shards the user's code may still be at work. */
final class Callbacks {
    /** More than one, so that a slow call holds up no other shard; bounded, so that a large move needs few threads. */
    private static final int CALLS_AT_ONCE = 16;

    interface ListenerCall {
        void on(ShardListener listener) throws Exception;
    }

    private final Core core;
    private final GroupNodes nodes;
    private final @Nullable ShardListener listener;
    private final Set<Thread> callers = ConcurrentHashMap.newKeySet();
    private final Deque<Runnable> waiting = new ArrayDeque<>();
    private final Subscribers<Runnable> changeListeners = new Subscribers<>();
    private final BitSet busy = new BitSet();
    private final BitSet overdue = new BitSet();
    private CompletableFuture<Void> allFinished = CompletableFuture.completedFuture(null);
    private int running;

    Callbacks(Core core, GroupNodes nodes, @Nullable ShardListener listener) {
        this.core = core;
        this.nodes = nodes;
        this.listener = listener;
    }

    /** Runs when a shard's work finishes or becomes overdue. */
    Subscription onChange(Runnable action) {
        return changeListeners.add(action);
    }

    void began(int shard) {
        if (busy.isEmpty()) {
            allFinished = new CompletableFuture<>();
        }
        busy.set(shard);
    }

    void markOverdue(int shard) {
        overdue.set(shard);
        changeListeners.forEach(Runnable::run);
    }

    void finished(int shard) {
        busy.clear(shard);
        overdue.clear(shard);
        changeListeners.forEach(Runnable::run);
        if (busy.isEmpty()) {
            allFinished.complete(null);
        }
    }

    boolean isBusyWith(int shard) {
        return busy.get(shard);
    }

    /** The shards whose work has outlasted the step-down timeout. The caller may change the set. */
    BitSet overdue() {
        return (BitSet) overdue.clone();
    }

    CompletableFuture<Void> allFinished() {
        return allFinished;
    }

    /** Whether the caller is the listener or a task, which must not wait for themselves. On any thread. */
    boolean isCaller() {
        return callers.contains(Thread.currentThread());
    }

    /** Whether all that still runs has called {@link System#exit}, and so will never finish. On any thread. */
    boolean isExiting() {
        List<Thread> threads = List.copyOf(callers);
        return !threads.isEmpty() && threads.stream().allMatch(SystemExit::isCalledBy);
    }

    /** The work, made known to {@link #isCaller} while it runs. */
    GrantTask.Work asCaller(GrantTask.Work work) {
        return () -> {
            callers.add(Thread.currentThread());
            try {
                work.run();
            } finally {
                callers.remove(Thread.currentThread());
            }
        };
    }

    /** {@code then} runs on the loop, and hears whether the listener returned normally. */
    void callListener(String method, ListenerCall call, Consumer<Boolean> then) {
        ShardListener to = listener;
        if (to == null) {
            then.accept(true);
            return;
        }
        waiting.add(() -> run(method, asCaller(() -> call.on(to)), then));
        startWaitingCalls();
    }

    private void startWaitingCalls() {
        while (running < CALLS_AT_ONCE && !waiting.isEmpty()) {
            running++;
            core.callbacks().execute(waiting.remove());
        }
    }

    private void run(String method, GrantTask.Work call, Consumer<Boolean> then) {
        AtomicBoolean returned = new AtomicBoolean();
        try {
            call.run();
            returned.set(true);
        } catch (Throwable e) {
            core.log(Callbacks.class).warn("The listener of the shards at {} threw from {}", nodes.path(), method, e);
        } finally {
            core.loop().execute(() -> {
                running--;
                then.accept(returned.get());
                startWaitingCalls();
            });
        }
    }
}
