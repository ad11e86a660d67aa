package dev.baton.session.internal.line;

import dev.baton.session.internal.client.Session;

/**
 * Remembers, in a table of fixed size, lines whose parent was there lately. It is only a hint, which saves the next
 * keyed join a transaction that would fail: a wrong one costs a round trip. On the loop.
 */
final class StandingParents {
    private static final int SLOT_BITS = 12;

    private final int[] hashes = new int[1 << SLOT_BITS];

    static StandingParents of(Session session) {
        return session.shared(StandingParents.class, StandingParents::new);
    }

    boolean contains(String path) {
        return hashes[slot(path)] == path.hashCode();
    }

    void add(String path) {
        hashes[slot(path)] = path.hashCode();
    }

    void remove(String path) {
        if (contains(path)) {
            hashes[slot(path)] = 0;
        }
    }

    /** Multiplying spreads the hashes of keys that differ only in their last digits. */
    private static int slot(String path) {
        return (path.hashCode() * 0x9E3779B9) >>> (Integer.SIZE - SLOT_BITS);
    }
}
