package dev.baton.integration.simulation;

import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;

/**
 * All that a seed decides before its run starts. Each run has only some kinds of fault, since one kind can hide
 * another: an expiry clears away the orphan that a lost reply left.
 *
 * @param storm the time at which the faults stop
 * @param faultGap the mean time between two faults
 * @param slowLinks whether clients have 10 Mbit/s, and a neighbour on each session that fills them
 */
record Plan(
        Scenario scenario,
        Ensemble.Settings ensemble,
        int clients,
        long latency,
        List<Fault> faults,
        long faultGap,
        long storm,
        boolean slowLinks) {

    static Plan draw(Scenario scenario, World world) {
        boolean blips = world.chance(0.1);
        long timeout = World.SECOND * world.pick(blips ? List.of(10, 20) : List.of(4, 10, 20));
        Ensemble.Settings ensemble = new Ensemble.Settings(
                world.chance(0.2) ? 1 : 3,
                timeout,
                timeout / world.pick(List.of(2, 2, 4, 10, 20)),
                world.pick(List.of(2, 5, 10)),
                world.chance(0.9));
        List<Fault> all = world.shuffled(EnumSet.complementOf(EnumSet.of(Fault.BLIP)));
        List<Fault> faults = new ArrayList<>(all.subList(0, world.pick(List.of(2, 3, 5, 8, all.size()))));
        if (world.chance(0.15)) {
            faults.addAll(Collections.nCopies(1 + faults.size() / 2, Fault.OUTSIDE_EDIT));
        }
        return new Plan(
                scenario,
                ensemble,
                world.pick(List.of(2, 2, 3, 3, 4)),
                world.spread(100 * World.MICROSECOND, (blips ? 5 : 30) * World.MILLISECOND),
                blips ? List.of(Fault.BLIP) : faults,
                world.spread(timeout / 20, timeout / 3),
                timeout * world.between(3, 6) / 2,
                !blips && world.chance(0.15));
    }

    /** The session timeout, T. */
    long timeout() {
        return ensemble.sessionTimeout();
    }

    boolean onlyBlips() {
        return faults.contains(Fault.BLIP);
    }

    boolean hasOutsideEdits() {
        return faults.contains(Fault.OUTSIDE_EDIT);
    }
}
