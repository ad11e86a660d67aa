package dev.baton.session.internal.client;

import dev.baton.session.internal.wire.Limits;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * The paths that recipes have marked as bulk work. Many recipes have no end at which to unmark theirs, so past a limit the
 * one that has gone longest without a request is forgotten. Thread-safe.
 */
final class BulkRoots {
    /** The least recently used first. */
    private final Map<String, Boolean> roots = new LinkedHashMap<>(16, 0.75f, true);

    synchronized void add(String root) {
        roots.put(root, true);
        if (roots.size() > Limits.BULK_ROOTS) {
            roots.remove(roots.keySet().iterator().next());
        }
    }

    /** Whether the path is a root. If so, it counts as used. */
    synchronized boolean use(String path) {
        return roots.get(path) != null;
    }
}
