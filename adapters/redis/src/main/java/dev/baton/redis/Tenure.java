package dev.baton.redis;

import dev.baton.session.internal.runtime.Loop;

/** The time for which a worker's claims are certain to stand. Once over, over for good. Thread-safe. */
final class Tenure {
    private final Loop loop;
    private long until;
    private boolean over;

    Tenure(Loop loop, long until) {
        this.loop = loop;
        this.until = until;
    }

    synchronized boolean isValid() {
        over |= loop.now() - until >= 0;
        return !over;
    }

    /** False if it is too late. */
    synchronized boolean extend(long later) {
        if (isValid()) {
            until = later;
        }
        return !over;
    }

    synchronized void end() {
        over = true;
    }
}
