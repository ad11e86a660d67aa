package dev.baton.locks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.session.DeadlineExceededException;
import dev.baton.session.LimitExceededException;
import dev.baton.session.SessionManager;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.apache.zookeeper.KeeperException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Execution(ExecutionMode.SAME_THREAD)
class LineLimitsTest extends LockTestBase {
    private static final int LAST_USABLE = Integer.MAX_VALUE - 1_000_000;

    @Test
    void aFullLineRefusesAndThenRecovers() throws Exception {
        SessionManager crowd = session();
        FairLock lock = FairLock.of(crowd, path);
        for (int i = 0; i < 10_000; i++) {
            lock.acquireAsync();
        }
        FairLock other = lock();
        eventually(() -> zooKeeper.client().checkExists().forPath(path) != null
                && zooKeeper.client().checkExists().forPath(path).getNumChildren() == 10_000);
        for (FairLock refused : List.of(lock, other)) {
            assertThatThrownBy(() -> refused.acquire(LONG))
                    .isInstanceOf(LimitExceededException.class)
                    .hasMessageContainingAll(path, "10000");
        }
        crowd.close();
        assertThat(other.acquire(LONG).isValid()).isTrue();
    }

    @Test
    void aSessionsEphemeralNodesAreBounded() throws Exception {
        SessionManager session = session();
        FairLock lock = FairLock.of(session, path + "/" + "x".repeat(900));
        Hold hold = lock.acquire(LONG);
        List<CompletableFuture<Hold>> waiters =
                Stream.generate(lock::acquireAsync).limit(1_600).toList();
        assertThatThrownBy(() -> get(waiters.get(1_599)))
                .cause()
                .isInstanceOf(LimitExceededException.class)
                .hasMessageContaining("ephemeral");
        assertThat(hold.isValid()).isTrue();
        waiters.forEach(waiter -> waiter.cancel(false));
        eventually(() -> lock.participants(LONG).size() == 1);
        assertThat(FairLock.of(session, path + "/" + "y".repeat(900))
                        .acquire(LONG)
                        .isValid())
                .isTrue();
    }

    @ParameterizedTest
    @ValueSource(ints = {LAST_USABLE + 1, Integer.MAX_VALUE - 1})
    void aSpentCounterRefusesUntilTheLineEmpties(int next) throws Exception {
        zooKeeper.client().create().creatingParentsIfNeeded().forPath(path);
        zooKeeper.setNextSequence(path, LAST_USABLE);
        FairLock lock = lock();
        Hold hold = lock.acquire(LONG);
        assertThat(meters.get("baton.lock.sequence.left").gauge().value()).isZero();
        zooKeeper.setNextSequence(path, next);
        assertThatThrownBy(() -> lock.acquire(LONG))
                .isInstanceOf(LimitExceededException.class)
                .hasMessageContaining("counter");
        for (CompletableFuture<Hold> pipelined :
                Stream.generate(lock::acquireAsync).limit(5).toList()) {
            assertThatThrownBy(() -> get(pipelined)).hasCauseInstanceOf(LimitExceededException.class);
        }
        assertThat(hold.isValid()).isTrue();
        hold.release(LONG);
        assertThat(lock.acquire(LONG).token()).isGreaterThan(hold.token());
        assertThat(nodes()).singleElement().asString().endsWith("0000000000");
    }

    @Test
    void unusedPathsAreReaped() throws Exception {
        SessionManager session = session();
        for (int batch = 0; batch < 10; batch++) {
            List<CompletableFuture<?>> used = new ArrayList<>();
            for (int i = 0; i < 1_000; i++) {
                used.add(FairLock.of(session, path + "/" + batch + "-" + i)
                        .acquireAsync()
                        .thenAccept(Hold::close));
            }
            get(CompletableFuture.allOf(used.toArray(CompletableFuture<?>[]::new)));
        }
        eventually(() -> {
            zooKeeper.reapContainers();
            return zooKeeper.client().checkExists().forPath(path) == null;
        });
    }

    @Test
    void aParentThatKeepsVanishingNeverSurfaces() throws Exception {
        AtomicInteger deletions = new AtomicInteger();
        Future<?> reaper = threads.submit(() -> {
            while (deletions.get() < 30) {
                try {
                    delete(path);
                    deletions.incrementAndGet();
                } catch (KeeperException.NoNodeException | KeeperException.NotEmptyException inUse) {
                    // Try again at once.
                }
            }
            return null;
        });
        FairLock lock = lock();
        long token = 0;
        while (!reaper.isDone()) {
            Hold hold = lock.acquire(LONG);
            assertThat(hold.token()).isGreaterThan(token);
            token = hold.token();
            hold.release(LONG);
        }
        reaper.get();
    }

    @Test
    void abandonedWaitsLeaveNoWatches() throws Exception {
        int baseline = zooKeeper.watchCount();
        Hold holder = lock().acquire(LONG);
        SessionManager session = session();
        FairLock lock = FairLock.of(session, path);
        for (int i = 0; i < 1_000; i++) {
            assertThatThrownBy(() -> lock.acquire(Duration.ofMillis(1))).isInstanceOf(DeadlineExceededException.class);
        }
        holder.release(LONG);
        eventually(() -> nodes().isEmpty() && zooKeeper.watchCount() <= baseline);
        assertThat(meters.find("baton.lock.waiters").gauges()).allMatch(gauge -> gauge.value() == 0);
    }
}
