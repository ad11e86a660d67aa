package dev.baton.redis.internal;

import dev.baton.session.internal.recipe.KeySlots;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Names one queue's keys. A partition's keys share a hash tag, which is chosen so that the partitions lie at equal
 * distances around the slots. The circle starts at the slot of the queue's name, so that queues spread as well.
 */
public record Keys(String queue) {
    private static final List<String> PARTS =
            List.of("items", "workers", "leases", "idle", "delayed", "retry", "dead", "letters");
    /** For each slot, the least positive number that hashes to it. */
    private static final int[] TAGS = new int[KeySlots.SLOTS];

    static {
        for (int tag = 1, missing = TAGS.length; missing > 0; tag++) {
            int slot = KeySlots.slot(Integer.toString(tag));
            if (TAGS[slot] == 0) {
                TAGS[slot] = tag;
                missing--;
            }
        }
    }

    /** The settings, and the note that the queue has been deleted. */
    List<String> ofQueue() {
        return List.of(stem(0) + "settings", stem(0) + "deleted");
    }

    /** The keys that any queue's partition may have. The stream is first. */
    public List<String> ofPartition(int index, int count) {
        return PARTS.stream().map(part -> prefix(index, count) + part).toList();
    }

    /** Those and the keys that only some queues use, in the order that the scripts expect. */
    List<String> forScripts(int index, int count, int levels) {
        String prefix = prefix(index, count);
        List<String> keys = new ArrayList<>(ofPartition(index, count));
        keys.addAll(List.of(prefix + "control", prefix + "ids", prefix + "id-ends"));
        keys.addAll(higherStreams(prefix, levels));
        return keys;
    }

    /** The control key, and then a stream for each level of priority. */
    List<String> forCreating(int index, int count, int levels) {
        String prefix = prefix(index, count);
        List<String> keys = new ArrayList<>(List.of(prefix + "control", prefix + "items"));
        keys.addAll(higherStreams(prefix, levels));
        return keys;
    }

    private static List<String> higherStreams(String prefix, int levels) {
        return IntStream.range(1, levels)
                .mapToObj(level -> prefix + "items-" + level)
                .toList();
    }

    /** The count is in the name, so that a client of a deleted queue cannot write to a successor that differs in it. */
    String prefix(int index, int count) {
        return stem(index * KeySlots.SLOTS / count) + index + "/" + count + ":";
    }

    private String stem(int offset) {
        return "baton:{" + TAGS[(KeySlots.slot(queue) + offset) % KeySlots.SLOTS] + "}:" + queue + ":";
    }
}
