package dev.baton.integration.simulation;

import dev.baton.session.internal.recipe.StoredFormat;
import dev.baton.session.internal.wire.Paths;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;

/**
 * Checks what a group of shards promises beyond its grants. A checkpoint starts with the token of the grant that saved
 * it.
 */
final class ShardChecker {
    private static final StoredFormat CHECKPOINT = new StoredFormat("checkpoint", 1);

    private final World world;
    private final String path;
    private final ToLongFunction<String> newestToken;
    private final Map<Integer, String> stored = new HashMap<>();

    /** By token, the checkpoint that was stored when the shard's node was made. */
    private final Map<Long, Optional<String>> due = new HashMap<>();

    private final Set<List<Object>> assigned = new HashSet<>();
    private boolean deletedByHand;

    ShardChecker(World world, String path, ToLongFunction<String> newestToken) {
        this.world = world;
        this.path = path;
        this.newestToken = newestToken;
    }

    String resourceOf(int shard) {
        return path + "/live/owners/" + shard;
    }

    /** What keeps these members' shards from being all of them, evenly spread. */
    static Optional<String> imbalance(int count, List<List<Integer>> members) {
        IntSummaryStatistics sizes = members.stream().mapToInt(List::size).summaryStatistics();
        boolean eachOnce = members.stream()
                .flatMap(List::stream)
                .sorted()
                .toList()
                .equals(IntStream.range(0, count).boxed().toList());
        return eachOnce && sizes.getMax() - sizes.getMin() <= 1
                ? Optional.empty()
                : Optional.of(count + " shards are spread as " + members);
    }

    void committed(Txn txn) {
        for (Txn.Change change : txn.changes) {
            String name = Paths.name(change.path());
            if (txn.author == Txn.OUTSIDER) {
                deletedByHand |= change.deleted();
            } else if (change.path().equals(path + "/checkpoints/" + name)) {
                saved(
                        Integer.parseInt(name),
                        CHECKPOINT.unwrapText(change.path(), change.node().data()));
            } else if (change.path().equals(path + "/live/owners/" + name)) {
                ownerChanged(Integer.parseInt(name), change, txn);
            }
        }
    }

    private void saved(int shard, String checkpoint) {
        world.count("checkpoints");
        stored.put(shard, checkpoint);
        long newest = newestToken.applyAsLong(resourceOf(shard));
        if (Long.parseLong(checkpoint.split(" ", -1)[0]) < newest) {
            world.violation("checkpoint", checkpoint + " was saved after the grant with token " + newest + " began");
        }
    }

    private void ownerChanged(int shard, Txn.Change change, Txn txn) {
        if (!change.deleted()) {
            due.put(change.node().czxid(), Optional.ofNullable(stored.get(shard)));
        } else if (txn.closedSession == 0 && txn.author != change.node().owner()) {
            world.violation(
                    "succession",
                    txn + " deleted the node of session " + change.node().owner());
        }
    }

    void assigned(Object listener, int shard, long token, Optional<String> checkpoint) {
        world.count("shards assigned");
        if (!assigned.add(List.of(listener, shard))) {
            world.violation("succession", "Shard " + shard + " was assigned twice in a row");
        }
        if (!deletedByHand && !checkpoint.equals(due.get(token))) {
            world.violation("checkpoint", "Shard " + shard + " began with " + checkpoint + ", not " + due.get(token));
        }
    }

    void revoked(Object listener, int shard) {
        if (!assigned.remove(List.of(listener, shard))) {
            world.violation("succession", "Shard " + shard + " was revoked without having been assigned");
        }
    }
}
