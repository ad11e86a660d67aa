package dev.baton.queues.internal;

import dev.baton.session.Subscription;
import dev.baton.session.internal.client.Admission;
import dev.baton.session.internal.client.Core;
import dev.baton.session.internal.runtime.Deadline;
import dev.baton.session.internal.runtime.Loop;
import dev.baton.session.internal.runtime.Meters;
import java.util.concurrent.Executor;
import java.util.random.RandomGenerator;

/**
 * The threads, randomness, meters and bound on calls that a queue runs with, which come from its session manager or its Redis store.
 *
 * @param callbacks where users' code runs
 * @param random used on the loop only
 */
public record QueueRuntime(Loop loop, Executor callbacks, RandomGenerator random, Meters meters, Admission admission) {
    public static QueueRuntime of(Core core) {
        return new QueueRuntime(core.loop(), core.callbacks(), core.random(), core.meters(), core.admission());
    }

    /** Runs a blocking call's first step on the loop. The call waits for room, and is counted until that step has run. */
    public void admit(Deadline deadline, String path, Runnable step) throws InterruptedException {
        admission.awaitRoom(deadline, path);
        Subscription counted = admission.count(Admission.CALL_BYTES);
        loop.execute(() -> {
            try (counted) {
                step.run();
            }
        });
    }
}
