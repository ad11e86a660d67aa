package dev.baton.queues.internal.zk;

import dev.baton.queues.DeadLetters;
import dev.baton.queues.QueueStats;
import dev.baton.queues.internal.Engine;
import dev.baton.queues.internal.EngineControl;
import dev.baton.queues.internal.ItemSink;
import dev.baton.queues.internal.ItemSource;
import dev.baton.queues.internal.Outbox;
import dev.baton.queues.internal.QueueOptions;
import dev.baton.queues.internal.QueueRuntime;
import dev.baton.queues.internal.Settings;
import dev.baton.queues.internal.zk.consume.WorkerSupervisor;
import dev.baton.queues.internal.zk.control.ZooKeeperControl;
import dev.baton.queues.internal.zk.put.Appender;
import dev.baton.queues.internal.zk.store.Layout;
import dev.baton.queues.internal.zk.store.QueueNodes;
import dev.baton.queues.internal.zk.store.QueueState;
import dev.baton.queues.internal.zk.store.Setup;
import dev.baton.session.internal.client.Core;
import java.util.concurrent.CompletableFuture;

/**
 * The work queue on ZooKeeper. Puts go to an {@link Appender}, and each consumer gets its items from a {@link
 * WorkerSupervisor}. Operators' calls go to {@link ZooKeeperControl}.
 */
public final class ZooKeeperEngine implements Engine {
    private final Core core;
    private final Layout layout;
    private final Setup setup;
    private final Appender appender;
    private final DeadLetters deadLetters;
    private final ZooKeeperControl control;

    private ZooKeeperEngine(Core core, QueueOptions options, Outbox outbox) {
        this.core = core;
        this.layout = new Layout(options.path());
        core.takeTurns(layout.root());
        this.setup = new Setup(options);
        this.appender = new Appender(core, layout, setup, outbox, true);
        this.deadLetters = new ZooKeeperDeadLetters(core, layout, setup, outbox);
        this.control = new ZooKeeperControl(core, layout, setup);
    }

    public static Factory on(Core core) {
        QueueRuntime runtime = QueueRuntime.of(core);
        return new Factory(runtime, (options, outbox) -> new ZooKeeperEngine(core, options, outbox));
    }

    @Override
    public void checkOpen() {
        core.checkOpen();
    }

    @Override
    public CompletableFuture<?> whenReachable() {
        return core.whenConnected();
    }

    @Override
    public CompletableFuture<Settings> open() {
        return QueueNodes.onAnySession(core, layout, queue -> setup.open(queue).thenApply(QueueState::settings));
    }

    @Override
    public void putsWaiting() {
        appender.advance();
    }

    @Override
    public ItemSource newSource(ItemSink sink) {
        return new WorkerSupervisor(core, layout, setup, sink);
    }

    @Override
    public CompletableFuture<QueueStats> stats() {
        return control.stats();
    }

    @Override
    public EngineControl control() {
        return control;
    }

    @Override
    public DeadLetters deadLetters() {
        return deadLetters;
    }

    @Override
    public CompletableFuture<Void> close() {
        return appender.close();
    }
}
