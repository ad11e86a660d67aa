package dev.baton.cli.common;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;

/**
 * One recipe's part of a status: it recognises the recipe's nodes during a search, and keeps what it read for both the
 * JSON and the table. Each search has sections of its own.
 *
 * @param <T> a record whose fields are the JSON that scripts read, so they are only ever added to
 */
public abstract class StatusSection<T> {
    /** What has been found so far, in the order in which it is shown. */
    public final List<T> entries = new ArrayList<>();

    /** The field of the status's JSON that holds the entries. */
    public final String jsonField;

    protected StatusSection(String jsonField) {
        this.jsonField = jsonField;
    }

    /**
     * Whether a node's data alone shows that the node is this recipe's, in which case no other section sees it and
     * its children are not listed.
     */
    public boolean isMarkedBy(byte[] data) {
        return false;
    }

    /** Reads the recipe at this node, if there is one. True if all below the node is its own, and needs no search. */
    public abstract boolean visit(VisitedNode node) throws InterruptedException;

    /** The entries for people. The command and the page show the same table. */
    public abstract Table table();

    /** The {@link #table()}, and any that go into detail. */
    public List<Table> tables() {
        return List.of(table());
    }

    /** Whether it has read everything below a node by itself, whatever the search left out there. */
    public boolean showsAllOf(String path) {
        return false;
    }

    /** Adds an entry at its place in the order of paths. */
    protected final void add(T entry, Function<T, String> path) {
        int place = Collections.binarySearch(entries, entry, Comparator.comparing(path));
        entries.add(place < 0 ? -place - 1 : place, entry);
    }

    /** A session's id as ZooKeeper's own tools print it. */
    public static String hex(long sessionId) {
        return "0x" + Long.toHexString(sessionId);
    }
}
