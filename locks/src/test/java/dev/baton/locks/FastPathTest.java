package dev.baton.locks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.session.OutcomeUnknownException;
import dev.baton.session.SessionManager;
import dev.baton.session.Writes;
import dev.baton.testkit.Link;
import dev.baton.testkit.SeenRequest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Each short cut is shown taken, and refused where it would be unsafe. */
class FastPathTest extends LockTestBase {
    @Test
    void aJoinSendsItsListingWithoutWaitingForTheCreate(Link link) throws Exception {
        zooKeeper.client().create().creatingParentsIfNeeded().forPath(path);
        FairLock lock = lock(link);
        link.holdReplies();
        CompletableFuture<Hold> hold = lock.acquireAsync();
        eventually(() -> listings(link) == 1);
        link.heal();
        get(hold);
        assertThat(listings(link)).isOne();
    }

    @Test
    void aListingSentWithACreateThatFailedIsNotTrusted(Link link) throws Exception {
        // So that only the lock's own node is missing, whichever test runs first.
        zooKeeper.client().create().creatingParentsIfNeeded().forPath(path + "-neighbour");
        assertThat(lock(link).acquire(LONG).isValid()).isTrue();
        assertThat(listings(link)).isEqualTo(2);
    }

    @Test
    void aBriefHoldNeedsNoWatchAndALongerOneGetsIt(Link link) throws Exception {
        SessionManager session = session(link);
        FairLock lock = FairLock.of(session, path);
        eventually(() -> {
            link.resetCounts();
            lock.acquire(LONG).release(LONG);
            return link.requests().stream()
                            .filter(request -> !request.isHeartbeat())
                            .count()
                    == 3;
        });
        lock.acquire(LONG);
        awaitWatching(link, session, nodes().get(0));
    }

    @Test
    void theBatonGrantsWithoutAListing(Link link) throws Exception {
        Hold holder = lock().acquire(LONG);
        CompletableFuture<Hold> next = watchingWaiter(link, session(link));
        holder.close();
        get(next);
        assertThat(listings(link)).isZero();
    }

    @Test
    void aWriteAndThenADeleteIsNoBaton(Link link) throws Exception {
        lock().acquire(LONG);
        queue(lock());
        CompletableFuture<Hold> last = watchingWaiter(link, session(link));
        String middle = nodes().get(1);
        zooKeeper.client().setData().forPath(middle, bytes("edited"));
        delete(middle);
        eventually(() -> listings(link) == 1);
        assertStillWaiting(last);
    }

    @Test
    void eventsReplayedAfterAReconnectAreNoBaton(Link link) throws Exception {
        Hold holder = lock().acquire(LONG);
        CompletableFuture<Hold> next = watchingWaiter(link, session(link));
        link.cut();
        holder.release(LONG);
        link.heal();
        get(next);
        assertThat(listings(link)).isOne();
    }

    @Test
    void aReaderPassesNoBaton(Link link) throws Exception {
        FairLock read = FairReadWriteLock.of(session(), path).readLock();
        read.acquire(LONG);
        Hold second = read.acquire(LONG);
        CompletableFuture<Hold> writer = watchingWaiter(link, session(link));
        second.close();
        eventually(() -> listings(link) == 1);
        assertStillWaiting(writer);
    }

    @Test
    void aSuccessorOnTheSameSessionTakesOverWithoutTheServer(Link link) throws Exception {
        SessionManager session = session(link);
        FairLock lock = FairLock.of(session, path);
        Hold holder = lock.acquire(LONG);
        link.resetCounts();
        CompletableFuture<Hold> next = queue(lock);
        roundTrip(session);
        link.blackhole();
        holder.close();
        assertThat(get(next).token()).isGreaterThan(holder.token());
        assertThat(nodes()).hasSize(2);
        assertThat(listings(link)).isZero();
        link.heal();
    }

    @Test
    void anotherSessionsWaiterIsNotOvertaken() throws Exception {
        FairLock lock = lock();
        Hold holder = lock.acquire(LONG);
        CompletableFuture<Hold> remote = queue(lock());
        CompletableFuture<Hold> local = queue(lock);
        holder.close();
        Hold second = get(remote);
        assertStillWaiting(local);
        second.close();
        get(local);
    }

    @Test
    void anUnansweredWriteHoldsBackTheSuccessorOnTheSameSession(Link link) throws Exception {
        SessionManager session = session(link);
        FairLock lock = FairLock.of(session, path);
        Hold holder = lock.acquire(LONG);
        CompletableFuture<Hold> next = queue(lock);
        roundTrip(session);
        link.blackhole();
        assertThatThrownBy(() -> holder.write(Writes.transaction().create(path + "-data", bytes("late")), SHORT))
                .isInstanceOf(OutcomeUnknownException.class);
        holder.close();
        assertStillWaiting(next);
        link.heal();
        get(next);
        assertThat(zooKeeper.client().getData().forPath(path + "-data")).isEqualTo(bytes("late"));
    }

    @Test
    void aWaiterOnTheSameSessionHandsNothingOver() throws Exception {
        lock().acquire(LONG);
        FairLock lock = lock();
        CompletableFuture<Hold> middle = queue(lock);
        CompletableFuture<Hold> last = queue(lock);
        middle.cancel(false);
        eventually(() -> nodes().size() == 2);
        assertStillWaiting(last);
    }

    @Test
    void aReleaseWakesOneOfManyWaitersAtAFixedCost(Link link, Link other) throws Exception {
        List<SessionManager> sessions = List.of(session(link), session(other));
        Hold holder = FairLock.of(sessions.get(0), path).acquire(LONG);
        List<CompletableFuture<Hold>> waiters = new ArrayList<>();
        waiters.add(queue(FairLock.of(sessions.get(1), path)));
        for (int i = 0; i < 1_000; i++) {
            waiters.add(FairLock.of(sessions.get(i % 2), path).acquireAsync());
        }
        eventually(() -> nodes().size() == 1_002);
        eventually(() -> Stream.of(link, other)
                .flatMap(each -> each.requests().stream())
                .filter(request -> request.kind() == SeenRequest.Kind.GET_CHILDREN)
                .flatMap(request -> request.paths().stream())
                .collect(Collectors.toSet())
                .containsAll(nodes()));
        // By now the holder may or may not be listening for an operator, so wait until it is.
        String held = nodes().get(0);
        eventually(() -> link.requests().stream()
                .anyMatch(request -> request.kind() == SeenRequest.Kind.GET_DATA
                        && request.paths().contains(held)));
        for (int step = 0; step < 3; step++) {
            for (SessionManager session : sessions) {
                roundTrip(session);
            }
        }
        List<Link> links = List.of(link, other);
        links.forEach(each -> each.delay(Duration.ofMillis(5)));
        links.forEach(Link::resetCounts);

        holder.release(LONG);
        get(waiters.get(0));

        assertThat(waiters).filteredOn(Future::isDone).hasSize(1);
        assertThat(links.stream().flatMap(each -> each.requests().stream()).filter(request -> !request.isHeartbeat()))
                .hasSize(1);
        // The baton's write and its delete, each seen by the holder and by its successor.
        assertThat(link.watchEventCount()).isEqualTo(2);
        assertThat(other.watchEventCount()).isEqualTo(2);
    }

    private CompletableFuture<Hold> watchingWaiter(Link link, SessionManager session) throws Exception {
        String blocker = nodes().get(nodes().size() - 1);
        CompletableFuture<Hold> waiter = queue(FairLock.of(session, path));
        awaitWatching(link, session, blocker);
        link.resetCounts();
        return waiter;
    }
}
