package dev.baton.integration.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.apache.zookeeper.Watcher.Event.EventType;

/**
 * Follows each item of a work queue from its put to its end, through what is committed and what handlers are given. An
 * item's text ends in its number.
 */
final class ItemChecker {
    /** One put. The key is empty if there is none. */
    static final class Item {
        final int number;
        final String producer;
        final String key;
        final long dueAt;
        final boolean delayed;
        int priority;
        private int copies;
        private boolean removed;
        private long storedOrder;
        private boolean dead;
        private boolean handled;
        private boolean refused;
        private boolean deletedByHand;
        private String id;

        private Item(int number, String producer, String key, long dueAt, boolean delayed) {
            this.number = number;
            this.producer = producer;
            this.key = key;
            this.dueAt = dueAt;
            this.delayed = delayed;
        }

        String text(int padding) {
            return " ".repeat(padding) + "#" + number;
        }

        private boolean wasStored() {
            return storedOrder > 0;
        }

        private boolean isPending() {
            return copies > 0 && !dead;
        }

        @Override
        public String toString() {
            return "Item " + number + " of " + producer + (key.isEmpty() ? "" : " with key " + key);
        }
    }

    /** An item in a handler's hands. */
    record Handling(Item item, long session, BooleanSupplier valid) {}

    private final World world;
    private final String root;
    private final int capacity;
    private final List<Item> items = new ArrayList<>();
    private final List<Handling> underWay = new ArrayList<>();
    private final Map<String, Item> lastStored = new HashMap<>();

    /** Sessions that lost a consumer's node to an outsider, and may not know it yet. */
    private final Set<Long> excused = new HashSet<>();

    private long stores;

    ItemChecker(World world, String root, int capacity) {
        this.world = world;
        this.root = root;
        this.capacity = capacity;
    }

    Item newItem(String producer, String key, long delay) {
        // Delays are kept in whole milliseconds.
        Item item = new Item(items.size(), producer, key, world.now() + delay - 2 * World.MILLISECOND, delay > 0);
        items.add(item);
        return item;
    }

    Item itemOf(String text) {
        return items.get(Integer.parseInt(text.substring(text.lastIndexOf('#') + 1)));
    }

    static boolean holdsItem(Znode node) {
        String header = new String(node.data(), 0, Math.min(node.data().length, 12), UTF_8);
        return header.startsWith("baton-item/") || header.startsWith("baton-dead-");
    }

    void committed(Txn txn) {
        Set<Item> moved = new LinkedHashSet<>();
        List<Item> before = items.stream().filter(item -> item.copies > 0).toList();
        for (Txn.Change change : txn.changes) {
            if (!change.path().startsWith(root + "/") || change.type() == EventType.NodeDataChanged) {
                continue;
            }
            if (holdsItem(change.node())) {
                Item item = itemOf(change.node().text());
                item.copies += change.created() ? 1 : -1;
                item.dead |= change.path().startsWith(root + "/dead/");
                moved.add(item);
            } else if (txn.author == Txn.OUTSIDER && change.path().startsWith(root + "/workers/")) {
                excused.add(change.node().owner());
            }
        }
        moved.forEach(item -> checkMove(item, before.contains(item), txn));
        if (!moved.isEmpty() && items.stream().filter(Item::isPending).count() > capacity) {
            world.violation("capacity", "The queue holds more than " + capacity + " items after " + txn);
        }
    }

    private void checkMove(Item item, boolean wasThere, Txn txn) {
        // A consumer that has read such an item may still file it for a retry.
        item.deletedByHand |= txn.author == Txn.OUTSIDER;
        if (item.copies > 1 || (item.wasStored() && !wasThere && !item.deletedByHand)) {
            world.violation("stored once", item + " was stored again in " + txn);
        } else if (item.copies == 0 && !item.handled && !item.removed && !item.deletedByHand) {
            world.violation("item lost", item + " was removed unhandled in " + txn);
        } else if (!item.wasStored()) {
            stored(item);
        } else if (item.dead) {
            world.count("dead letters");
        }
    }

    private void stored(Item item) {
        world.count("items stored");
        item.storedOrder = ++stores;
        checkOutcome(item);
        // Of an ordered queue, only keys keep an order, and delayed items join when they are due.
        Item previous =
                item.delayed ? null : lastStored.put(item.producer + "/" + item.key + "/" + item.priority, item);
        if (previous != null && previous.number > item.number) {
            world.violation("item order", item + " was stored after " + previous);
        }
    }

    void confirmed(Item item, String id) {
        checkId(item, id);
        if (!item.wasStored()) {
            world.violation("outcome", item + " was confirmed, but is not committed");
        }
    }

    /** The caller has been told that it is not stored. */
    void refused(Item item) {
        item.refused = true;
        checkOutcome(item);
    }

    private void checkOutcome(Item item) {
        if (item.refused && item.wasStored()) {
            world.violation("outcome", item + " was both refused and stored");
        }
    }

    private void checkId(Item item, String id) {
        if (item.id != null && !item.id.equals(id)) {
            world.violation("delivery", item + " has the ids " + item.id + " and " + id);
        }
        item.id = id;
    }

    void delivered(Handling handling, String id) {
        Item item = handling.item();
        world.count("deliveries");
        world.trace(() -> item + " is delivered to session " + handling.session());
        checkId(item, id);
        if (world.now() < item.dueAt) {
            world.violation("delivery", item + " was delivered before its delay was over");
        }
        if (!excused.contains(handling.session()) && handling.valid().getAsBoolean()) {
            if (item.removed) {
                world.violation("removal", item + " was delivered after it had been removed");
            }
            checkAlone(item);
            checkKeyOrder(item);
        }
        underWay.add(handling);
    }

    private void checkAlone(Item item) {
        for (Handling other : underWay) {
            boolean related = other.item().equals(item) || (!item.key.isEmpty() && item.key.equals(other.item().key));
            if (related && !excused.contains(other.session()) && other.valid().getAsBoolean()) {
                world.violation("delivery", item + " was delivered while a handler validly had " + other.item());
            }
        }
    }

    private void checkKeyOrder(Item item) {
        for (Item other : items) {
            if (!item.key.isEmpty()
                    && !item.delayed
                    && !other.delayed
                    && other.key.equals(item.key)
                    && other.isPending()
                    && other.storedOrder < item.storedOrder) {
                world.violation("item order", item + " was delivered before the end of " + other);
            }
        }
    }

    /** An operator's transaction, which this checker is about to see, removes the item. */
    void removed(Item item) {
        item.removed = true;
        for (Handling handling : underWay) {
            if (handling.item().equals(item)
                    && !excused.contains(handling.session())
                    && handling.valid().getAsBoolean()) {
                world.violation("removal", item + " was removed while a handler validly had it");
            }
        }
    }

    void finished(Handling handling, boolean succeeded) {
        underWay.remove(handling);
        handling.item().handled |= succeeded;
    }

    /** An item that is stored, and neither acknowledged nor a dead letter. */
    Optional<Item> pending() {
        return items.stream().filter(Item::isPending).findFirst();
    }
}
