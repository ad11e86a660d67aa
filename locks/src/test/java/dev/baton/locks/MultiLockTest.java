package dev.baton.locks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.session.DeadlineExceededException;
import dev.baton.session.EndReason;
import dev.baton.session.InvalidInputException;
import dev.baton.session.SessionManager;
import dev.baton.session.Writes;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class MultiLockTest extends LockTestBase {
    private MultiLock both(SessionManager session, String first, String second) {
        return MultiLock.of(FairLock.of(session, path + first), FairLock.of(session, path + second));
    }

    @Test
    void oppositeOrdersDoNotDeadlock() throws Exception {
        AtomicInteger inside = new AtomicInteger();
        List<Callable<Void>> workers = new ArrayList<>();
        for (MultiLock locks : List.of(both(session(), "/a", "/b"), both(session(), "/b", "/a"))) {
            workers.add(() -> {
                for (int i = 0; i < 30; i++) {
                    try (MultiHold hold = locks.acquire(LONG)) {
                        assertThat(inside.incrementAndGet()).isOne();
                        assertThat(hold.token(path + "/b")).isGreaterThan(hold.token());
                        inside.decrementAndGet();
                    }
                }
                return null;
            });
        }
        for (Future<Void> worker : threads.invokeAll(workers)) {
            worker.get();
        }
    }

    @Test
    void takesNoneIfOneIsBusy() throws Exception {
        SessionManager other = session();
        FairLock.of(other, path + "/b").withLabel("blocker").acquire(LONG);
        MultiLock locks = both(session(), "/a", "/b");
        assertThat(locks.tryAcquire()).isEmpty();
        FairLock.of(other, path + "/a").tryAcquire().orElseThrow().release(LONG);
        assertThatThrownBy(() -> locks.acquire(Duration.ofSeconds(2)))
                .isInstanceOf(DeadlineExceededException.class)
                .hasMessageContainingAll(path + "/b", "blocker");
        assertThat(FairLock.of(other, path + "/a").acquire(LONG).isValid()).isTrue();
    }

    @Test
    void losingOneEndsAll() throws Exception {
        SessionManager session = session();
        MultiHold hold = get(MultiLock.of(FairLock.of(session, path), FairLock.of(session, path + "-b"))
                .acquireAsync());
        hold.write(Writes.transaction().create(path + "-data", bytes("")), LONG);
        delete(nodes().get(0));
        assertThat(get(hold.whenEnded())).isEqualTo(EndReason.NODE_DELETED);
        assertThat(hold.isValid()).isFalse();
        assertLost(() -> hold.write(Writes.transaction().delete(path + "-data"), LONG), EndReason.NODE_DELETED);
        assertThat(FairLock.of(session(), path + "-b").acquire(LONG).isValid()).isTrue();
    }

    @Test
    void losingAnEarlierLockEndsTheWaitForALaterOne() throws Exception {
        FairLock later = FairLock.of(session(), path + "-b");
        later.acquire(LONG);
        CompletableFuture<MultiHold> attempt = both(session(), "", "-b").acquireAsync();
        eventually(() -> later.participants(LONG).size() == 2);
        delete(nodes().get(0));
        assertLost(() -> get(attempt), EndReason.NODE_DELETED);
        eventually(() -> later.participants(LONG).size() == 1);
    }

    @Test
    void refusesSetsThatCannotWork() throws Exception {
        SessionManager session = session();
        FairLock elsewhere = lock();
        assertThatThrownBy(() -> both(session, "/a", "/a"))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContaining("twice");
        assertThatThrownBy(() -> MultiLock.of(FairLock.of(session, "/a"), elsewhere))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContaining("sessions");
        assertThatThrownBy(() -> MultiLock.of(List.of())).isInstanceOf(InvalidInputException.class);
    }
}
