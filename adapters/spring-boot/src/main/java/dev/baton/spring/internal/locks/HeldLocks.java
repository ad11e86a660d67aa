package dev.baton.spring.internal.locks;

import dev.baton.locks.Hold;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The locks that annotated methods hold, by thread, which makes them re-entrant.
 *
 * <p>A thread can enter a hold again while one of its calls or transactions is still inside. A future only keeps the hold
 * from being released: its thread has moved on to other work, which must wait its turn. Thread-safe, since futures and
 * some transactions end on other threads.
 */
final class HeldLocks {
    interface Acquisition {
        Hold acquire() throws InterruptedException;
    }

    private record Key(Thread thread, String path) {}

    private final Map<Key, Held> byThread = new ConcurrentHashMap<>();

    /** Must be followed by one {@link Held#leave}. */
    Held enter(String path, Acquisition acquisition) throws InterruptedException {
        Key key = new Key(Thread.currentThread(), path);
        Held held = byThread.get(key);
        if (held == null || !held.enterAgain()) {
            held = new Held(key, acquisition.acquire());
            byThread.put(key, held);
        }
        return held;
    }

    final class Held {
        private final Key key;
        private final Hold hold;
        private int entries = 1;
        private int keepers = 1;

        private Held(Key key, Hold hold) {
            this.key = key;
            this.hold = hold;
        }

        Hold hold() {
            return hold;
        }

        synchronized boolean enterAgain() {
            if (entries == 0) {
                return false;
            }
            entries++;
            keepers++;
            return true;
        }

        void leave() {
            synchronized (this) {
                if (--entries == 0) {
                    byThread.remove(key, this);
                }
            }
            letGo();
        }

        /** From inside. Must be followed by one {@link #letGo}. */
        synchronized void keep() {
            keepers++;
        }

        void letGo() {
            boolean last;
            synchronized (this) {
                last = --keepers == 0;
            }
            if (last) {
                hold.close();
            }
        }
    }
}
