package dev.baton.integration.neighbours;

import static dev.baton.integration.neighbours.Neighbour.WAIT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.baton.locks.FairLock;
import dev.baton.locks.FairReadWriteLock;
import dev.baton.locks.FairSemaphore;
import dev.baton.locks.Hold;
import dev.baton.locks.KeyedLocks;
import dev.baton.locks.MultiLock;
import dev.baton.queues.TurnQueue;
import dev.baton.session.DeadlineExceededException;
import dev.baton.session.LimitExceededException;
import dev.baton.session.OutcomeUnknownException;
import dev.baton.session.SessionManager;
import dev.baton.session.Writes;
import dev.baton.testkit.Link;
import dev.baton.testkit.ZooKeeperExtension;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** Locks, semaphores and turns, called as fast as a loop can. */
@ExtendWith(ZooKeeperExtension.class)
@Execution(ExecutionMode.CONCURRENT)
class NoisyLocksTest {
    private static final String LONGEST_LABEL = "x".repeat(1024);

    private final String path = "/" + UUID.randomUUID().toString().substring(0, 8);

    @Test
    void aFloodOnOneBusyLockIsRefusedAtOnce(Link link) throws Exception {
        Neighbour.assertUndisturbedBy(OneBusyLock.class, link, 10, path);
    }

    static final class OneBusyLock implements Neighbour.Load {
        @Override
        public void run(SessionManager session, String path, CompletableFuture<Void> callbacksMayRun) throws Exception {
            FairLock busy = FairLock.of(session, path + "/busy");
            busy.acquire(WAIT);
            List<CompletableFuture<Hold>> calls =
                    Stream.generate(busy::acquireAsync).limit(400_000).toList();
            assertThat(calls.stream().filter(call -> !call.isDone()).count()).isEqualTo(9_999);
            assertRefused(calls.get(399_999), "10000");
            FairLock.of(session, path + "/free").acquire(WAIT);
        }
    }

    @Test
    void floodsOfEveryKindStopAtTheSessionsBoundWhileCallbacksAreStuck(Link link) throws Exception {
        Neighbour.assertUndisturbedBy(EveryKind.class, link, 100, path);
    }

    static final class EveryKind implements Neighbour.Load {
        @Override
        public void run(SessionManager session, String path, CompletableFuture<Void> callbacksMayRun) throws Exception {
            List<Function<String, CompletableFuture<?>>> kinds = List.of(
                    at -> FairLock.of(session, at).withLabel(LONGEST_LABEL).acquireAsync(),
                    at -> FairReadWriteLock.of(session, at).readLock().acquireAsync(),
                    at -> FairSemaphore.of(session, at, 1).acquireAsync(),
                    at -> KeyedLocks.of(session, at).forKey("key").acquireAsync(),
                    at -> MultiLock.of(FairLock.of(session, at)).acquireAsync(),
                    at -> TurnQueue.of(session, at).submit(LONGEST_LABEL, turn -> true));
            List<CompletableFuture<?>> admitted = new ArrayList<>();
            for (int i = 0; i < 100_000; i++) {
                CompletableFuture<?> call = kinds.get(i % kinds.size()).apply(path + "/" + i % 60);
                if (call.isDone()) {
                    assertRefused(call, "too many unfinished calls");
                } else {
                    admitted.add(call);
                }
            }
            assertThat(admitted.size()).isBetween(10_000, 16_000);
            FairLock free = FairLock.of(session, path + "/free");
            free.acquire(WAIT).close();

            admitted.forEach(call -> call.cancel(false));
            callbacksMayRun.complete(null);
            await().atMost(WAIT)
                    .ignoreExceptions()
                    .until(() -> free.acquireAsync().get().isValid());
        }
    }

    @Test
    void callsThatGiveUpAtOnceStayCountedUntilTheyAreGone(Link link) throws Exception {
        Neighbour.assertUndisturbedBy(GivingUp.class, link, 10, path);
    }

    static final class GivingUp implements Neighbour.Load {
        @Override
        public void run(SessionManager session, String path, CompletableFuture<Void> callbacksMayRun) throws Exception {
            FairLock busy = FairLock.of(session, path + "/busy").withLabel(LONGEST_LABEL);
            Hold hold = busy.acquire(WAIT);
            for (int i = 0; i < 100_000; i++) {
                busy.acquireAsync().cancel(false);
            }
            for (int i = 0; i < 300; i++) {
                Writes large = Writes.transaction().setData(path, new byte[990_000]);
                assertThatThrownBy(() -> hold.write(large, Duration.ofMillis(10)))
                        .isInstanceOfAny(DeadlineExceededException.class, OutcomeUnknownException.class);
            }
        }
    }

    @Test
    void theLargestWritesFromManyThreadsAllGetThrough(Link link) throws Exception {
        Neighbour.assertUndisturbedBy(LargestWrites.class, link, 10, path);
    }

    static final class LargestWrites implements Neighbour.Load {
        @Override
        public void run(SessionManager session, String path, CompletableFuture<Void> callbacksMayRun) throws Exception {
            Hold hold = FairLock.of(session, path + "/writer").acquire(WAIT);
            Writes large = Writes.transaction().setData(path, new byte[990_000]);
            Callable<Boolean> write = () -> {
                hold.write(large, WAIT);
                return true;
            };
            for (Future<Boolean> written : Executors.newCachedThreadPool().invokeAll(Collections.nCopies(14, write))) {
                written.get();
            }
        }
    }

    private static void assertRefused(CompletableFuture<?> call, String why) {
        Throwable error = call.handle((value, thrown) -> thrown).getNow(null);
        assertThat(error).isInstanceOf(LimitExceededException.class);
        assertThat(error.getMessage()).contains(why);
    }
}
