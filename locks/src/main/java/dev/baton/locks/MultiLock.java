package dev.baton.locks;

import dev.baton.session.InvalidInputException;
import dev.baton.session.internal.line.Waiters;
import dev.baton.session.internal.runtime.Deadline;
import java.time.Duration;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * Several locks, taken together or not at all. They are always taken in the order of their paths, so callers whose sets
 * overlap cannot deadlock. While it waits for one lock, a caller holds the earlier ones.
 *
 * <p>Immutable, thread-safe and cheap to make. Its methods wait and fail as those of {@link FairLock} do.
 */
public final class MultiLock {
    private final List<FairLock> locks;

    private MultiLock(List<FairLock> locks) {
        this.locks = locks;
    }

    /** Joins one or more locks of one session, on different paths. Read and write locks may be among them. */
    public static MultiLock of(FairLock... locks) {
        return of(List.of(locks));
    }

    /** As {@link #of(FairLock...)}. */
    public static MultiLock of(Collection<FairLock> locks) {
        List<FairLock> sorted =
                locks.stream().sorted(Comparator.comparing(FairLock::path)).toList();
        if (sorted.isEmpty()) {
            throw new InvalidInputException("A MultiLock needs at least one lock");
        }
        for (int i = 1; i < sorted.size(); i++) {
            FairLock lock = sorted.get(i);
            if (lock.path().equals(sorted.get(i - 1).path())) {
                throw new InvalidInputException(
                        "The lock " + lock.path() + " is named twice, and would wait for itself");
            }
            if (!lock.core().equals(sorted.get(0).core())) {
                throw new InvalidInputException(
                        "The locks " + sorted.get(0).path() + " and " + lock.path() + " are on different sessions");
            }
        }
        return new MultiLock(sorted);
    }

    public MultiHold acquire(Duration timeout) throws InterruptedException {
        Deadline deadline = Deadline.after(timeout);
        locks.forEach(FairLock::refuseUpgrade);
        awaitRoom(deadline);
        return takenHere(start(true).await(deadline));
    }

    public Optional<MultiHold> tryAcquire() throws InterruptedException {
        locks.forEach(FairLock::refuseUpgrade);
        awaitRoom(Deadline.after(Acquisition.TRY_LIMIT));
        return start(false).awaitIfFree().map(this::takenHere);
    }

    public CompletableFuture<MultiHold> acquireAsync() {
        FairLock first = locks.get(0);
        return Waiters.ifRoom(first.core(), first.path(), () -> start(true).forUser(hold -> hold));
    }

    private void awaitRoom(Deadline deadline) throws InterruptedException {
        locks.get(0).core().admission().awaitRoom(deadline, locks.get(0).path());
    }

    private Acquisition<JointHold> start(boolean waits) {
        return JointAcquisition.start(locks, waits);
    }

    private MultiHold takenHere(JointHold hold) {
        hold.parts.forEach(locks.get(0)::takenHere);
        return hold;
    }

    @Override
    public String toString() {
        return "MultiLock" + locks;
    }
}
