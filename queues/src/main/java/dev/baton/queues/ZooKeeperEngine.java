package dev.baton.queues;

import dev.baton.queues.internal.Engine;
import dev.baton.queues.internal.Feed;
import dev.baton.queues.internal.Host;
import dev.baton.queues.internal.Intake;
import dev.baton.queues.internal.Outbox;
import dev.baton.queues.internal.QueueOptions;
import dev.baton.queues.internal.Settings;
import dev.baton.session.internal.client.Core;
import java.util.concurrent.CompletableFuture;

/**
 * The work queue on ZooKeeper. An {@link Appender} stores puts in segments, a {@link Worker} claims and settles runs of
 * them, and a {@link Keeper} returns what dead consumers held and what was delayed. Each writes through a {@link Receipt}.
 */
final class ZooKeeperEngine implements Engine {
    private final Core core;
    private final Layout layout;
    private final Setup setup;
    private final Appender appender;
    private final DeadLetters deadLetters;

    private ZooKeeperEngine(Core core, QueueOptions options, Outbox outbox) {
        this.core = core;
        this.layout = new Layout(options.path());
        this.setup = new Setup(options);
        this.appender = new Appender(core, layout, setup, outbox, true);
        this.deadLetters = new DeadShelf(core, layout, setup, outbox);
    }

    static Factory on(Core core) {
        return new Factory() {
            @Override
            public Host host() {
                return ZooKeeperEngine.host(core);
            }

            @Override
            public Engine create(QueueOptions options, Outbox outbox) {
                return new ZooKeeperEngine(core, options, outbox);
            }
        };
    }

    static Host host(Core core) {
        return new Host(core.loop(), core.callbacks(), core.random(), core.meters());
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
        return Tree.onAnySession(core, layout, setup::open);
    }

    @Override
    public void putsWaiting() {
        appender.pump();
    }

    @Override
    public Feed feed(Intake intake) {
        return new WorkerFeed(core, layout, setup, intake);
    }

    @Override
    public CompletableFuture<QueueStats> stats() {
        return Tree.onAnySession(
                core, layout, tree -> setup.open(tree).thenCompose(settings -> new Census(tree, settings).take()));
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
