package dev.baton.integration.simulation;

import dev.baton.queues.internal.Item;
import dev.baton.queues.internal.zk.store.Records;
import dev.baton.session.internal.wire.Request;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Checks a work queue's de-duplication, priorities, pauses and removals, from what is committed and what callers are told.
 * It must see each commit before the {@link ItemChecker} does.
 */
final class ControlChecker {
    private static final Pattern IN_SEGMENT = Pattern.compile(".*/p(\\d+)/\\d+/\\d+");

    /** An item as it was first stored. Times are the servers'. */
    private static final class Stored {
        final ItemChecker.Item item;
        final Item record;
        final long storedAt;
        long removedAt = Long.MAX_VALUE;
        boolean removalAsked;
        boolean removedAlone;

        Stored(ItemChecker.Item item, Item record, long storedAt) {
            this.item = item;
            this.record = record;
            this.storedAt = storedAt;
        }
    }

    private final World world;
    private final String root;
    private final long windowMillis;
    private final boolean hasLevels;
    private final ItemChecker items;
    private final Map<String, Stored> byId = new LinkedHashMap<>();
    private final Map<String, Stored> byDeduplicationId = new HashMap<>();
    private boolean paused;
    private boolean purgeAsked;

    ControlChecker(World world, String root, long windowMillis, boolean hasLevels, ItemChecker items) {
        this.world = world;
        this.root = root;
        this.windowMillis = windowMillis;
        this.hasLevels = hasLevels;
        this.items = items;
    }

    void committed(Txn txn) {
        Map<String, Integer> copiesAdded = new LinkedHashMap<>();
        for (Txn.Change change : txn.changes) {
            if (change.path().equals(root + "/paused")) {
                paused = change.created();
                world.count("pauses and resumes");
            } else if (change.path().startsWith(root + "/") && ItemChecker.holdsItem(change.node())) {
                Item record = record(change);
                copiesAdded.merge(record.id(), change.created() ? 1 : change.deleted() ? -1 : 0, Integer::sum);
                if (change.created()) {
                    created(change, record);
                }
            }
        }
        checkMarkers(txn, copiesAdded);
        // A consumer that gives part of a claim back deletes it and creates a shorter one.
        if (paused && count(txn, "/claims/", Txn.Change::created) > count(txn, "/claims/", Txn.Change::deleted)) {
            world.violation("pause", "Items of a paused queue were claimed in " + txn);
        }
        if (txn.author > 0 && count(txn, "/workers/", change -> true) == 0) {
            copiesAdded.forEach((id, added) -> {
                if (added < 0) {
                    removed(byId.get(id), count(txn, "/producers/", change -> true) > 0);
                }
            });
        }
    }

    private static Item record(Txn.Change change) {
        Request.Node node = new Request.Node(change.node().data(), change.node().stat());
        return change.path().contains("/dead/")
                ? Records.letter(change.path(), node, Instant.EPOCH).item()
                : Records.item(change.path(), node.data());
    }

    private long count(Txn txn, String folder, Predicate<Txn.Change> which) {
        return txn.changes.stream()
                .filter(change -> change.path().startsWith(root + folder) && which.test(change))
                .count();
    }

    private void created(Txn.Change change, Item record) {
        ItemChecker.Item item = items.itemOf(change.node().text());
        Matcher place = IN_SEGMENT.matcher(change.path());
        if (hasLevels && place.matches() && Integer.parseInt(place.group(1)) != item.priority) {
            world.violation("priority", item + " of level " + item.priority + " was stored at " + change.path());
        }
        Stored stored = new Stored(item, record, change.node().stat().getCtime());
        if (byId.putIfAbsent(record.id(), stored) == null && record.deduplicationId() != null) {
            Stored before = byDeduplicationId.put(record.deduplicationId(), stored);
            if (before != null
                    && before.removedAt == Long.MAX_VALUE
                    && stored.storedAt - before.storedAt < windowMillis) {
                world.violation("de-duplication", item + " was stored inside the window of " + before.item);
            }
        }
    }

    private void checkMarkers(Txn txn, Map<String, Integer> copiesAdded) {
        for (Txn.Change change : txn.changes) {
            String text =
                    change.path().startsWith(root + "/markers/") ? change.node().text() : "";
            if (text.startsWith("baton-marker/") && change.deleted()) {
                world.count("markers deleted");
            } else if (text.startsWith("baton-marker/")
                    && copiesAdded.getOrDefault(text.substring(text.indexOf('\n') + 1), 0) < 1) {
                world.violation("de-duplication", "A marker was written without its item in " + txn);
            }
        }
    }

    /** What nobody asked for is left to the other checker, as a lost item. */
    private void removed(Stored stored, boolean alone) {
        if (alone ? stored.removalAsked : purgeAsked) {
            world.count(alone ? "items removed" : "items purged");
            stored.removedAt = world.wallMillis();
            stored.removedAlone = alone;
            items.removed(stored.item);
        }
    }

    /** Whether a put's answer names another item, which must then have held its id at some time during the put. */
    boolean isRepeat(ItemChecker.Item item, String deduplicationId, long putAt, String id) {
        Stored first = byId.get(id);
        if (first == null || first.item.equals(item)) {
            return false;
        }
        world.count("repeats");
        boolean held = deduplicationId.equals(first.record.deduplicationId())
                && putAt <= first.storedAt + windowMillis
                && putAt <= first.removedAt;
        if (!held) {
            world.violation("de-duplication", item + " was taken for a repeat of " + first.item);
        }
        items.refused(item);
        return true;
    }

    /** The ids of the latest items that nobody has asked to remove. */
    List<String> removable() {
        List<String> ids =
                byId.keySet().stream().filter(id -> !byId.get(id).removalAsked).toList();
        return ids.subList(Math.max(0, ids.size() - 4), ids.size());
    }

    void removalAsked(String id) {
        byId.get(id).removalAsked = true;
    }

    void removalAnswered(String id, boolean answer) {
        if (byId.get(id).removedAlone != answer) {
            world.violation("removal", "The removal of " + byId.get(id).item + " was wrongly answered " + answer);
        }
    }

    void purgeAsked() {
        purgeAsked = true;
    }

    boolean isPaused() {
        return paused;
    }
}
