package dev.baton.locks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.session.EndReason;
import dev.baton.session.InvalidInputException;
import dev.baton.session.Participant;
import dev.baton.testkit.Link;
import dev.baton.testkit.SeenRequest;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.ReadWriteLock;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FairReadWriteLockTest extends LockTestBase {
    private FairReadWriteLock readWrite() throws InterruptedException {
        return FairReadWriteLock.of(session(), path);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void readersShareAndOnlyEarlierContendersBlock(boolean oneSession) throws Exception {
        FairReadWriteLock a = readWrite();
        FairReadWriteLock b = oneSession ? a : readWrite();
        Hold firstWriter = a.writeLock().acquire(LONG);
        CompletableFuture<Hold> reader = queue(b.readLock());
        CompletableFuture<Hold> otherReader = queue(a.readLock());
        CompletableFuture<Hold> writer = queue(b.writeLock());
        CompletableFuture<Hold> lateReader = queue(a.readLock());
        assertStillWaiting(reader);

        firstWriter.close();
        get(reader);
        get(otherReader);
        assertThat(a.readLock().participants(LONG))
                .extracting(Participant::isHolder)
                .containsExactly(true, true, false, false);

        get(otherReader).close();
        assertStillWaiting(writer);
        get(reader).close();
        get(writer);
        assertStillWaiting(lateReader);
        get(writer).close();
        get(lateReader);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aDowngradeLetsEarlierReadersInButNoWriter(boolean oneSession) throws Exception {
        FairReadWriteLock a = readWrite();
        FairReadWriteLock b = oneSession ? a : readWrite();
        Hold write = a.writeLock().acquire(LONG);
        CompletableFuture<Hold> reader = queue(b.readLock());
        CompletableFuture<Hold> writer = queue(b.writeLock());

        Hold read = a.downgrade(write, LONG);

        assertThat(write.isValid()).isFalse();
        assertThat(read.token()).isEqualTo(write.token());
        get(reader).close();
        assertStillWaiting(writer);
        read.close();
        assertThat(get(writer).token()).isGreaterThan(read.token());
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aDowngradedWriterPassesNoBaton(boolean oneSession) throws Exception {
        FairReadWriteLock a = readWrite();
        Hold write = a.writeLock().acquire(LONG);
        CompletableFuture<Hold> writer = queue((oneSession ? a : readWrite()).writeLock());
        assertStillWaiting(writer);
        Hold read = a.downgrade(write, LONG);
        assertStillWaiting(writer);
        read.close();
        get(writer);
    }

    @Test
    void aDowngradeSurvivesALostReply(Link link) throws Exception {
        FairReadWriteLock lock = FairReadWriteLock.of(session(link), path);
        Hold write = lock.writeLock().acquire(LONG);
        CompletableFuture<?> lost = link.loseReply(request -> request.contains(SeenRequest.Kind.CREATE));
        lock.downgrade(write, LONG).release(LONG);
        assertThat(lost).isDone();
        assertThat(nodes()).isEmpty();
    }

    @Test
    void onlyAValidWriteHoldCanBeDowngraded() throws Exception {
        FairReadWriteLock lock = readWrite();
        Hold write = lock.writeLock().acquire(LONG);
        write.close();
        assertLost(() -> lock.downgrade(write, LONG), EndReason.RELEASED);
        Hold read = lock.readLock().acquire(LONG);
        assertThatThrownBy(() -> lock.downgrade(read, LONG)).isInstanceOf(InvalidInputException.class);
    }

    @Test
    void anUpgradeIsRefusedAtOnce() throws Exception {
        FairReadWriteLock lock = readWrite();
        Hold read = lock.readLock().acquire(LONG);
        assertThatThrownBy(() -> lock.writeLock().acquire(LONG))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContaining("read lock");
        assertThatThrownBy(() -> lock.writeLock().asLock().lock()).isInstanceOf(InvalidInputException.class);
        read.close();
        assertThat(lock.writeLock().acquire(LONG).isValid()).isTrue();
    }

    @Test
    void theViewDowngradesAsAReentrantReadWriteLockDoes() throws Exception {
        ReadWriteLock view = readWrite().asReadWriteLock();
        CompletableFuture<Hold> writer;
        view.writeLock().lock();
        try {
            writer = queue(readWrite().writeLock());
            assertThat(view.readLock().tryLock()).isTrue();
        } finally {
            view.writeLock().unlock();
        }
        assertStillWaiting(writer);
        view.readLock().unlock();
        get(writer);
    }
}
