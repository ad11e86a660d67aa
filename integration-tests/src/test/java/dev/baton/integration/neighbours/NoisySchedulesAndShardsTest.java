package dev.baton.integration.neighbours;

import static dev.baton.integration.neighbours.Neighbour.WAIT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.baton.locks.FairLock;
import dev.baton.schedules.Schedule;
import dev.baton.schedules.Timetable;
import dev.baton.session.LimitExceededException;
import dev.baton.session.SessionManager;
import dev.baton.shards.Shard;
import dev.baton.shards.ShardGroup;
import dev.baton.testkit.Link;
import dev.baton.testkit.ZooKeeperExtension;
import java.time.Duration;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** Schedules and shards, in loops and at their limits. */
@ExtendWith(ZooKeeperExtension.class)
@Execution(ExecutionMode.CONCURRENT)
class NoisySchedulesAndShardsTest {
    private static final Timetable OFTEN = Timetable.every(Duration.ofMillis(100));

    private final String path = "/" + UUID.randomUUID().toString().substring(0, 8);

    @Test
    void loopsOfEveryCallStayInTheHeapWhileCallbacksAreStuck(Link link) throws Exception {
        Neighbour.assertUndisturbedBy(Loops.class, link, 10, path);
    }

    static final class Loops implements Neighbour.Load {
        @Override
        public void run(SessionManager session, String path, CompletableFuture<Void> callbacksMayRun) throws Exception {
            assertThatThrownBy(() -> {
                        for (int i = 0; i < 1_000_000; i++) {
                            Schedule.builder(session, path + "/schedule", OFTEN)
                                    .start(run -> {})
                                    .closeAsync();
                            ShardGroup.builder(session, path + "/group", 4096)
                                    .data("x".repeat(4096))
                                    .join()
                                    .closeAsync();
                            ShardGroup.observe(session, path + "/group").close();
                        }
                    })
                    .isInstanceOf(LimitExceededException.class);
            callbacksMayRun.complete(null);
            await().atMost(WAIT)
                    .ignoreExceptions()
                    .until(() ->
                            Schedule.builder(session, path + "/later", OFTEN).start(run -> {}) != null);
        }
    }

    @Test
    void schedulesThatAreNeverClosedAreRefusedInTheEnd(Link link) throws Exception {
        Neighbour.assertUndisturbedBy(EndlessSchedules.class, link, 10, path);
    }

    static final class EndlessSchedules implements Neighbour.Load {
        @Override
        public void run(SessionManager session, String path, CompletableFuture<Void> callbacksMayRun) {
            assertThatThrownBy(() -> IntStream.range(0, 1_000_000)
                            .forEach(i -> Schedule.builder(session, path + "/" + i, OFTEN)
                                    .start(run -> {})))
                    .isInstanceOf(LimitExceededException.class);
        }
    }

    @Test
    void groupsThatAreNeverClosedAreRefusedInTheEnd(Link link) throws Exception {
        Neighbour.assertUndisturbedBy(EndlessGroups.class, link, 10, path);
    }

    static final class EndlessGroups implements Neighbour.Load {
        @Override
        public void run(SessionManager session, String path, CompletableFuture<Void> callbacksMayRun) {
            assertThatThrownBy(() -> IntStream.range(0, 1_000_000)
                            .forEach(i -> ShardGroup.builder(session, path + "/" + i, 4096)
                                    .join()))
                    .isInstanceOf(LimitExceededException.class);
        }
    }

    @Test
    void aThousandSchedulesThatAreAlwaysDueAllRun(Link link) throws Exception {
        Neighbour.assertUndisturbedBy(AlwaysDue.class, link, 10, path);
    }

    static final class AlwaysDue implements Neighbour.Load {
        @Override
        public void run(SessionManager session, String path, CompletableFuture<Void> callbacksMayRun) throws Exception {
            callbacksMayRun.complete(null);
            CountDownLatch neverRun = new CountDownLatch(1_000);
            for (int i = 0; i < 1_000; i++) {
                AtomicBoolean first = new AtomicBoolean(true);
                Schedule.builder(session, path + "/" + i, OFTEN).start(run -> {
                    if (first.getAndSet(false)) {
                        neverRun.countDown();
                    }
                });
            }
            assertThat(neverRun.await(WAIT.toSeconds(), TimeUnit.SECONDS)).isTrue();
            FairLock.of(session, path + "/free").acquire(WAIT);
        }
    }

    @Test
    void oneMemberTakesTheMostShardsThatAGroupCanHave(Link link) throws Exception {
        Neighbour.assertUndisturbedBy(MostShards.class, link, 10, path);
    }

    static final class MostShards implements Neighbour.Load {
        @Override
        public void run(SessionManager session, String path, CompletableFuture<Void> callbacksMayRun) {
            callbacksMayRun.complete(null);
            ShardGroup group =
                    ShardGroup.builder(session, path + "/group", 4096).join();
            await().atMost(WAIT).until(() -> group.owned().size() == 4096);
            assertThat(group.owned()).allMatch(Shard::isValid);
        }
    }
}
