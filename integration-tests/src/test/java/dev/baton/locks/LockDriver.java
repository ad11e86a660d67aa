package dev.baton.locks;

import dev.baton.session.internal.recipe.LeasedGrant;
import java.util.concurrent.CompletableFuture;

/** The locks' entry points that do not block, for the simulation. */
public final class LockDriver {
    private LockDriver() {}

    public static CompletableFuture<Hold> tryAcquire(FairLock lock) {
        return lock.start(false).forUser(hold -> hold);
    }

    public static CompletableFuture<Hold> tryAcquire(FairSemaphore semaphore, int permits) {
        return semaphore.start(permits, false).forUser(hold -> hold);
    }

    /** The first half of a downgrade. The second is to close the write hold. */
    public static CompletableFuture<Hold> readBeside(FairReadWriteLock lock, Hold writer) {
        return lock.readLock().startBeside((NodeHold) writer).forUser(hold -> hold);
    }

    public static LeasedGrant inner(Hold hold) {
        return ((NodeHold) hold).grant();
    }
}
