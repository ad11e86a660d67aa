package dev.baton.integration.simulation;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Checks what a schedule promises beyond its runs being grants. It reads the stored record as text, not with Baton's parser. */
final class SlotChecker {
    private static final Pattern NEWEST_ATTEMPT =
            Pattern.compile("(?m)^attempt=(\\d+)\\t\\w+\\t(\\d+)\\t\\d+\\t[^\\t]*\\t\\d+\\t\\d+\\t(\\w+)\\t");

    private final World world;
    private final String path;
    private final int maxAttempts;
    private final Map<Long, Integer> attempts = new HashMap<>();
    private final Set<Long> finished = new HashSet<>();
    private final Set<List<Long>> returned = new HashSet<>();
    private final Set<Long> tokens = new HashSet<>();
    private long everySlotAt;
    private long latest;
    private long latestSuccess;

    /** The interval is that at which every slot is owed, or 0 if slots may be passed over. */
    SlotChecker(World world, String path, int maxAttempts, long interval) {
        this.world = world;
        this.path = path;
        this.maxAttempts = maxAttempts;
        this.everySlotAt = interval;
    }

    /** The timetable's slots are even milliseconds, and a triggered run's is odd. */
    private static boolean isTriggered(long slot) {
        return slot % 2 != 0;
    }

    /** A record that is deleted by hand starts again from then. */
    void allowGaps() {
        everySlotAt = 0;
    }

    long latestSuccess() {
        return latestSuccess;
    }

    void committed(Txn txn) {
        for (Txn.Change change : txn.changes) {
            if (change.path().equals(path + "/progress") && !change.deleted() && txn.author > 0) {
                recorded(txn, change.node().text());
            } else if (change.path().equals(path + "/running") && change.deleted() && txn.author > 0) {
                if (txn.author != change.node().owner()) {
                    world.violation(
                            "succession", "The node of session " + change.node().owner() + " went in " + txn);
                } else if (!tokens.contains(change.node().czxid())) {
                    world.count("claims handed back");
                }
            }
        }
    }

    private void recorded(Txn txn, String record) {
        Matcher newest = NEWEST_ATTEMPT.matcher(record);
        if (!newest.find() || newest.group(3).equals("running")) {
            return;
        }
        long slot = Long.parseLong(newest.group(1));
        long attempt = Long.parseLong(newest.group(2));
        boolean succeeded = newest.group(3).equals("succeeded");
        if (succeeded && !returned.contains(List.of(slot, attempt))) {
            world.violation("slot dropped", "Slot " + slot + " is recorded as a success that no task had, in " + txn);
        }
        if ((succeeded || attempt >= maxAttempts) && finished.add(slot)) {
            world.count("slots finished");
        }
        if (succeeded && !isTriggered(slot)) {
            latestSuccess = Math.max(latestSuccess, slot);
        }
    }

    /** A task has been called. One whose node an outsider has removed, unknown to it, is promised nothing but fencing. */
    void began(long slot, int attempt, long token, boolean excused) {
        tokens.add(token);
        if (excused) {
            return;
        }
        String run = "Attempt " + attempt + " at slot " + slot;
        Integer earlier = attempts.put(slot, attempt);
        if (attempt > 1) {
            world.count("slots retried");
        }
        if (finished.contains(slot)) {
            world.violation("slot repeated", run + " began after the slot was recorded as finished");
        }
        if (attempt > maxAttempts || (earlier != null && attempt <= earlier)) {
            world.violation("slot repeated", run + " began after attempt " + earlier + ", of at most " + maxAttempts);
        }
        if (isTriggered(slot)) {
            return;
        }
        if (slot > world.wallMillis()) {
            world.violation("slot early", run + " began at " + world.wallMillis());
        }
        if (slot < latest) {
            world.violation("slot order", run + " began after slot " + latest);
        }
        for (long owed = latest; everySlotAt > 0 && latest > 0 && owed < slot && world.isSound(); owed += everySlotAt) {
            if (!finished.contains(owed)) {
                world.violation("slot dropped", run + " began although slot " + owed + " is not finished");
            }
        }
        latest = slot;
    }

    /** A task has returned normally while its run was valid. */
    void returned(long slot, int attempt) {
        returned.add(List.of(slot, (long) attempt));
    }
}
