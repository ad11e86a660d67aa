package dev.baton.queues.internal.zk.store;

import dev.baton.session.IncompatibleException;
import dev.baton.session.internal.wire.Op;
import dev.baton.session.internal.wire.Paths;
import java.util.List;

/** Where a work queue keeps what. {@code docs/formats.md} describes each node. */
public record Layout(String root) {
    /** Written with whatever makes an item ready, so that one watch hears of them all. */
    public String readySignal() {
        return root + "/bell";
    }

    public Op signalReady() {
        return touch(readySignal());
    }

    public static Op touch(String path) {
        return Op.setData(path, Op.NO_DATA, Op.ANY_VERSION);
    }

    public String producers() {
        return root + "/producers";
    }

    public String workers() {
        return root + "/workers";
    }

    public String claims() {
        return root + "/claims";
    }

    public String claim(ItemRange range, String owner) {
        return claims() + "/" + range.name() + "_" + owner;
    }

    public String returned() {
        return root + "/returned";
    }

    public String returned(ItemRange range) {
        return returned() + "/" + range.name();
    }

    public String delayed() {
        return root + "/delayed";
    }

    public String dead() {
        return root + "/dead";
    }

    /** Its record counts the items that ever entered a queue that has a capacity. */
    public String admitted() {
        return root + "/admitted";
    }

    /** Its version counts the items that have left a queue that has a capacity. */
    public String finished() {
        return root + "/finished";
    }

    /** Exists while the queue is paused. */
    public String paused() {
        return root + "/paused";
    }

    /** The parent of the folders of de-duplication markers. It is written with each new marker. */
    public String markers() {
        return root + "/markers";
    }

    public String idleLine() {
        return root + "/idle";
    }

    public String maintenanceLine() {
        return root + "/keeper";
    }

    public String partition(int partition) {
        return root + "/p" + partition;
    }

    public String segment(int partition, long segment) {
        return partition(partition) + "/" + segment;
    }

    public String item(int partition, long segment, int offset) {
        String digits = Integer.toString(offset);
        return segment(partition, segment) + "/" + "0".repeat(10 - digits.length()) + digits;
    }

    public String item(ItemRange range, int offset) {
        return item(range.partition(), range.segment(), offset);
    }

    /** The fixed nodes that start with no data. */
    public List<String> emptyNodes() {
        return List.of(readySignal(), producers(), workers(), claims(), returned(), delayed(), dead(), finished());
    }

    /** Whether a child of the root is one that a consumer makes by itself, and so may outlast a deleted queue. */
    public boolean isLine(String name) {
        return List.of(idleLine(), maintenanceLine()).contains(Paths.child(root, name));
    }

    /** A path that is at least as long as any below the root. */
    public String longestPath() {
        return root + "/".repeat(120);
    }

    /** The numbers among a listing, in order. */
    public static List<Long> numbers(List<String> names) {
        return names.stream()
                .filter(name -> name.matches("0|[1-9]\\d{0,17}"))
                .map(Long::valueOf)
                .sorted()
                .toList();
    }

    public IncompatibleException deleted() {
        return new IncompatibleException("The queue at " + root + " has been deleted");
    }

    public IncompatibleException missing(String path) {
        return new IncompatibleException(
                "The queue at " + root + " has been deleted, or a part of it has: " + path + " is missing");
    }
}
