package dev.baton.integration.simulation;

import dev.baton.queues.internal.EngineControl;
import dev.baton.queues.internal.SettingKey;
import dev.baton.queues.internal.SettingValues;
import dev.baton.session.InvalidInputException;
import dev.baton.session.internal.runtime.Futures;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Makes one control call after another while the faults last, from a process that never dies, and leaves the queue running. */
final class RedisOperator {
    private final RedisSimulation run;
    private final World world;
    private final RedisChecker checker;
    private final RedisClientProcess process;
    private boolean paused;

    RedisOperator(RedisSimulation run) {
        this.run = run;
        this.world = run.world;
        this.checker = run.checker;
        this.process = new RedisClientProcess(run, "operator");
    }

    void start() {
        if (paused || !run.isCalm()) {
            process.host.after(run.userTime(), this::act);
        }
    }

    private void act() {
        Futures.onDone(
                process.control(control -> anyCall(control).thenApply(result -> true)), done -> start(), error -> {
                    // Until somebody has made the queue, there is none to control.
                    if (!(error instanceof InvalidInputException)) {
                        run.failed("A control", error);
                    }
                    start();
                });
    }

    private CompletableFuture<?> anyCall(EngineControl control) {
        if (paused && (run.isCalm() || world.chance(0.7))) {
            paused = false;
            checker.setPaused(false);
            return control.setPaused(false);
        }
        return switch (world.between(1, 8)) {
            case 1, 2 ->
                control.setPaused(true).thenRun(() -> {
                    world.count("pauses");
                    paused = true;
                    checker.setPaused(true);
                });
            case 3 -> {
                checker.purging(true);
                yield control.purge().whenComplete((count, error) -> checker.purging(false));
            }
            case 4 -> {
                SettingValues update = SettingValues.NONE.with(SettingKey.MAX_ATTEMPTS, world.between(2, 4));
                yield control.updateSettings(stored -> stored.updated("mail", update));
            }
            default -> remove(control, checker.pending());
        };
    }

    private CompletableFuture<?> remove(EngineControl control, List<RedisChecker.Item> pending) {
        if (pending.isEmpty()) {
            return CompletableFuture.completedFuture(true);
        }
        RedisChecker.Item item = world.pick(pending);
        item.removalAskedAt = world.now();
        return (item.dueAt != 0 && world.chance(0.7) ? control.cancel(item.id) : control.remove(item.id))
                .thenAccept(removed -> checker.removalAnswered(item, removed));
    }
}
