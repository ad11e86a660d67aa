package dev.baton.queues.internal.zk.put;

import dev.baton.queues.internal.Put;
import dev.baton.session.internal.wire.Op;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The puts that share one transaction. */
final class Batch {
    /** All that were taken from the outbox, some of which may have been reported since. */
    final List<Put> taken;
    /** Those whose items are to be stored. */
    final List<Put> puts;
    /** Repeats of a put in this same batch, each with that put. They hold only if it is stored. */
    final Map<Put, Put> twins = new LinkedHashMap<>();
    /** The operations that write de-duplication markers. */
    final List<Op> markers = new ArrayList<>();

    int newMarkers;

    Batch(List<Put> taken, List<Put> puts) {
        this.taken = taken;
        this.puts = puts;
    }
}
