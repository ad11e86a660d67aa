package dev.baton.integration.torture;

import dev.baton.integration.torture.Event.Checkpoint;
import dev.baton.integration.torture.Event.Owned;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Map;

/** What a group of shards promises beyond its grants. */
final class ShardChecks {
    private ShardChecks() {}

    /** Owners only count up, so none may begin below what an earlier one was told that it had saved. */
    static List<String> noCheckpointLost(History history) {
        List<String> violations = new ArrayList<>();
        Map<Integer, Checkpoint> lastSaved = new HashMap<>();
        history.all(Checkpoint.class)
                .sorted(Comparator.comparingLong(Checkpoint::token))
                .forEach(next -> {
                    Checkpoint saved = lastSaved.get(next.shard());
                    if (next.saved()) {
                        lastSaved.put(next.shard(), next);
                    } else if (saved != null && next.value() < saved.value()) {
                        violations.add("A checkpoint was lost: " + next + " came after " + saved);
                    }
                });
        return violations;
    }

    /** At the end each shard has one owner, and the members' counts differ by one at most. */
    static List<String> balanced(History history) {
        List<Owned> members = history.all(Owned.class).toList();
        IntSummaryStatistics sizes =
                members.stream().mapToInt(member -> member.shards().size()).summaryStatistics();
        long distinct = members.stream()
                .flatMap(member -> member.shards().stream())
                .distinct()
                .count();
        boolean right =
                distinct == ShardWork.COUNT && sizes.getSum() == distinct && sizes.getMax() - sizes.getMin() <= 1;
        return right || members.isEmpty() ? List.of() : List.of("The shards did not settle: " + members);
    }
}
