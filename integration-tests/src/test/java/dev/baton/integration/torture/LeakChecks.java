package dev.baton.integration.torture;

import dev.baton.integration.torture.Event.NodesLeft;
import dev.baton.integration.torture.Event.ThreadsLeft;
import dev.baton.integration.torture.Event.WatchesLeft;
import java.util.List;
import java.util.Map;

/** What may be left once everything is closed. */
final class LeakChecks {
    /** The persistent nodes that a recipe keeps for good, however much work it has done. The others keep none. */
    private static final Map<String, Integer> KEPT = Map.of(
            ElectionWork.RECIPE,
            2,
            ScheduleWork.RECIPE,
            3,
            QueueWork.PLAIN,
            16,
            QueueWork.ORDERED,
            24,
            QueueWork.CONTROLLED,
            90,
            RouteWork.RECIPE,
            4,
            ShardWork.RECIPE,
            6 + 2 * ShardWork.COUNT);

    private LeakChecks() {}

    static List<String> noNodes(History history) {
        return history.all(NodesLeft.class)
                .filter(left -> !left.ephemeral().isEmpty() || lasting(left) > KEPT.getOrDefault(left.recipe(), 0))
                .map(left -> "Leaked nodes: " + left)
                .toList();
    }

    /** A de-duplication marker stays for its window, which outlasts the round. */
    private static long lasting(NodesLeft left) {
        return left.persistent().stream()
                .filter(path -> !path.matches(".*/markers/\\d+/.+"))
                .count();
    }

    static List<String> noWatches(History history) {
        return history.all(WatchesLeft.class)
                .filter(left -> left.count() != 0)
                .map(left -> "Leaked watches: " + left)
                .toList();
    }

    static List<String> noThreads(History history) {
        return history.all(ThreadsLeft.class)
                .filter(left -> !left.names().isEmpty())
                .map(left -> "Leaked threads: " + left)
                .toList();
    }
}
