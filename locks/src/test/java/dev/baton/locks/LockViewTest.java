package dev.baton.locks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.session.EndReason;
import dev.baton.session.InvalidInputException;
import dev.baton.session.SessionEvent;
import dev.baton.session.SessionManager;
import dev.baton.testkit.Link;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReadWriteLock;
import org.junit.jupiter.api.Test;

@SuppressWarnings("LockNotBeforeTry") // Unbalanced use is what is tested.
class LockViewTest extends LockTestBase {
    @Test
    void reentersThroughAnyHandleOfTheSessionButNotFromAnotherThread() throws Exception {
        SessionManager session = session();
        Lock one = FairLock.of(session, path).asLock();
        Lock two = FairLock.of(session, path).asLock();
        one.lock();
        assertThat(two.tryLock()).isTrue();
        assertThat(threads.submit(() -> two.tryLock() || two.tryLock(50, TimeUnit.MILLISECONDS))
                        .get())
                .isFalse();
        assertThatThrownBy(() -> threads.submit(one::unlock).get())
                .hasCauseInstanceOf(IllegalMonitorStateException.class);
        assertThat(lock().asLock().tryLock()).isFalse();
        one.unlock();
        CompletableFuture<Hold> next = queue(lock());
        assertStillWaiting(next);
        two.unlock();
        get(next);
    }

    @Test
    void reentryAndUnlockThrowAfterALoss(Link link) throws Exception {
        SessionManager session = session(link);
        Lock view = FairLock.of(session, path).asLock();
        view.lock();
        CountDownLatch expired = new CountDownLatch(1);
        session.addListener(event -> {
            if (event.type() == SessionEvent.Type.EXPIRED) {
                expired.countDown();
            }
        });
        link.expireSession();
        expired.await();
        assertLost(view::lock, EndReason.SESSION_ENDED);
        assertLost(view::unlock, EndReason.SESSION_ENDED);
        view.lock();
        view.unlock();
    }

    @Test
    void lockKeepsWaitingThroughAnInterruptAndALostPlace() throws Exception {
        Hold holder = lock().acquire(LONG);
        Lock view = lock().asLock();
        Future<Boolean> interrupted = threads.submit(() -> {
            Thread.currentThread().interrupt();
            view.lock();
            view.unlock();
            return Thread.interrupted();
        });
        eventually(() -> nodes().size() == 2);
        delete(nodes().get(1));
        eventually(() -> nodes().size() == 2);
        holder.close();
        assertThat(interrupted.get()).isTrue();
    }

    @Test
    void aTimeShorterThanARoundTripStillGetsAFreeLockAndLeavesABusyOne(Link link) throws Exception {
        Lock view = lock(link).asLock();
        link.delay(Duration.ofMillis(50));
        assertThat(view.tryLock(1, TimeUnit.NANOSECONDS)).isTrue();
        view.unlock();

        Hold holder = lock().acquire(LONG);
        assertThat(view.tryLock(1, TimeUnit.MILLISECONDS)).isFalse();
        holder.release(LONG);
        assertThat(view.tryLock(1, TimeUnit.MILLISECONDS)).isTrue();
    }

    @Test
    void unlockReturnsOnceOthersCanSeeItUnlessDisconnected(Link link) throws Exception {
        SessionManager session = session(link);
        Lock view = FairLock.of(session, path).asLock();
        Lock other = lock().asLock();
        view.lock();
        link.delay(Duration.ofMillis(400));
        view.unlock();
        assertThat(other.tryLock()).isTrue();
        other.unlock();

        link.delay(Duration.ZERO);
        view.lock();
        link.cut();
        view.unlock();
        assertThat(other.tryLock()).isFalse();
        link.heal();
        assertThat(other.tryLock(LONG.toSeconds(), TimeUnit.SECONDS)).isTrue();
    }

    @Test
    void aReaderThatTriesToWriteIsToldNoAndAWriterThatReadsStillReenters() throws Exception {
        ReadWriteLock view = FairReadWriteLock.of(session(), path).asReadWriteLock();
        view.readLock().lock();
        assertThat(view.writeLock().tryLock()).isFalse();
        assertThat(view.writeLock().tryLock(1, TimeUnit.HOURS)).isFalse();
        assertThatThrownBy(view.writeLock()::lock).isInstanceOf(InvalidInputException.class);
        view.readLock().unlock();

        view.writeLock().lock();
        view.readLock().lock();
        assertThat(view.writeLock().tryLock()).isTrue();
    }

    @Test
    void lockInterruptiblyLeavesTheLine() throws Exception {
        lock().acquire(LONG);
        Lock view = lock().asLock();
        Future<?> waiter = threads.submit(() -> {
            view.lockInterruptibly();
            return null;
        });
        eventually(() -> nodes().size() == 2);
        waiter.cancel(true);
        eventually(() -> nodes().size() == 1);
    }
}
