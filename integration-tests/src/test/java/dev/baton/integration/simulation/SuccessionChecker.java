package dev.baton.integration.simulation;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** Checks what an election promises beyond its terms being grants. */
final class SuccessionChecker {
    private record Win(long at, boolean afterUncleanEnd) {}

    private final World world;
    private final String master;
    private final String epoch;
    private final long takeoverDelay;
    private final Map<Long, Win> wins = new HashMap<>();
    private final Set<Long> founding = new HashSet<>();
    private final Set<Object> everElected = new HashSet<>();
    private final Set<Object> inOffice = new HashSet<>();
    private boolean vacatedUncleanly;

    SuccessionChecker(World world, String path, long takeoverDelay) {
        this.world = world;
        this.master = path + "/master";
        this.epoch = path + "/epoch";
        this.takeoverDelay = takeoverDelay;
    }

    void committed(Txn txn) {
        for (Txn.Change change : txn.changes) {
            if (change.path().equals(epoch) && change.created()) {
                founding.add(txn.zxid);
            } else if (change.path().equals(master) && change.created()) {
                wins.put(txn.zxid, new Win(world.now(), vacatedUncleanly));
            } else if (change.path().equals(master) && change.deleted()) {
                vacatedUncleanly = txn.author == Txn.OUTSIDER || txn.closedSession != 0;
                if (txn.author > 0 && txn.author != change.node().owner()) {
                    world.violation(
                            "succession", "The node of session " + change.node().owner() + " went in " + txn);
                }
            }
        }
    }

    void elected(Object listener, long token) {
        world.count("terms");
        if (!inOffice.add(listener)) {
            world.violation("succession", "A listener was elected twice in a row");
        }
        Win win = wins.get(token);
        boolean ledBefore = !everElected.add(listener);
        // Once the whole tree has been deleted, a newcomer cannot know that there ever was a master.
        boolean mustWait = founding.contains(token) ? ledBefore : win.afterUncleanEnd();
        // The winner's clock may run fast.
        if (mustWait && world.now() - win.at() < takeoverDelay * 96 / 100) {
            world.violation("succession", "The term with token " + token + " began within the takeover delay");
        }
    }

    void revoked(Object listener) {
        if (!inOffice.remove(listener)) {
            world.violation("succession", "A listener was revoked without having been elected");
        }
    }
}
