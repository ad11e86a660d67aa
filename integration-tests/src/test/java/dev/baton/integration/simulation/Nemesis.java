package dev.baton.integration.simulation;

import java.util.List;

/** Strikes at random until the storm is over, by when every fault has healed. */
final class Nemesis {
    private final Stage stage;
    private final World world;
    private final Ensemble ensemble;
    private final Plan plan;
    private final long timeout;

    Nemesis(Stage stage) {
        this.stage = stage;
        this.world = stage.world;
        this.ensemble = stage.ensemble;
        this.plan = stage.plan;
        this.timeout = plan.timeout();
    }

    void start() {
        if (plan.onlyBlips()) {
            stage.clients.forEach(client -> world.after(timeout / 10 + world.upTo(timeout), () -> blip(client)));
        } else {
            scheduleNext();
        }
    }

    private void blip(Client client) {
        if (stage.isCalm()) {
            return;
        }
        world.count(Fault.BLIP.counter);
        long length = world.chance(0.5) ? timeout * 3 / 10 : world.upTo(timeout * 3 / 10);
        Fault kind = world.pick(List.of(Fault.OUTAGE, Fault.BLACKHOLE, Fault.HELD_REPLIES, Fault.DEAD_SOCKET));
        inflict(kind, client, world.now() + length);
        world.after(timeout + world.upTo(timeout), () -> blip(client));
    }

    private void scheduleNext() {
        world.after(world.upTo(2 * plan.faultGap()), () -> {
            if (stage.isCalm()) {
                return;
            }
            Fault fault = world.pick(plan.faults());
            Client victim = world.pick(stage.clients);
            // Most of the time nothing is in flight, so half of the faults lie in wait for a write.
            if (fault == Fault.LOST_REPLY || fault == Fault.LATE_WRITE || world.chance(0.5)) {
                long delay = world.chance(0.5) ? 0 : world.upTo(6 * world.latency());
                victim.host.onNextWrite(() -> world.after(delay, () -> strike(fault, victim)));
            } else {
                strike(fault, victim);
            }
            scheduleNext();
        });
    }

    private void strike(Fault fault, Client victim) {
        if (!stage.isCalm() && victim.isUp()) {
            world.count(fault.counter);
            long length = world.chance(0.5) ? world.spread(World.MILLISECOND, timeout) : world.upTo(2 * timeout);
            inflict(fault, victim, Math.min(world.now() + length, plan.storm()));
        }
    }

    private void inflict(Fault fault, Client victim, long until) {
        Host host = victim.host;
        ClientHandle handle = victim.handle();
        Socket socket = handle.socket();
        Server server = socket == null ? world.pick(ensemble.servers) : socket.server;
        world.trace(
                () -> "FAULT " + fault + " at " + victim + " on " + server + " until " + (double) until / World.SECOND);
        switch (fault) {
            case RESET, LOST_REPLY, LATE_WRITE, PIPELINE_HOLE, DEAD_SOCKET -> breakSocket(fault, handle, until);
            case OUTAGE -> {
                host.refuseConnectionsUntil(until);
                breakSocket(Fault.RESET, handle, until);
            }
            case BLACKHOLE -> {
                host.holdRequestsUntil(until);
                host.holdRepliesUntil(until);
            }
            case HELD_REPLIES -> host.holdRepliesUntil(until);
            case SLOW_EVENTS -> handle.stallEventsUntil(until);
            case GHOST_SESSION -> host.after(0, handle::expire);
            case PAUSE -> host.pauseUntil(until);
            case CRASH -> {
                victim.crash();
                world.at(until, () -> stage.startClient(victim.slot));
            }
            case SHUTDOWN -> {
                host.after(0, () -> {
                    if (victim.isUp()) {
                        victim.close();
                        world.at(until, () -> stage.startClient(victim.slot));
                    }
                });
            }
            case LAGGING_SERVER -> world.pick(ensemble.servers).lagUntil(until);
            case CUT_OFF_SERVER -> server.cutOffUntil(until);
            case DEPOSED_LEADER -> depose(ensemble.leader(), until);
            case SERVER_RESTART -> server.stopUntil(until);
            case ENSEMBLE_RESTART -> ensemble.servers.forEach(each -> each.stopUntil(until));
            case REAPING -> reapUntil(until, Math.max(world.latency(), (until - world.now()) / 20));
            case OUTSIDE_EDIT -> {
                // An edit does most harm while a client can neither hear of it nor finish its own write.
                if (world.chance(0.5)) {
                    inflict(Fault.BLACKHOLE, victim, until);
                }
                world.pick(stage.workloads).editByHand();
            }
            case FORCED_EXPIRY -> ensemble.expireByHand(handle.session());
            case BLIP -> throw new IllegalArgumentException("A blip is one of the other faults, kept short");
        }
    }

    private void breakSocket(Fault how, ClientHandle handle, long until) {
        Socket socket = handle.socket();
        if (socket == null) {
            return;
        }
        if (how == Fault.DEAD_SOCKET) {
            socket.up.stallUntil(World.NEVER);
            socket.down.stallUntil(World.NEVER);
            return;
        }
        if (how == Fault.LATE_WRITE) {
            socket.up.stallUntil(until);
        } else if (how != Fault.LOST_REPLY) {
            socket.up.loseTail();
        }
        if (how == Fault.PIPELINE_HOLE) {
            // The session goes on sending, unaware that its earlier requests have failed.
            handle.stallEventsUntil(Math.min(until, world.now() + 3 * World.SECOND));
        }
        handle.dropConnection();
    }

    /** The followers give the leader up at once, while it serves its own clients until it times out. */
    private void depose(Server leader, long until) {
        leader.cutOffUntil(until);
        ensemble.servers.stream().filter(other -> !other.equals(leader)).forEach(Server::stopServing);
    }

    private void reapUntil(long until, long period) {
        ensemble.reap();
        if (world.now() + period < until) {
            world.after(period, () -> reapUntil(until, period));
        }
    }
}
