package dev.baton.locks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.session.ClosedException;
import dev.baton.session.DeadlineExceededException;
import dev.baton.session.EndReason;
import dev.baton.session.GrantLostException;
import dev.baton.session.OutcomeUnknownException;
import dev.baton.session.SessionManager;
import dev.baton.session.SessionState;
import dev.baton.session.Writes;
import dev.baton.testkit.ChildJvm;
import dev.baton.testkit.Link;
import dev.baton.testkit.internal.GhostSession;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;

class OwnershipTest extends LockTestBase {
    @Test
    void aHolderIsToldThatItsSessionExpired(Link link) throws Exception {
        Hold hold = lock(link).acquire(LONG);
        CompletableFuture<Hold> next = queue(lock());
        link.expireSession();
        Hold successor = get(next);
        assertThat(get(hold.whenEnded())).isEqualTo(EndReason.SESSION_ENDED);
        assertThat(hold.isValid()).isFalse();
        assertThat(successor.token()).isGreaterThan(hold.token());
        hold.close();
        assertLost(() -> hold.release(LONG), EndReason.SESSION_ENDED);
        assertThat(successor.isValid()).isTrue();
    }

    @Test
    void aHolderIsToldThatItsNodeWasDeletedEvenAfterAWriteToIt(Link link) throws Exception {
        SessionManager session = session(link);
        Hold hold = FairLock.of(session, path).acquire(LONG);
        awaitWatching(link, session, nodes().get(0));
        zooKeeper.client().setData().forPath(nodes().get(0), bytes("edited"));
        delete(nodes().get(0));
        assertThat(get(hold.whenEnded())).isEqualTo(EndReason.NODE_DELETED);
    }

    @Test
    void aBlackholedHolderIsInvalidBeforeItsSuccessorHolds(Link link) throws Exception {
        Hold hold = FairLock.of(session(link, 3), path).acquire(LONG);
        CompletableFuture<Boolean> validAtHandOver = queue(lock()).thenApply(next -> hold.isValid());
        link.blackhole();
        assertThat(get(validAtHandOver)).isFalse();
        assertThat(get(hold.whenEnded())).isEqualTo(EndReason.LEASE_LAPSED);
        link.heal();
    }

    @Test
    void aStoppedProcessIsInvalidAtItsFirstCheckAndCannotWrite() throws Exception {
        zooKeeper.client().create().creatingParentsIfNeeded().forPath(path + "-data", bytes("start"));
        try (ChildJvm child = ChildJvm.start(Holder.class, zooKeeper.connectString(), path)) {
            child.awaitLine("holding", Duration.ofSeconds(60));
            child.pause();
            Hold successor = lock().acquire(LONG);
            successor.write(Writes.transaction().setData(path + "-data", bytes("successor")), LONG);
            child.writeLine("check");
            child.resume();
            assertThat(child.awaitLine("valid", LONG)).isEqualTo("valid false");
            assertThat(child.awaitLine("write", LONG)).isEqualTo("write refused");
            assertThat(zooKeeper.client().getData().forPath(path + "-data")).isEqualTo(bytes("successor"));
        }
    }

    static final class Holder {
        public static void main(String[] args) throws Exception {
            SessionManager session = SessionManager.builder(args[0])
                    .sessionTimeout(Duration.ofSeconds(4))
                    .build();
            Hold hold = FairLock.of(session, args[1]).acquire(LONG);
            System.out.println("holding");
            System.in.read();
            System.out.println("valid " + hold.isValid());
            try {
                hold.write(Writes.transaction().setData(args[1] + "-data", bytes("stale")), LONG);
                System.out.println("write applied");
            } catch (GrantLostException e) {
                System.out.println("write refused");
            }
        }
    }

    @Test
    void theServerRefusesAWriteFromAHolderThatHasNotHeardOfItsLoss(Link link) throws Exception {
        Hold hold = lock(link).acquire(LONG);
        link.holdReplies();
        delete(nodes().get(0));
        Future<?> write = threads.submit(() -> {
            hold.write(Writes.transaction().create(path + "-data", bytes("stale")), LONG);
            return null;
        });
        eventually(() ->
                link.requests().stream().anyMatch(request -> request.paths().contains(path + "-data")));
        link.heal();
        assertLost(write::get, EndReason.NODE_DELETED);
        assertThat(zooKeeper.client().checkExists().forPath(path + "-data")).isNull();
    }

    @Test
    void aGuardedWriteIsNeverCarriedOntoANewSession(Link link) throws Exception {
        SessionManager session = session(link);
        Hold hold = FairLock.of(session, path).acquire(LONG);
        link.cut();
        eventually(() -> session.state() == SessionState.SUSPENDED);
        Future<?> write = threads.submit(() -> {
            hold.write(Writes.transaction().create(path + "-data", bytes("stale")), LONG);
            return null;
        });
        link.expireSession();
        lock().acquire(LONG);
        link.heal();
        assertLost(write::get, EndReason.SESSION_ENDED);
        roundTrip(session);
        assertThat(zooKeeper.client().checkExists().forPath(path + "-data")).isNull();
    }

