package dev.baton.integration.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.redis.internal.Script;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * One seed's run of the work queue's engine for Redis. The clients and their network are simulated, and the scripts run on a
 * {@link RedisServer}. Users work while faults strike, and then every put must be answered and every item dealt with.
 */
final class RedisSimulation {
    private static final long MOST_STEPS = 300_000;

    final World world;

    /** The claim timeout. */
    final long timeout;

    final long storm;
    final boolean hasReplica;
    final RedisChecker.Rules rules;
    final RedisChecker checker;

    private final RedisServer server;
    private final double faultRate;
    private final List<RedisClientProcess> processes = new ArrayList<>();
    private final Map<String, Consumer<String>> subscribers = new HashMap<>();
    private int started;
    private int failovers;
    private int lateScripts;

    private RedisSimulation(World world, RedisServer server) {
        this.world = world;
        this.server = server;
        world.setUsualLatency(world.spread(100 * World.MICROSECOND, 20 * World.MILLISECOND));
        timeout = world.between(2, 20) * World.SECOND;
        storm = timeout * world.between(2, 4);
        faultRate = world.pick(List.of(0.02, 0.1, 0.3));
        hasReplica = world.chance(0.2);
        int partitions = world.pick(List.of(0, 0, 0, 1, 3));
        rules = new RedisChecker.Rules(
                partitions,
                partitions == 0 && world.chance(0.5) ? 3 : 1,
                world.chance(0.25) ? world.between(3, 6) : Integer.MAX_VALUE,
                world.chance(0.4) ? timeout / World.MILLISECOND / world.between(1, 20) * World.MILLISECOND : 0);
        checker = new RedisChecker(world, rules);
    }

    /** The trace may be null. */
    static Simulation.Outcome run(RedisServer server, long seed, Consumer<String> trace) {
        World world = new World(seed, trace);
        RedisSimulation run = new RedisSimulation(world, server);
        world.trace(() -> run.rules + ", claim timeout " + run.timeout / World.SECOND + " s");
        server.wipe();
        // After a failover Baton rightly logs that a partition is gone.
        try (LogWatch log = new LogWatch(world, run.hasReplica)) {
            run.play(log);
        } catch (RuntimeException e) {
            world.violation("bug", "A step threw " + LogWatch.stackOf(e));
        }
        return Simulation.Outcome.of(world, seed, "redis", "--redis ");
    }

    private void play(LogWatch log) {
        for (int i = world.between(2, 3); i > 0; i--) {
            processes.add(startProcess());
        }
        // A failover could undo a resume, and leave the queue paused.
        if (!hasReplica && world.chance(0.5)) {
            new RedisOperator(this).start();
        }
        for (int i = world.between(0, 5); i > 0; i--) {
            world.at(world.upTo(storm), this::strikeProcess);
        }
        for (int i = hasReplica ? world.between(1, 4) : 0; i > 0; i--) {
            world.at(world.upTo(storm), this::failOver);
        }
        for (long time = storm; world.isSound(); time += timeout / 10) {
            while (world.isSound() && world.step(time)) {
                log.afterStep();
                if (world.steps() > MOST_STEPS) {
                    world.violation("progress", "The run never comes to rest");
                }
            }
            Optional<String> owed = owed();
            if (owed.isEmpty()) {
                return;
            } else if (time > storm + 8 * timeout + 30 * World.SECOND) {
                world.violation("progress", owed.get());
            }
        }
    }

    private Optional<String> owed() {
        return checker.owed()
                .or(() -> processes.stream()
                        .filter(process -> !process.isServed())
                        .findFirst()
                        .map(process -> "A put of " + process.host + " has no answer"))
                .or(() -> Optional.of("A script is on its way").filter(text -> lateScripts > 0));
    }

    private RedisClientProcess startProcess() {
        RedisClientProcess process = new RedisClientProcess(this, "client" + started++);
        process.start();
        return process;
    }

    private void strikeProcess() {
        int slot = world.between(0, processes.size() - 1);
        RedisClientProcess process = processes.get(slot);
        long until = world.now() + world.spread(timeout / 20, 2 * timeout);
        String fault = world.pick(List.of("stalls", "outages", "crashes", "shutdowns"));
        world.count(fault);
        world.trace(() -> process.host + ": " + fault);
        switch (fault) {
            case "stalls" -> process.host.pauseUntil(until);
            case "outages" -> process.host.refuseConnectionsUntil(until);
            case "crashes" -> {
                process.host.kill();
                processes.set(slot, startProcess());
            }
            default -> {
                process.shutDown();
                processes.set(slot, startProcess());
            }
        }
    }

    private void failOver() {
        world.count("failovers");
        world.trace(() -> "THE REPLICA TAKES OVER");
        failovers++;
        server.failOver();
        byte[] nothing = "nothing".getBytes(UTF_8);
        checker.failedOver(server.run(Script.CONFIRM, new byte[][] {nothing}, new byte[0][], micros())
                .stored());
    }

    List<Object> execute(Host from, Script script, byte[][] keys, byte[][] arguments) {
        RedisServer.Effect effect = server.run(script, keys, arguments, micros());
        world.count("scripts");
        world.trace(() -> from + " ran " + script + ", and there are "
                + effect.stored().stream()
                        .map(row -> checker.itemIn(row.record()) + row.key().replaceFirst(".*:mail", "") + " "
                                + row.holder().replaceFirst(" .*", ""))
                        .sorted()
                        .toList());
        checker.after(script, effect.stored());
        effect.published()
                .forEach(message ->
                        subscribers.getOrDefault(message.channel(), text -> {}).accept(message.text()));
        if (hasReplica && world.chance(0.05)) {
            // A failover is most telling right behind a write.
            if (!isCalm() && world.chance(0.2)) {
                world.after(world.upTo(3 * world.latency()), this::failOver);
            } else {
                replicate();
            }
        }
        return effect.reply();
    }

    private long micros() {
        return world.wallMillis() * 1_000 + world.now() / World.MICROSECOND % 1_000;
    }

    /** Gives the number of replicas that have everything now. */
    long replicate() {
        server.replicate();
        return 1;
    }

    /** The run does not end before the script has arrived. */
    void late(long delay, Runnable arrival) {
        lateScripts++;
        world.after(delay, () -> {
            lateScripts--;
            arrival.run();
        });
    }

    void subscribe(String channel, Consumer<String> onMessage) {
        subscribers.put(channel, onMessage);
    }

    int failovers() {
        return failovers;
    }

    boolean isCalm() {
        return world.now() >= storm;
    }

    /** Whether a fault befalls the message at hand. */
    boolean strikes() {
        return !isCalm() && world.chance(faultRate);
    }

    /** How long a user works or rests. */
    long userTime() {
        return isCalm() ? world.latency() : world.spread(timeout / 2_000, timeout);
    }

    void failed(String what, Throwable error) {
        world.violation("errors", what + " failed with " + LogWatch.stackOf(error));
    }
}
