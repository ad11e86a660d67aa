package dev.baton.locks;

import dev.baton.session.DeadlineExceededException;
import dev.baton.session.GrantLostException;
import dev.baton.session.SessionState;
import dev.baton.session.internal.runtime.Deadline;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.Lock;
import org.jspecify.annotations.Nullable;

/** A {@link FairLock} as a re-entrant {@link Lock}. Its counts belong to the session, so all views of a path share them. */
final class LockView implements Lock {
    private record Key(Thread thread, String path, boolean shared) {}

    /** Only the key's thread touches an entry. */
    private static final class Entry {
        final NodeHold hold;
        int depth = 1;

        Entry(NodeHold hold) {
            this.hold = hold;
        }
    }

    private static final class Entries {
        final Map<Key, Entry> byKey = new ConcurrentHashMap<>();
    }

    /** One way of waiting for an acquisition. Null means that the lock was not had. */
    private interface Wait<E extends Exception> {
        @Nullable
        NodeHold on(Acquisition<NodeHold> acquisition) throws E;
    }

    private final FairLock lock;
    private final Map<Key, Entry> entries;

    LockView(FairLock lock) {
        this.lock = lock;
        this.entries = lock.core().shared(Entries.class, Entries::new).byKey;
    }

    @Override
    public void lock() {
        enter(true, Acquisition::awaitUninterruptibly);
    }

    @Override
    public void lockInterruptibly() throws InterruptedException {
        Deadline.checkInterrupt();
        enter(true, acquisition -> acquisition.await(Deadline.never()));
    }

    @Override
    public boolean tryLock() {
        return !wouldWaitForItself()
                && enter(
                        false,
                        acquisition -> acquisition.awaitIfFreeUninterruptibly().orElse(null));
    }

    @Override
    public boolean tryLock(long time, TimeUnit unit) throws InterruptedException {
        Deadline.checkInterrupt();
        if (time <= 0) {
            return tryLock();
        }
        Deadline deadline = Deadline.after(Duration.ofNanos(unit.toNanos(time)));
        try {
            if (!entries.containsKey(key(lock.role().isShared()))) {
                lock.core().admission().awaitRoom(deadline, lock.path());
            }
            return !wouldWaitForItself() && enter(true, acquisition -> acquisition.awaitAtLeastAnswer(deadline));
        } catch (DeadlineExceededException e) {
            return false;
        }
    }

    private boolean wouldWaitForItself() {
        return lock.isUpgrade() && !entries.containsKey(key(false));
    }

    private <E extends Exception> boolean enter(boolean waits, Wait<E> wait) throws E {
        boolean shared = lock.role().isShared();
        Entry entry = entries.get(key(shared));
        if (entry != null) {
            checkValid(entry.hold);
            entry.depth++;
            return true;
        }
        Entry writer = shared ? entries.get(key(false)) : null;
        NodeHold hold = writer != null ? wait.on(lock.startBeside(writer.hold)) : standInLine(waits, wait);
        if (hold != null) {
            entries.put(key(shared), new Entry(lock.takenHere(hold)));
        }
        return hold != null;
    }

    private <E extends Exception> @Nullable NodeHold standInLine(boolean waits, Wait<E> wait) throws E {
        lock.refuseUpgrade();
        while (true) {
            try {
                return wait.on(lock.start(waits));
            } catch (GrantLostException placeLost) {
                // Callers of a Lock expect to wait until they have it, so join again.
            }
        }
    }

    @Override
    public void unlock() {
        Key key = key(lock.role().isShared());
        Entry entry = entries.get(key);
        if (entry == null) {
            throw new IllegalMonitorStateException("This thread does not hold " + lock);
        }
        try {
            checkValid(entry.hold);
        } finally {
            if (--entry.depth == 0) {
                entries.remove(key);
                entry.hold.close();
            }
        }
        if (entry.depth == 0 && !isDisconnected()) {
            Deadline.after(Acquisition.TRY_LIMIT)
                    .awaitUnlessStuck(entry.hold.grant().removed(), this::isDisconnected);
        }
    }

    private boolean isDisconnected() {
        return lock.core().state() != SessionState.CONNECTED;
    }

    @Override
    public Condition newCondition() {
        throw new UnsupportedOperationException("A lock across processes has no conditions");
    }

    private Key key(boolean shared) {
        return new Key(Thread.currentThread(), lock.path(), shared);
    }

    private static void checkValid(NodeHold hold) {
        if (!hold.isValid()) {
            throw hold.grant().lost();
        }
    }

    @Override
    public String toString() {
        return lock + " as a Lock";
    }
}