    @Test
    void aWriteThatTimesOutSaysWhetherItMayApply(Link link) throws Exception {
        SessionManager session = session(link);
        Hold hold = FairLock.of(session, path).acquire(LONG);
        link.holdReplies();
        assertThatThrownBy(() -> hold.write(Writes.transaction().create(path + "-sent", bytes("")), SHORT))
                .isInstanceOf(OutcomeUnknownException.class);
        link.cut();
        eventually(() -> session.state() == SessionState.SUSPENDED);
        assertThatThrownBy(() -> hold.write(Writes.transaction().create(path + "-unsent", bytes("")), SHORT))
                .isInstanceOf(DeadlineExceededException.class);
        link.heal();
        roundTrip(session);
        assertThat(zooKeeper.client().checkExists().forPath(path + "-sent")).isNotNull();
        assertThat(zooKeeper.client().checkExists().forPath(path + "-unsent")).isNull();
    }

    @Test
    void aGhostSessionsNodeGrantsNothing(Link link) throws Exception {
        Hold holder = lock().acquire(LONG);
        SessionManager ghosted = session(link);
        CompletableFuture<Hold> attempt = queue(FairLock.of(ghosted, path));
        roundTrip(ghosted);
        roundTrip(ghosted);
        CompletableFuture<Hold> behind = queue(lock());
        long oldSession = link.sessionId();
        GhostSession.leaveBehind(ghosted.curator());
        assertLost(() -> get(attempt), EndReason.SESSION_ENDED);
        holder.release(LONG);
        CompletableFuture<Hold> retry = queue(FairLock.of(ghosted, path));
        assertStillWaiting(retry);
        zooKeeper.expire(oldSession);
        Hold hold = get(behind);
        assertStillWaiting(retry);
        hold.close();
        get(retry);
    }

    @Test
    void aWaiterWhoseNodeIsDeletedFailsAtOnce() throws Exception {
        lock().acquire(LONG);
        CompletableFuture<Hold> waiter = queue(lock());
        delete(nodes().get(1));
        assertLost(() -> get(waiter), EndReason.NODE_DELETED);
    }

    @Test
    void aLapsedGrantIsDeletedEvenThoughTheSessionLives(Link link) throws Exception {
        SessionManager session = session(link, 6);
        Hold hold = FairLock.of(session, path).acquire(LONG);
        long id = link.sessionId();
        // Requests keep the session alive, while the client hears nothing.
        link.holdReplies();
        assertThat(get(hold.whenEnded())).isEqualTo(EndReason.LEASE_LAPSED);
        link.heal();
        assertThat(FairLock.of(session, path).acquire(LONG).token()).isGreaterThan(hold.token());
        assertThat(link.sessionId()).isEqualTo(id);
        assertThat(hold.isValid()).isFalse();
    }

    @Test
    void closingTheManagerOrItsCuratorEndsGrantsAndWaits() throws Exception {
        for (boolean throughCurator : List.of(false, true)) {
            SessionManager session = session();
            FairLock lock = FairLock.of(session, path);
            Hold hold = lock.acquire(LONG);
            CompletableFuture<Hold> local = queue(lock);
            CompletableFuture<Boolean> validAtHandOver = queue(lock()).thenApply(next -> {
                try (next) {
                    return hold.isValid();
                }
            });
            (throughCurator ? (AutoCloseable) session.curator() : session).close();
            assertThat(get(validAtHandOver)).isFalse();
            assertThat(get(hold.whenEnded())).isEqualTo(EndReason.SESSION_ENDED);
            assertThatThrownBy(() -> get(local)).hasCauseInstanceOf(ClosedException.class);
            assertThatThrownBy(() -> lock.acquire(LONG)).isInstanceOf(ClosedException.class);
            assertThat(session.state()).isEqualTo(SessionState.CLOSED);
        }
    }

    @Test
    void aBlockedCallbackStallsNothingElse(Link link) throws Exception {
        SessionManager session =
                connect(SessionManager.builder(link.connectString()).callbackExecutor(Runnable::run));
        CompletableFuture<Void> never = new CompletableFuture<>();
        List<String> callbackThreads = new CopyOnWriteArrayList<>();
        Runnable block = () -> {
            callbackThreads.add(Thread.currentThread().getName());
            never.join();
        };
        session.addListener(event -> block.run());
        Hold blocking = FairLock.of(session, path + "-other").acquire(LONG);
        blocking.whenEnded().thenRun(block);
        blocking.close();

        Hold theirs = lock().acquire(LONG);
        CompletableFuture<Hold> mine = queue(FairLock.of(session, path));
        theirs.close();
        Hold hold = get(mine);
        link.expireSession();
        assertThat(get(hold.whenEnded())).isEqualTo(EndReason.SESSION_ENDED);
        assertThat(FairLock.of(session, path).acquire(LONG).isValid()).isTrue();
        assertThat(callbackThreads).hasSize(2).allMatch(name -> name.startsWith("baton-callback"));
        never.complete(null);
    }
}
