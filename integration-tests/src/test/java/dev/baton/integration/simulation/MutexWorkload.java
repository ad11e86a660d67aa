package dev.baton.integration.simulation;

import dev.baton.locks.FairLock;
import dev.baton.locks.LockDriver;
import dev.baton.locks.MultiLock;
import java.util.List;

/** One lock, or two that some users take together. */
final class MutexWorkload extends LineWorkload {
    private MutexWorkload(Stage stage, String... paths) {
        super(stage, paths);
    }

    static Workload single(Stage stage) {
        return new MutexWorkload(stage, "/locks/mutex");
    }

    static Workload multi(Stage stage) {
        return new MutexWorkload(stage, "/locks/left", "/locks/right");
    }

    @Override
    void attempt(User user) {
        if (paths.size() > 1 && world.chance(0.6)) {
            takeAll(user);
            return;
        }
        String path = world.pick(paths);
        FairLock lock = FairLock.of(user.client, path);
        user.await(user.waits() ? lock.acquireAsync() : LockDriver.tryAcquire(lock), hold -> {
            Tenure tenure = Tenure.of(user.client, path, hold.token(), Tenure.Kind.EXCLUSIVE, hold);
            user.hold(hold, tenure, LockDriver.inner(hold), hold::close);
        });
    }

    private void takeAll(User user) {
        List<String> named = world.shuffled(paths);
        MultiLock locks = MultiLock.of(
                named.stream().map(path -> FairLock.of(user.client, path)).toList());
        user.await(locks.acquireAsync(), hold -> {
            List<Tenure> parts = named.stream()
                    .map(path -> Tenure.of(user.client, path, hold.token(path), Tenure.Kind.EXCLUSIVE, hold))
                    .toList();
            user.track(hold, parts.get(0));
            user.hold(hold, parts.get(1), null, hold::close);
        });
    }
}
