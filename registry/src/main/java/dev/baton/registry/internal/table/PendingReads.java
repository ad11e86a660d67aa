package dev.baton.registry.internal.table;

import dev.baton.registry.internal.model.Json;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** The paths that a reader has yet to read. What one {@link NodeFetcher} leaves here, the next takes up. On the loop. */
final class PendingReads {
    /** Named by an event, and read at once. */
    final Set<String> announced = new LinkedHashSet<>();
    /** May have changed unheard, and is read at a pace. */
    final Set<String> backlog = new LinkedHashSet<>();
    /** Folders whose instances are not all known. */
    final Set<String> toList = new LinkedHashSet<>();
    /** Folders whose revision is out of date, although every change in them was heard. */
    final Set<String> changedFolders = new LinkedHashSet<>();
    /** Hidden by an ACL. No event tells when that opens, so they are tried now and then. */
    final Set<String> denied = new LinkedHashSet<>();

    /** The size to expect of a record. A larger one raises it at once, and each smaller one lowers it by an eighth. */
    int recordBytes = Json.RECORD_BYTES;

    void sawRecordOf(int bytes) {
        recordBytes = Math.max(bytes, recordBytes - recordBytes / 8);
    }

    static List<String> take(Set<String> queue, int most) {
        List<String> taken = new ArrayList<>();
        Iterator<String> paths = queue.iterator();
        while (paths.hasNext() && taken.size() < most) {
            taken.add(paths.next());
            paths.remove();
        }
        return taken;
    }
}
