package dev.baton.queues.internal.zk.control;

import static dev.baton.queues.internal.zk.store.Steps.done;

import dev.baton.queues.ItemState;
import dev.baton.queues.QueueStats;
import dev.baton.queues.internal.Counts;
import dev.baton.queues.internal.EngineControl;
import dev.baton.queues.internal.PeekedItem;
import dev.baton.queues.internal.Settings;
import dev.baton.queues.internal.StoredConsumer;
import dev.baton.queues.internal.zk.store.Layout;
import dev.baton.queues.internal.zk.store.QueueNodes;
import dev.baton.queues.internal.zk.store.QueueState;
import dev.baton.queues.internal.zk.store.Setup;
import dev.baton.session.internal.client.Core;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** The controls of a queue on ZooKeeper. Each goes on in the next session if its own ends. On the loop. */
public final class ZooKeeperControl implements EngineControl {
    private final Core core;
    private final Layout layout;
    private final Setup setup;

    public ZooKeeperControl(Core core, Layout layout, Setup setup) {
        this.core = core;
        this.layout = layout;
        this.setup = setup;
    }

    public CompletableFuture<QueueStats> stats() {
        return ifItExists(
                Counts.NONE,
                (queue, state) -> new ItemCounter(queue, state).take().thenApply(counts -> counts));
    }

    @Override
    public CompletableFuture<List<PeekedItem>> peek(ItemState state, int limit) {
        return ifItExists(List.of(), (queue, found) -> new Peek(queue, found.settings(), limit).at(state));
    }

    @Override
    public CompletableFuture<List<StoredConsumer>> consumers() {
        return ifItExists(List.of(), (queue, state) -> Clients.in(queue, layout.workers()));
    }

    @Override
    public CompletableFuture<Long> purge() {
        AtomicLong removed = new AtomicLong();
        return ifItExists(0L, (queue, state) -> Purge.run(queue, state, removed).thenApply(purged -> removed.get()));
    }

    private <R> CompletableFuture<R> ifItExists(
            R otherwise, BiFunction<QueueNodes, QueueState, CompletableFuture<R>> work) {
        return QueueNodes.onAnySession(
                core,
                layout,
                queue -> setup.find(queue)
                        .thenCompose(state -> state.isEmpty() ? done(otherwise) : work.apply(queue, state.get())));
    }

    @Override
    public CompletableFuture<Boolean> cancel(String id) {
        return remove(id, ItemRemover::cancel);
    }

    @Override
    public CompletableFuture<Boolean> remove(String id) {
        return remove(id, ItemRemover::remove);
    }

    private CompletableFuture<Boolean> remove(String id, Function<ItemRemover, CompletableFuture<Boolean>> way) {
        return Operator.run(
                core,
                layout,
                (queue, operator) -> setup.find(queue)
                        .thenCompose(state -> state.isEmpty()
                                ? done(false)
                                : way.apply(new ItemRemover(queue, state.get(), operator, id))));
    }

    @Override
    public CompletableFuture<?> setPaused(boolean paused) {
        return Operator.run(
                core, layout, (queue, operator) -> new StateChange(queue, setup, operator).setPaused(paused));
    }

    @Override
    public CompletableFuture<Settings> updateSettings(UnaryOperator<Settings> update) {
        return Operator.run(core, layout, (queue, operator) -> new StateChange(queue, setup, operator).update(update));
    }

    @Override
    public CompletableFuture<?> delete() {
        return QueueNodes.onAnySession(core, layout, Deletion::run);
    }
}
