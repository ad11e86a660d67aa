package dev.baton.integration.simulation;

import dev.baton.locks.FairSemaphore;
import dev.baton.locks.LockDriver;

/** Users who take one or several of a few permits. */
final class SemaphoreWorkload extends LineWorkload {
    private static final String PATH = "/locks/semaphore";

    private final int limit;

    SemaphoreWorkload(Stage stage) {
        super(stage, PATH);
        limit = world.between(1, 3);
        stage.grants.setLimit(PATH, limit);
    }

    @Override
    void attempt(User user) {
        FairSemaphore semaphore = FairSemaphore.of(user.client, PATH, limit);
        int permits = world.chance(0.6) ? 1 : world.between(1, limit);
        user.await(user.waits() ? semaphore.acquireAsync(permits) : LockDriver.tryAcquire(semaphore, permits), hold -> {
            String node = LockDriver.inner(hold).guards().get(0).path();
            Tenure tenure = Tenure.of(user.client, PATH, hold.token(), Tenure.Kind.PERMITS, permits, node, hold);
            user.hold(hold, tenure, null, hold::close);
        });
    }
}
