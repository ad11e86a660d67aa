package dev.baton.integration.simulation;

import dev.baton.session.GrantLostException;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.composite.CompositeMeterRegistry;
import io.micrometer.core.instrument.config.MeterFilter;
import java.util.ArrayList;
import java.util.List;

/** What the workloads of one run share. */
final class Stage {
    final World world;
    final Plan plan;
    final Ensemble ensemble;
    final GrantChecker grants;
    final FencingChecker fencing;
    final Outsider outsider;
    final List<Workload> workloads = new ArrayList<>();

    /** The latest process in each slot. */
    final List<Client> clients = new ArrayList<>();

    private final MeterRegistry noMeters = noMeters();
    private int started;

    Stage(World world, Plan plan) {
        world.setUsualLatency(plan.latency());

        this.world = world;
        this.plan = plan;
        this.ensemble = new Ensemble(world, plan.ensemble());
        this.grants = new GrantChecker(world, plan.onlyBlips());
        this.fencing = new FencingChecker(world, grants::newestToken);
        this.outsider = new Outsider(ensemble);
        ensemble.onCommit(grants::committed);
        ensemble.onCommit(fencing::committed);
        ensemble.onCommit(new LineChecker(world)::committed);
    }

    static MeterRegistry noMeters() {
        MeterRegistry registry = new CompositeMeterRegistry();
        registry.config().meterFilter(MeterFilter.deny());
        return registry;
    }

    boolean isCalm() {
        return world.now() >= plan.storm();
    }

    void startClient(int slot) {
        Client client = new Client(ensemble, slot, "client" + started++, noMeters);
        if (slot < clients.size()) {
            clients.set(slot, client);
        } else {
            clients.add(client);
        }
        workloads.forEach(workload -> workload.start(client));
    }

    /** How long a user works or rests: anything from a round trip to a session timeout, and little once it is calm. */
    long userTime() {
        return isCalm() ? world.latency() : world.spread(plan.timeout() / 2_000, plan.timeout());
    }

    /** Checks that an error is one that the faults of this run can explain. */
    void failed(String what, Throwable error, List<Class<? extends Throwable>> possible) {
        world.trace(() -> what + " failed: " + error);
        if (possible.stream().noneMatch(type -> type.isInstance(error))) {
            world.violation("errors", what + " failed with " + LogWatch.stackOf(error));
        } else if (plan.onlyBlips() && error instanceof GrantLostException) {
            world.violation("blip", what + " failed with " + error);
        }
    }
}
