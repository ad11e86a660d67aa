package dev.baton.queues.internal.zk.consume;

import static dev.baton.queues.internal.zk.store.Steps.done;

import dev.baton.queues.internal.zk.store.QueueNodes;
import dev.baton.queues.internal.zk.store.QueueState;
import dev.baton.queues.internal.zk.store.Setup;
import dev.baton.session.internal.runtime.Futures;
import dev.baton.session.internal.runtime.Scope;
import dev.baton.session.internal.wire.Request;
import dev.baton.session.internal.wire.WatchKind;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/**
 * Keeps a worker's {@link QueueState} up to date, through a watch on the root. The watch only makes a change known sooner:
 * every claim checks the state that it rests on. On the loop.
 */
final class FollowedState {
    private final QueueNodes queue;
    private final Setup setup;
    private final Runnable onChange;
    private volatile QueueState current;

    FollowedState(QueueNodes queue, Setup setup, QueueState opened, Runnable onChange) {
        this.queue = queue;
        this.setup = setup;
        this.current = opened;
        this.onChange = onChange;
    }

    /** Thread-safe. */
    QueueState current() {
        return current;
    }

    /** Follows until the scope is reset. Completes once the watch stands and the state is current. */
    CompletableFuture<?> follow(Scope scope, Consumer<Throwable> onError) {
        Consumer<Throwable> whileFollowing = scope.untilReset(onError);
        scope.hold(queue.session()
                .watch(
                        queue.layout().root(),
                        WatchKind.DATA,
                        event -> Futures.onDone(arm(), armed -> {}, whileFollowing)));
        return arm();
    }

    private CompletableFuture<?> arm() {
        return queue.find(new Request.GetData(queue.layout().root(), true))
                .thenCompose(
                        root -> root.isPresent() && current.isCurrent(root.get().stat()) ? done(true) : refresh());
    }

    /** Reads the state as the leader has it. Later reads are as fresh. */
    CompletableFuture<Boolean> refresh() {
        return setup.reread(queue, current).thenApply(state -> {
            if (!current.isCurrent(state.root().stat())) {
                current = state;
                onChange.run();
            }
            return true;
        });
    }
}
