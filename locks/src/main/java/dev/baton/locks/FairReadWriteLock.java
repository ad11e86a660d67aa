package dev.baton.locks;

import dev.baton.session.DeadlineExceededException;
import dev.baton.session.GrantLostException;
import dev.baton.session.InvalidInputException;
import dev.baton.session.SessionManager;
import dev.baton.session.internal.line.Role;
import dev.baton.session.internal.runtime.Deadline;
import java.time.Duration;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReadWriteLock;

/**
 * A lock that readers share and writers hold alone, in the order of arrival, so a waiting writer is never starved.
 *
 * <p>A writer can downgrade. A thread that took a read hold is refused the write lock at once, with an {@link
 * InvalidInputException}. On one path, this lock and Curator's {@code InterProcessReadWriteLock} exclude each other.
 *
 * <p>Immutable, thread-safe and cheap to make.
 */
public final class FairReadWriteLock {
    private final FairLock read;
    private final FairLock write;

    FairReadWriteLock(FairLock read, FairLock write) {
        this.read = read;
        this.write = write;
    }

    /** The lock at the path. Nothing is sent until it is used. */
    public static FairReadWriteLock of(SessionManager session, String path) {
        return new FairReadWriteLock(FairLock.of(session, path, Role.READER), FairLock.of(session, path, Role.WRITER));
    }

    /** The same lock, whose holds show this label to others. */
    public FairReadWriteLock withLabel(String label) {
        return new FairReadWriteLock(read.withLabel(label), write.withLabel(label));
    }

    /** The same lock, as with {@link FairLock#keepParents}. */
    public FairReadWriteLock keepParents() {
        return new FairReadWriteLock(read.keepParents(), write.keepParents());
    }

    public FairLock readLock() {
        return read;
    }

    public FairLock writeLock() {
        return write;
    }

    /**
     * Turns a write hold into a read hold with the same token, and lets no writer in between. If it fails, the write hold
     * is as it was.
     *
     * @throws GrantLostException if the write hold has ended
     * @throws DeadlineExceededException if ZooKeeper has not answered in time
     */
    public Hold downgrade(Hold writeHold, Duration timeout) throws InterruptedException {
        if (!(writeHold instanceof NodeHold writer && writer.isOn(write))) {
            throw new InvalidInputException("Only this session's hold on the write lock " + write.path()
                    + " can be downgraded here, not: " + writeHold);
        }
        Hold readHold = read.takenHere(read.startBeside(writer).await(Deadline.after(timeout)));
        writeHold.close();
        return readHold;
    }

    /** Both locks as in {@link FairLock#asLock()}. A thread that holds the write lock gets the read lock ahead of any waiter. */
    public ReadWriteLock asReadWriteLock() {
        return new View(read.asLock(), write.asLock());
    }

    private record View(Lock readLock, Lock writeLock) implements ReadWriteLock {}

    @Override
    public String toString() {
        return "FairReadWriteLock[" + write.path() + "]";
    }
}
