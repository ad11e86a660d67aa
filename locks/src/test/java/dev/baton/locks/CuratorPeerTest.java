package dev.baton.locks;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.session.SessionManager;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.apache.curator.framework.recipes.atomic.DistributedAtomicLong;
import org.apache.curator.framework.recipes.barriers.DistributedDoubleBarrier;
import org.apache.curator.framework.recipes.cache.CuratorCache;
import org.apache.curator.framework.recipes.locks.InterProcessLock;
import org.apache.curator.framework.recipes.locks.InterProcessMutex;
import org.apache.curator.framework.recipes.locks.InterProcessReadWriteLock;
import org.apache.curator.retry.RetryNTimes;
import org.junit.jupiter.api.Test;

class CuratorPeerTest extends LockTestBase {
    @Test
    void theMutexesExcludeEachOther() throws Exception {
        assertExclusion(lock(), new InterProcessMutex(zooKeeper.client(), path));
    }

    @Test
    void theReadWriteLocksExcludeEachOtherAndShareReading() throws Exception {
        FairReadWriteLock ours = FairReadWriteLock.of(session(), path);
        InterProcessReadWriteLock theirs = new InterProcessReadWriteLock(zooKeeper.client(), path);
        assertExclusion(ours.writeLock(), theirs.writeLock());
        assertExclusion(ours.writeLock(), theirs.readLock());
        assertExclusion(ours.readLock(), theirs.writeLock());
        theirs.readLock().acquire();
        assertThat(ours.readLock().tryAcquire()).isPresent();
    }

    @Test
    void eachLibraryRespectsTheOthersDowngrade() throws Exception {
        FairReadWriteLock ours = FairReadWriteLock.of(session(), path);
        InterProcessReadWriteLock theirs = new InterProcessReadWriteLock(zooKeeper.client(), path);
        Hold read = ours.downgrade(ours.writeLock().acquire(LONG), LONG);
        assertThat(theirs.writeLock().acquire(SHORT.toMillis(), TimeUnit.MILLISECONDS))
                .isFalse();
        read.close();

        theirs.writeLock().acquire();
        CompletableFuture<Hold> writer = queue(ours.writeLock());
        theirs.readLock().acquire();
        theirs.writeLock().release();
        assertStillWaiting(writer);
        theirs.readLock().release();
        get(writer);
    }

    private void assertExclusion(FairLock ours, InterProcessLock theirs) throws Exception {
        Hold hold = ours.acquire(LONG);
        assertThat(theirs.acquire(SHORT.toMillis(), TimeUnit.MILLISECONDS)).isFalse();
        hold.close();
        assertThat(theirs.acquire(LONG.toSeconds(), TimeUnit.SECONDS)).isTrue();
        CompletableFuture<Hold> waiter = queue(ours);
        assertStillWaiting(waiter);
        theirs.release();
        get(waiter).release(LONG);
    }

    @Test
    void curatorsBarrierCounterAndCacheWorkBesideALock() throws Exception {
        List<Callable<Boolean>> members = new ArrayList<>();
        for (SessionManager session : List.of(session(), session())) {
            members.add(() -> {
                DistributedDoubleBarrier barrier =
                        new DistributedDoubleBarrier(session.curator(), path + "-barrier", 2);
                DistributedAtomicLong counter =
                        new DistributedAtomicLong(session.curator(), path + "-counter", new RetryNTimes(0, 0));
                assertThat(barrier.enter(30, TimeUnit.SECONDS)).isTrue();
                for (int i = 0; i < 10; i++) {
                    try (Hold hold = FairLock.of(session, path).acquire(LONG)) {
                        assertThat(counter.increment().succeeded()).isTrue();
                    }
                }
                return barrier.leave(30, TimeUnit.SECONDS) && counter.get().postValue() == 20;
            });
        }
        for (Future<Boolean> member : threads.invokeAll(members)) {
            assertThat(member.get()).isTrue();
        }

        SessionManager session = session();
        try (CuratorCache cache = CuratorCache.build(session.curator(), path)) {
            cache.start();
            Hold hold = FairLock.of(session, path).acquire(LONG);
            String node = nodes().get(0);
            eventually(() -> cache.get(node).isPresent());
            hold.close();
            eventually(() -> cache.get(node).isEmpty());
        }
    }
}
