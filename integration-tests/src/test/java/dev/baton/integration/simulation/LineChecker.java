package dev.baton.integration.simulation;

import dev.baton.session.internal.line.ContenderName;
import dev.baton.session.internal.wire.Paths;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** Checks what a client's transaction may do to lines, whoever goes on to hold. */
final class LineChecker {
    private final World world;

    LineChecker(World world) {
        this.world = world;
    }

    void committed(Txn txn) {
        if (txn.author < 0) {
            return;
        }
        Set<String> joined = new HashSet<>();
        Map<String, Znode> left = new HashMap<>();
        for (Txn.Change change : txn.changes) {
            String line = Paths.parent(change.path());
            boolean contender = ContenderName.parse(Paths.name(change.path())) != null;
            if (contender && change.created() && !joined.add(line)) {
                world.violation("one token", "Two contenders of " + line + " were made in " + txn);
            } else if (contender && change.deleted()) {
                left.put(line, change.node());
            } else if (change.deleted() && left.containsKey(change.path())) {
                removedWithContender(change, left.get(change.path()), txn);
            }
        }
        if (joined.size() + left.size() > 1) {
            world.count("merged transactions");
        }
    }

    private void removedWithContender(Txn.Change parent, Znode contender, Txn txn) {
        world.count("parents removed");
        if (parent.node().czxid() != contender.czxid()) {
            world.violation("parent", parent.path() + " went with a contender that had not made it, in " + txn);
        }
    }
}
