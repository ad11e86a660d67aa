package dev.baton.integration.simulation;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.baton.redis.internal.Script;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Compares what Redis holds after each script with what producers, handlers and the operator have done and been told. */
final class RedisChecker {
    /** The queue's settings. Zero partitions is an unordered queue, and a window of zero has no de-duplication. */
    record Rules(int partitions, int levels, int capacity, long window) {}

    static final class Item {
        final int number;
        final Host producer;
        final String key;
        final int priority;
        final String deduplicationId;
        final long dueAt;
        String id = "";
        long storedAt = -1;
        long removalAskedAt = World.NEVER;
        boolean confirmed;
        boolean mustNotBeStored;
        boolean handled;
        boolean removed;

        /** Null while Redis does not have it. */
        RedisServer.Row row;

        boolean isFirstInStream;

        private Item(int number, Host producer, String key, int priority, String deduplicationId, long dueAt) {
            this.number = number;
            this.producer = producer;
            this.key = key;
            this.priority = priority;
            this.deduplicationId = deduplicationId;
            this.dueAt = dueAt;
        }

        boolean isPending() {
            return row != null && !row.key().endsWith(":letters");
        }

        @Override
        public String toString() {
            return "<item " + number + ">";
        }
    }

    record Handling(Item item, String holder, BooleanSupplier isValid) {}

    private static final Pattern NUMBER = Pattern.compile("<item (\\d+)>");
    private static final Set<String> NO_WORKER = Set.of("", "returned", "orphaned");

    private final World world;
    private final Rules rules;
    private final List<Item> items = new ArrayList<>();
    private final List<Handling> handlings = new ArrayList<>();
    private long purgeEndedAt = -1;
    private boolean paused;

    /** A failover undoes writes, so from then on only this is promised: a confirmed put is not lost. */
    private boolean failedOver;

    RedisChecker(World world, Rules rules) {
        this.world = world;
        this.rules = rules;
    }

    Item newItem(Host producer, String key, int priority, String deduplicationId, long delay) {
        long dueAt = delay == 0 ? 0 : world.now() + delay - 2 * World.MILLISECOND;
        Item item = new Item(items.size(), producer, key, priority, deduplicationId, dueAt);
        items.add(item);
        return item;
    }

    Item itemIn(String text) {
        Matcher number = NUMBER.matcher(text);
        if (!number.find()) {
            throw new IllegalArgumentException("Nobody put " + text);
        }
        return items.get(Integer.parseInt(number.group(1)));
    }

    List<Item> pending() {
        return items.stream().filter(Item::isPending).toList();
    }

    void after(Script script, List<RedisServer.Row> stored) {
        Set<Item> present = new HashSet<>();
        Set<String> streams = new HashSet<>();
        for (RedisServer.Row row : stored) {
            Item item = itemIn(row.record());
            require(present.add(item), "stored once", item + " is stored twice");
            item.isFirstInStream = streams.add(row.key());
            if (!row.equals(item.row)) {
                moved(item, row);
            }
        }
        for (Item item : items) {
            if (item.row != null && !present.contains(item)) {
                vanished(item, script);
            }
        }
        require(pending().size() <= rules.capacity(), "capacity", pending() + " are stored");
        handlings.removeIf(handling -> !handling.isValid().getAsBoolean());
        handlings.forEach(this::checkHeld);
    }

    private void moved(Item item, RedisServer.Row row) {
        if (item.row == null) {
            appeared(item, row);
        }
        if (row.key().contains(":items")) {
            String stream = item.priority == 0 ? ":items" : ":items-" + item.priority;
            require(row.key().endsWith(stream), "priority", item + " is in " + row.key());
            require(world.now() >= item.dueAt, "delay", item + " is ready early");
        }
        if (!NO_WORKER.contains(row.holder())
                && (item.row == null || !item.row.holder().equals(row.holder()))) {
            require(!paused, "pause", item + " was claimed during a pause");
            require(rules.partitions() == 0 || item.isFirstInStream, "item order", item + " was claimed out of turn");
        }
        if (row.key().endsWith(":letters")) {
            world.count("dead letters");
        }
        item.row = row;
    }

