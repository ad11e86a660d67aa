package dev.baton.queues.internal.zk.control;

import static dev.baton.queues.internal.zk.store.Steps.done;
import static dev.baton.queues.internal.zk.store.Steps.oneByOne;

import dev.baton.queues.internal.Settings;
import dev.baton.queues.internal.zk.store.Creation;
import dev.baton.queues.internal.zk.store.Layout;
import dev.baton.queues.internal.zk.store.QueueNodes;
import dev.baton.queues.internal.zk.store.QueueState;
import dev.baton.queues.internal.zk.store.Setup;
import dev.baton.session.internal.wire.Op;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/**
 * Pauses or resumes a queue, or changes its settings. Each writes the root at the version that was read, which wakes the
 * clients that watch it, and fails every claim and put that rests on the old state. On the loop.
 */
final class StateChange {
    private final QueueNodes queue;
    private final Layout layout;
    private final Setup setup;
    private final Operator operator;

    StateChange(QueueNodes queue, Setup setup, Operator operator) {
        this.queue = queue;
        this.layout = queue.layout();
        this.setup = setup;
        this.operator = operator;
    }

    CompletableFuture<Boolean> setPaused(boolean paused) {
        return read().thenCompose(state -> {
            CompletableFuture<?> allowed =
                    paused ? Clients.requireMarked(queue, layout.workers(), "a pause") : done(true);
            List<Op> ops = List.of(
                    Op.setData(layout.root(), state.root().data(), state.version()),
                    paused ? QueueNodes.create(layout.paused(), Op.NO_DATA) : Op.delete(layout.paused()));
            return allowed.thenCompose(checked -> state.paused() == paused ? done(true) : operator.write(ops))
                    .thenCompose(applied -> applied ? done(true) : setPaused(paused));
        });
    }

    CompletableFuture<Settings> update(UnaryOperator<Settings> update) {
        return read().thenCompose(state -> {
            Settings before = state.settings();
            Settings after = update.apply(before);
            if (after.equals(before)) {
                return done(before);
            }
            List<Op> ops = new ArrayList<>(List.of(Op.setData(layout.root(), after.toRecord(), state.version())));
            ops.addAll(Creation.retentionProbe(layout, after));
            return oneByOne(affected(before, after), folder -> Clients.requireMarked(queue, folder, "this change"))
                    .thenCompose(checked -> operator.write(ops))
                    .thenCompose(applied -> applied ? written(after) : update(update));
        });
    }

    private CompletableFuture<Settings> written(Settings settings) {
        setup.changedTo(settings);
        return done(settings);
    }

    /** The folders of the clients that act on the settings that differ. */
    private List<String> affected(Settings before, Settings after) {
        Function<Settings, List<?>> ofConsumers = settings -> List.of(
                settings.maxAttempts(),
                settings.firstBackoff(),
                settings.longestBackoff(),
                settings.deadLetterRetention());
        List<String> folders = new ArrayList<>();
        if (!ofConsumers.apply(before).equals(ofConsumers.apply(after))) {
            folders.add(layout.workers());
        }
        if (!before.capacity().equals(after.capacity())) {
            folders.add(layout.producers());
        }
        return folders;
    }

    private CompletableFuture<QueueState> read() {
        return setup.open(queue)
                .thenCompose(opened -> operator.join(queue).thenCompose(joined -> setup.reread(queue, opened)));
    }
}
