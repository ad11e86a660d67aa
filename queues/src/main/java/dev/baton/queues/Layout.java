package dev.baton.queues;

import dev.baton.session.IncompatibleException;
import dev.baton.session.internal.wire.Op;
import dev.baton.session.internal.wire.Paths;
import java.util.List;

/** Where a work queue keeps what. {@code docs/formats.md} describes each node. */
record Layout(String root) {
    /** Written with whatever makes an item ready, so that one watch hears of them all. */
    String bell() {
        return root + "/bell";
    }

    Op ring() {
        return touch(bell());
    }

    static Op touch(String path) {
        return Op.setData(path, Op.NO_DATA, Op.ANY_VERSION);
    }

    String producers() {
        return root + "/producers";
    }

    String workers() {
        return root + "/workers";
    }

    String claims() {
        return root + "/claims";
    }

    String claim(Run run, String owner) {
        return claims() + "/" + run.name() + "_" + owner;
    }

    String returned() {
        return root + "/returned";
    }

    String returned(Run run) {
        return returned() + "/" + run.name();
    }

    String delayed() {
        return root + "/delayed";
    }

    String dead() {
        return root + "/dead";
    }

    /** Its record counts the items that ever entered a queue that has a capacity. */
    String admitted() {
        return root + "/admitted";
    }

    /** Its version counts the items that have left a queue that has a capacity. */
    String finished() {
        return root + "/finished";
    }

    String idleLine() {
        return root + "/idle";
    }

    String keeperLine() {
        return root + "/keeper";
    }

    String partition(int partition) {
        return root + "/p" + partition;
    }

    String segment(int partition, long segment) {
        return partition(partition) + "/" + segment;
    }

    String item(int partition, long segment, int offset) {
        String digits = Integer.toString(offset);
        return segment(partition, segment) + "/" + "0".repeat(10 - digits.length()) + digits;
    }

    String item(Run run, int offset) {
        return item(run.partition(), run.segment(), offset);
    }

    /** The fixed nodes that start with no data. */
    List<String> emptyNodes() {
        return List.of(bell(), producers(), workers(), claims(), returned(), delayed(), dead(), finished());
    }

    /** Whether a child of the root is one that a consumer makes by itself, and so may outlast a deleted queue. */
    boolean isLine(String name) {
        return List.of(idleLine(), keeperLine()).contains(Paths.child(root, name));
    }

    /** A path that is at least as long as any below the root. */
    String longestPath() {
        return root + "/".repeat(120);
    }

    /** The numbers among a listing, in order. */
    static List<Long> numbers(List<String> names) {
        return names.stream()
                .filter(name -> name.matches("0|[1-9]\\d{0,17}"))
                .map(Long::valueOf)
                .sorted()
                .toList();
    }

    IncompatibleException missing(String path) {
        return new IncompatibleException(
                "The queue at " + root + " has been deleted, or a part of it has: " + path + " is missing");
    }
}