    private void appeared(Item item, RedisServer.Row row) {
        require(item.storedAt < 0, "stored once", item + " is stored again");
        require(!item.mustNotBeStored, "outcome", item + " is stored, unlike what its producer was told");
        item.id = HexFormat.of().formatHex(row.record().substring(1, 13).getBytes(ISO_8859_1));
        for (Item other : items) {
            if (other.storedAt >= 0 && !other.equals(item)) {
                boolean sameLine = other.producer.equals(item.producer)
                        && other.key.equals(item.key)
                        && other.priority == item.priority
                        && item.dueAt == 0
                        && other.dueAt == 0;
                require(!sameLine || other.number < item.number, "item order", item + " is stored behind " + other);
                require(
                        !blocks(other, item, world.now() + World.MILLISECOND) || other.removed,
                        "de-duplication",
                        item + " repeats " + other);
            }
        }
        item.storedAt = world.now();
        world.count("items stored");
    }

    private boolean blocks(Item first, Item repeat, long time) {
        return !repeat.deduplicationId.isEmpty()
                && first.deduplicationId.equals(repeat.deduplicationId)
                && time < first.storedAt + rules.window();
    }

    private void vanished(Item item, Script script) {
        if (script == Script.REMOVE || script == Script.PURGE) {
            boolean asked =
                    script == Script.REMOVE ? item.removalAskedAt <= world.now() : item.storedAt <= purgeEndedAt;
            require(asked && NO_WORKER.contains(item.row.holder()), "removal", script + " took " + item);
            item.removed = true;
            world.count("items removed");
        } else {
            require(item.handled, "item lost", item + " is gone, and was never handled");
        }
        item.row = null;
    }

    /** Takes what the new master holds. */
    void failedOver(List<RedisServer.Row> stored) {
        failedOver = true;
        items.forEach(item -> item.row = null);
        stored.forEach(row -> itemIn(row.record()).row = row);
        items.forEach(this::checkKept);
    }

    private void checkKept(Item item) {
        if (item.confirmed && item.row == null && !item.handled && !item.removed) {
            world.violation("item lost", item + " was confirmed, and the master does not have it");
        }
    }

    void putAnswered(Item item, long putAt, String id) {
        if (id.equals(item.id)) {
            item.confirmed = true;
            checkKept(item);
            return;
        }
        require(!item.deduplicationId.isEmpty(), "item lost", item + " was confirmed, and never stored");
        world.count("repeats");
        require(item.storedAt < 0, "outcome", item + " is stored, and its producer got another id");
        require(
                items.stream().anyMatch(first -> first.id.equals(id) && blocks(first, item, putAt)),
                "de-duplication",
                item + " was taken for a repeat of " + id);
        item.mustNotBeStored = true;
    }

    void putRefused(Item item) {
        require(item.storedAt < 0, "outcome", item + " is stored, and its put was refused");
        item.mustNotBeStored = true;
    }

    Handling delivered(Item item, BooleanSupplier isValid) {
        world.count("deliveries");
        Handling handling = new Handling(item, item.row == null ? "" : item.row.holder(), isValid);
        if (isValid.getAsBoolean()) {
            require(
                    handlings.stream()
                            .noneMatch(other ->
                                    other.item().equals(item) && other.isValid().getAsBoolean()),
                    "delivery",
                    item + " is in two handlers' hands");
            handlings.add(handling);
            checkHeld(handling);
        }
        return handling;
    }

    private void checkHeld(Handling handling) {
        RedisServer.Row row = handling.item().row;
        require(
                row != null && !NO_WORKER.contains(row.holder()) && row.holder().equals(handling.holder()),
                "lease",
                "The delivery of " + handling.item() + " is valid, and its worker does not hold it");
    }

    void finished(Handling handling, boolean succeeded) {
        handlings.remove(handling);
        handling.item().handled |= succeeded;
    }

    void removalAnswered(Item item, boolean removed) {
        require(!removed || item.removed, "removal", item + " was reported as removed, and is not");
    }

    void purging(boolean underWay) {
        purgeEndedAt = underWay ? World.NEVER : world.now();
    }

    /** From a pause's answer until the call that resumes. */
    void setPaused(boolean paused) {
        this.paused = paused;
    }

    Optional<String> owed() {
        return pending().stream().findFirst().map(item -> item + " is still in " + item.row.key());
    }

    private void require(boolean holds, String check, String otherwise) {
        if (!holds && !failedOver) {
            world.violation(check, otherwise);
        }
    }
}
