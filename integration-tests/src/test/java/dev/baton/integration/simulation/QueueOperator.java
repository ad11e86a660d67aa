package dev.baton.integration.simulation;

import dev.baton.queues.ItemState;
import dev.baton.queues.internal.EngineControl;
import dev.baton.queues.internal.QueueOptions;
import dev.baton.queues.internal.SettingKey;
import dev.baton.queues.internal.SettingValues;
import dev.baton.queues.internal.zk.control.ZooKeeperControl;
import dev.baton.queues.internal.zk.store.Layout;
import dev.baton.queues.internal.zk.store.Setup;
import dev.baton.session.ClosedException;
import dev.baton.session.InvalidInputException;
import dev.baton.session.OutcomeUnknownException;
import dev.baton.session.internal.runtime.Futures;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** One process's operator, who removes, purges, pauses and changes the settings while the faults last, and resumes after. */
final class QueueOperator {
    /** The first is for a queue that has yet to be created. */
    private static final List<Class<? extends Throwable>> POSSIBLE =
            List.of(InvalidInputException.class, ClosedException.class, OutcomeUnknownException.class);

    private final Stage stage;
    private final World world;
    private final Client client;
    private final String root;
    private final ControlChecker checker;
    private final EngineControl control;
    private boolean stopped;

    QueueOperator(Stage stage, Client client, String root, ControlChecker checker) {
        this.stage = stage;
        this.world = stage.world;
        this.client = client;
        this.root = root;
        this.checker = checker;
        Setup setup = new Setup(new QueueOptions(root, SettingValues.NONE, null, true, true));
        this.control = new ZooKeeperControl(client.core(), new Layout(root), setup);
    }

    void start() {
        client.host.after(stage.isCalm() ? stage.plan.timeout() / 4 : stage.userTime(), this::act);
    }

    void stop() {
        stopped = true;
    }

    private void act() {
        if (!stopped && client.isUp()) {
            Futures.onDone(Futures.onLoop(client.core().loop(), this::anyCall), done -> start(), error -> {
                stage.failed("A control of " + client, error, POSSIBLE);
                start();
            });
        }
    }

    private CompletableFuture<Boolean> anyCall() {
        CompletableFuture<?> call;
        if (checker.isPaused() && (stage.isCalm() || world.chance(0.7))) {
            call = control.setPaused(false);
        } else if (stage.isCalm()) {
            call = CompletableFuture.completedFuture(true);
        } else {
            call = switch (world.between(1, 10)) {
                case 1 -> control.setPaused(true);
                case 2 -> purge();
                case 3 -> changeAttempts();
                case 4 -> control.peek(world.pick(List.of(ItemState.values())), 3);
                default -> remove();
            };
        }
        return call.thenApply(result -> true);
    }

    private CompletableFuture<?> purge() {
        checker.purgeAsked();
        return control.purge();
    }

    private CompletableFuture<?> changeAttempts() {
        SettingValues update = SettingValues.NONE.with(SettingKey.MAX_ATTEMPTS, world.between(2, 4));
        return control.updateSettings(stored -> stored.updated(root, update));
    }

    private CompletableFuture<?> remove() {
        List<String> ids = checker.removable();
        if (ids.isEmpty()) {
            return CompletableFuture.completedFuture(true);
        }
        String id = world.pick(ids);
        checker.removalAsked(id);
        return (world.chance(0.3) ? control.cancel(id) : control.remove(id))
                .thenAccept(removed -> checker.removalAnswered(id, removed));
    }
}
