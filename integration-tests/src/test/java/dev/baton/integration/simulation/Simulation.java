package dev.baton.integration.simulation;

import dev.baton.session.SessionState;
import dev.baton.session.internal.line.SessionDriver;
import dev.baton.session.internal.runtime.Text;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * One seed's run of the real recipes against an in-memory ZooKeeper.
 *
 * <ol>
 *   <li>The storm: users work while faults strike.
 *   <li>The calm: every user must be served.
 *   <li>The end: users close what they have open, and nothing may stay behind although their sessions live on.
 * </ol>
 *
 * <p>The promises are checked after every step of all three.
 */
final class Simulation {
    record Outcome(
            String name,
            String replay,
            Optional<World.Violation> violation,
            long steps,
            long fingerprint,
            Map<String, Long> counts) {
        static Outcome of(World world, long seed, String scenario, String options) {
            return new Outcome(
                    "Seed " + seed + " (" + scenario + ")",
                    options + "--replay " + seed,
                    world.violation(),
                    world.steps(),
                    world.fingerprint(),
                    world.counts());
        }

        String describe() {
            return name + ": "
                    + violation.map(String::valueOf).orElse("no violation")
                    + "\nReplay it with: integration-tests/simulate " + replay;
        }
    }

    /** No run comes near this, unless something spins. */
    private static final long MOST_STEPS = 3_000_000;

    private final World world;
    private final Stage stage;
    private final LogWatch log;

    private Simulation(Stage stage, LogWatch log) {
        this.world = stage.world;
        this.stage = stage;
        this.log = log;
    }

    /** The trace may be null. */
    static Outcome run(long seed, Consumer<String> trace) {
        return run(seed, trace, Scenario.of(seed)::workloads);
    }

    static Outcome run(long seed, Consumer<String> trace, Function<Stage, List<Workload>> workloads) {
        World world = new World(seed, trace);
        Plan plan = Plan.draw(Scenario.of(seed), world);
        world.trace(plan::toString);
        try (LogWatch log = new LogWatch(world, plan.hasOutsideEdits())) {
            Stage stage = new Stage(world, plan);
            stage.workloads.addAll(workloads.apply(stage));
            if (plan.slowLinks()) {
                stage.workloads.add(new BulkWorkload(stage));
            }
            new Simulation(stage, log).play();
        } catch (RuntimeException e) {
            world.violation("bug", "A step threw " + LogWatch.stackOf(e));
        }
        return Outcome.of(world, seed, Text.tag(Scenario.of(seed)), "");
    }

    private void play() {
        // Lets the workloads' own nodes be committed.
        runUntil(stage.plan.latency() * 40);
        for (int slot = 0; slot < stage.plan.clients(); slot++) {
            stage.startClient(slot);
        }
        new Nemesis(stage).start();
        runUntil(stage.plan.storm());
        world.trace(() -> "THE FAULTS STOP");
        await("progress", this::owed);
        world.trace(() -> "THE USERS STOP");
        stage.workloads.forEach(Workload::stop);
        await("orphans", this::leftover);
    }

    /** The limit leaves time for a stale leader to fall, ghosts to expire, and the longest back-off to pass. */
    private void await(String check, Supplier<Optional<String>> missing) {
        long timeout = stage.plan.timeout();
        long limit = world.now() + stage.plan.ensemble().syncTimeout() + 6 * timeout + 60 * World.SECOND;
        while (world.isSound()) {
            runUntil(world.now() + timeout / 20);
            Optional<String> what = missing.get();
            if (what.isEmpty()) {
                return;
            }
            if (world.now() > limit) {
                world.violation(check, what.get());
            }
        }
    }

    private void runUntil(long time) {
        while (world.isSound() && world.step(time)) {
            log.afterStep();
            stage.grants.afterStep();
            if (world.steps() > MOST_STEPS) {
                world.violation("progress", "The run never comes to rest");
            }
        }
    }

    private Optional<String> owed() {
        return stage.clients.stream()
                .filter(client -> !client.isUp() || client.state() != SessionState.CONNECTED)
                .findFirst()
                .map(client -> client + " is not connected")
                .or(() -> stage.workloads.stream()
                        .flatMap(workload -> workload.owed().stream())
                        .findFirst());
    }

    private Optional<String> leftover() {
        stage.ensemble.reap();
        return stage.ensemble.tree().entrySet().stream()
                .filter(node -> node.getValue().children().isEmpty() && !mayStay(node.getKey(), node.getValue()))
                .findFirst()
                .map(node -> node.getKey() + " stays behind, owned by session "
                        + node.getValue().owner())
                .or(() -> stage.clients.stream()
                        .filter(client -> !SessionDriver.isIdle(client.core()))
                        .findFirst()
                        .map(client -> "The session of " + client + " still keeps a line or a lease"));
    }

    /** The server never reaps a container that has had no child. */
    private boolean mayStay(String path, Znode node) {
        return node.owner() == 0
                && (path.equals("/")
                        || path.endsWith("/" + Outsider.FOREIGN)
                        || FencingChecker.isCounter(path)
                        || (node.birth().mode().isContainer() && node.brood().creates() == 0)
                        || stage.workloads.stream().anyMatch(workload -> workload.keeps(path)));
    }
}
