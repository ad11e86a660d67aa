package dev.baton.redis.internal;

import dev.baton.session.internal.recipe.KeySlots;
import java.util.List;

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

    public String settings() {
        return stem(0) + "settings";
    }

    /** In the order that the scripts expect. The stream is first. */
    public List<String> ofPartition(int index, int count) {
        return PARTS.stream().map(part -> prefix(index, count) + part).toList();
    }

    /** The count is in the name, so that a client of a deleted queue cannot write to a successor that differs in it. */
    String prefix(int index, int count) {
        return stem(index * KeySlots.SLOTS / count) + index + "/" + count + ":";
    }

    private String stem(int offset) {
        return "baton:{" + TAGS[(KeySlots.slot(queue) + offset) % KeySlots.SLOTS] + "}:" + queue + ":";
    }
}
