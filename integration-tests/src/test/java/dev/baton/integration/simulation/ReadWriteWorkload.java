package dev.baton.integration.simulation;

import dev.baton.locks.FairLock;
import dev.baton.locks.FairReadWriteLock;
import dev.baton.locks.Hold;
import dev.baton.locks.LockDriver;
import dev.baton.session.internal.runtime.Futures;
import java.util.concurrent.CompletableFuture;

/** Readers, writers, and writers who downgrade. */
final class ReadWriteWorkload extends LineWorkload {
    private static final String PATH = "/locks/shared";

    ReadWriteWorkload(Stage stage) {
        super(stage, PATH);
    }

    @Override
    void attempt(User user) {
        FairReadWriteLock both = FairReadWriteLock.of(user.client, PATH);
        boolean writes = world.chance(0.5);
        FairLock lock = writes ? both.writeLock() : both.readLock();
        user.await(user.waits() ? lock.acquireAsync() : LockDriver.tryAcquire(lock), hold -> {
            Tenure.Kind kind = writes ? Tenure.Kind.EXCLUSIVE : Tenure.Kind.SHARED;
            Tenure tenure = Tenure.of(user.client, PATH, hold.token(), kind, hold);
            if (writes && world.chance(0.4)) {
                user.track(hold, tenure);
                user.client.host.after(world.chance(0.5) ? 0 : stage.userTime(), () -> downgrade(user, both, hold));
            } else {
                user.hold(hold, tenure, LockDriver.inner(hold), hold::close);
            }
        });
    }

    private void downgrade(User user, FairReadWriteLock both, Hold writer) {
        CompletableFuture<Hold> attempt = LockDriver.readBeside(both, writer);
        user.await(attempt, reader -> {
            String node = LockDriver.inner(reader).guards().get(0).path();
            Tenure tenure = Tenure.of(user.client, PATH, reader.token(), Tenure.Kind.DOWNGRADED, 0, node, reader);
            user.hold(reader, tenure, null, reader::close);
        });
        Futures.onDone(attempt, writer::close);
    }
}
