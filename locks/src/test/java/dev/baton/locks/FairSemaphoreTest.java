package dev.baton.locks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.session.DeadlineExceededException;
import dev.baton.session.EndReason;
import dev.baton.session.IncompatibleException;
import dev.baton.session.InvalidInputException;
import dev.baton.session.SessionManager;
import dev.baton.session.Writes;
import dev.baton.testkit.Link;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FairSemaphoreTest extends LockTestBase {
    private FairSemaphore semaphore(int limit) throws InterruptedException {
        return FairSemaphore.of(session(), path, limit);
    }

    private CompletableFuture<Hold> queue(FairSemaphore semaphore, int permits) throws Exception {
        int before = semaphore.participants(LONG).size();
        CompletableFuture<Hold> hold = semaphore.acquireAsync(permits);
        eventually(() -> semaphore.participants(LONG).size() > before);
        return hold;
    }

    @Test
    void tellsToolsItsStoredLimit() throws Exception {
        assertThat(FairSemaphore.limitAt(session(), path, LONG)).isEmpty();
        try (Hold hold = semaphore(3).acquire(LONG)) {
            assertThat(FairSemaphore.limitAt(session(), path, LONG)).hasValue(3);
            assertThat(FairSemaphore.limitAt(session(), path + "/permits", LONG))
                    .isEmpty();
        }
    }

    @Test
    void neverGivesMoreThanItsLimit() throws Exception {
        AtomicInteger out = new AtomicInteger();
        List<Future<?>> workers = new ArrayList<>();
        for (FairSemaphore semaphore : List.of(semaphore(3), semaphore(3))) {
            for (int permits : List.of(1, 1, 2, 3)) {
                workers.add(threads.submit(() -> {
                    for (int i = 0; i < 15; i++) {
                        try (Hold hold = semaphore.acquire(permits, LONG)) {
                            assertThat(out.addAndGet(permits)).isLessThanOrEqualTo(3);
                            hold.write(Writes.transaction(), LONG);
                            out.addAndGet(-permits);
                        }
                    }
                    return null;
                }));
            }
        }
        for (Future<?> worker : workers) {
            worker.get();
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 3})
    void racingTriesTakeExactlyTheLimit(int limit) throws Exception {
        CyclicBarrier start = new CyclicBarrier(6);
        List<Callable<Optional<Hold>>> tries = new ArrayList<>();
        for (FairSemaphore semaphore : List.of(semaphore(limit), semaphore(limit))) {
            tries.addAll(Collections.nCopies(3, () -> {
                start.await();
                return semaphore.tryAcquire();
            }));
        }
        int taken = 0;
        for (Future<Optional<Hold>> each : threads.invokeAll(tries)) {
            taken += each.get().isPresent() ? 1 : 0;
        }
        assertThat(taken).isEqualTo(limit);
    }

    @Test
    void aLargeRequestIsNotOvertakenAndAnyHolderCanFreeIt() throws Exception {
        FairSemaphore semaphore = semaphore(3);
        Hold first = semaphore.withLabel("first").acquire(LONG);
        semaphore.withLabel("second").acquire(LONG);
        CompletableFuture<Hold> large = queue(semaphore(3).withLabel("large"), 2);
        assertThat(semaphore.tryAcquire()).isEmpty();
        CompletableFuture<Hold> small = queue(semaphore.withLabel("small"), 1);
        assertStillWaiting(small);
        assertThat(semaphore.participants(LONG))
                .extracting(each -> each.label() + " " + each.isHolder())
                .containsExactly("first true", "second true", "large false", "small false");
        first.close();
        Hold two = get(large);
        assertStillWaiting(small);
        two.close();
        get(small);
    }

    @Test
    void anotherLimitIsRefusedWhetherOrNotPermitsAreOut() throws Exception {
        FairSemaphore other = semaphore(5);
        Hold hold = semaphore(2).acquire(LONG);
        assertThatThrownBy(() -> other.acquire(LONG))
                .isInstanceOf(IncompatibleException.class)
                .hasMessageContainingAll(path, "2", "5");
        hold.release(LONG);
        assertThatThrownBy(other::tryAcquire).isInstanceOf(IncompatibleException.class);
        assertThatThrownBy(() -> other.acquire(6, LONG)).isInstanceOf(InvalidInputException.class);
    }

    @Test
    void permitsOfAnExpiredSessionComeBack(Link link) throws Exception {
        Hold hold = FairSemaphore.of(session(link), path, 1).withLabel("doomed").acquire(LONG);
        FairSemaphore semaphore = semaphore(1);
        assertThatThrownBy(() -> semaphore.acquire(Duration.ofSeconds(1)))
                .isInstanceOf(DeadlineExceededException.class)
                .hasMessageContaining("doomed");
        CompletableFuture<Hold> next = semaphore.acquireAsync();
        link.expireSession();
        get(next);
        assertThat(get(hold.whenEnded())).isEqualTo(EndReason.SESSION_ENDED);
    }

    @Test
    void theHeadOfTheLineLearnsOfItsExpiry(Link link) throws Exception {
        semaphore(1).acquire(LONG);
        SessionManager session = session(link);
        CompletableFuture<Hold> head = FairSemaphore.of(session, path, 1).acquireAsync();
        awaitWatching(link, session, path + "/permits");
        link.expireSession();
        assertLost(() -> get(head), EndReason.SESSION_ENDED);
    }

    @Test
    void permitsTakenForACallerThatHasGoneAreGivenBack(Link link) throws Exception {
        FairSemaphore other = semaphore(1);
        other.acquire(LONG).release(LONG);
        CompletableFuture<?> cut = link.loseReplyAndCut(
                request -> request.isWrite() && request.paths().stream().anyMatch(node -> node.endsWith("-permits")));
        CompletableFuture<Hold> attempt =
                FairSemaphore.of(session(link), path, 1).acquireAsync();
        get(cut);
        attempt.cancel(false);
        link.heal();
        assertThat(other.acquire(Duration.ofSeconds(15)).isValid()).isTrue();
    }
}
