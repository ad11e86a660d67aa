package dev.baton.locks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.baton.session.AccessDeniedException;
import dev.baton.session.DeadlineExceededException;
import dev.baton.session.OutcomeUnknownException;
import dev.baton.session.SessionManager;
import dev.baton.session.SessionState;
import dev.baton.testkit.Link;
import dev.baton.testkit.SeenRequest;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.zookeeper.ZooDefs;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LostMessageTest extends LockTestBase {
    @BeforeEach
    void makeParent() throws Exception {
        zooKeeper.client().create().creatingParentsIfNeeded().forPath(path);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aLostCreateStillGivesOneNodeAndItsToken(boolean applied, Link link) throws Exception {
        FairLock lock = lock(link);
        CompletableFuture<?> lost =
                applied ? link.loseReply(LockTestBase::isJoin) : link.loseRequest(LockTestBase::isJoin);
        Hold hold = lock.acquire(LONG);
        assertThat(lost).isDone();
        assertThat(nodes()).hasSize(1);
        assertThat(hold.token())
                .isEqualTo(
                        zooKeeper.client().checkExists().forPath(nodes().get(0)).getCzxid());
    }

    /** The requests of a join behind a holder: create, listing, own watch, and two watches on the holder. */
    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4, 5})
    void givingUpAtAnyRequestLeavesNoNode(int request, Link link) throws Exception {
        Hold holder = lock().acquire(LONG);
        FairLock lock = lock(link);
        AtomicInteger seen = new AtomicInteger();
        CompletableFuture<?> cut =
                link.loseReplyAndCut(each -> !each.isHeartbeat() && seen.incrementAndGet() == request);
        CompletableFuture<Throwable> outcome = new CompletableFuture<>();
        Thread caller = new Thread(() -> outcome.complete(catchThrowable(() -> lock.acquire(LONG))));
        caller.start();
        get(cut);
        assertThat(nodes()).hasSize(2);
        caller.interrupt();
        caller.interrupt();
        assertThat(get(outcome)).isInstanceOf(InterruptedException.class);
        long session = link.sessionId();
        link.heal();
        eventually(() -> nodes().size() == 1);
        holder.close();
        assertThat(lock.acquire(LONG).isValid()).isTrue();
        assertThat(link.sessionId()).isEqualTo(session);
    }

    /** The server never reaps a container that has had no child. A semaphore's would keep its limit for good. */
    @Test
    void givingUpJustAfterMakingAParentLeavesItToBeReaped(Link link) throws Exception {
        SessionManager session = session(link);
        String fresh = path + "/fresh";
        String parent = PermitNames.directory(fresh);
        CompletableFuture<?> cut = link.loseReplyAndCut(request ->
                request.kind() == SeenRequest.Kind.CREATE && request.paths().contains(parent));
        CompletableFuture<Hold> hold = FairSemaphore.of(session, fresh, 1).acquireAsync();
        get(cut);
        assertThat(zooKeeper.client().checkExists().forPath(parent)).isNotNull();
        hold.cancel(false);
        link.heal();
        roundTrip(session);
        eventually(() -> {
            zooKeeper.reapContainers();
            return nodes().isEmpty();
        });
    }

    @Test
    void permitsWhoseReplyWasLostAreTakenOnce(Link link) throws Exception {
        zooKeeper.client().setData().forPath(path, new byte[0]);
        zooKeeper.client().create().forPath(PermitNames.directory(path));
        FairSemaphore semaphore = FairSemaphore.of(session(link), path, 1);
        CompletableFuture<?> lost =
                link.loseReply(request -> request.paths().stream().anyMatch(each -> each.endsWith("-permits")));
        Hold hold = semaphore.acquire(LONG);
        assertThat(lost).isDone();
        assertThat(semaphore.participants(LONG)).hasSize(1);
        hold.release(LONG);
        assertThat(semaphore.participants(LONG)).isEmpty();
    }

    @Test
    void aReleaseWhileCutOffTakesEffectLocallyAndThenOnTheServer(Link link) throws Exception {
        FairLock lock = lock(link);
        Hold hold = lock.acquire(LONG);
        long session = link.sessionId();
        CompletableFuture<Hold> next = queue(lock());
        link.cut();
        assertThatThrownBy(() -> hold.release(SHORT)).isInstanceOf(OutcomeUnknownException.class);
        assertThat(hold.isValid()).isFalse();
        link.heal();
        get(next).close();
        assertThat(lock.acquire(LONG).isValid()).isTrue();
        assertThat(link.sessionId()).isEqualTo(session);
    }

    @Test
    void aLostReleaseReplyIsSettled(Link link) throws Exception {
        Hold hold = lock(link).acquire(LONG);
        CompletableFuture<?> lost = link.loseReply(request -> request.contains(SeenRequest.Kind.DELETE));
        hold.release(LONG);
        assertThat(lost).isDone();
        assertThat(nodes()).isEmpty();
    }

    @Test
    void tryAcquireThrowsWhenItCannotTell(Link link) throws Exception {
        FairLock lock = lock(link);
        link.blackhole();
        assertThatThrownBy(lock::tryAcquire)
                .isInstanceOf(DeadlineExceededException.class)
                .hasMessageContaining("Could not tell");
        link.heal();
        lock.acquire(LONG);
        assertThat(nodes()).hasSize(1);
    }

    @Test
    void anAttemptThatHadNoPlaceYetWaitsForTheNextSession(Link link) throws Exception {
        SessionManager session = session(link);
        link.cut();
        eventually(() -> session.state() == SessionState.SUSPENDED);
        CompletableFuture<Hold> hold = FairLock.of(session, path).acquireAsync();
        link.expireSession();
        link.heal();
        assertThat(get(hold).isValid()).isTrue();
    }

    @Test
    void aRefusedDeleteIsReportedAndRetried() throws Exception {
        Hold hold = lock().acquire(LONG);
        zooKeeper
                .client()
                .setACL()
                .withACL(anyoneMay(ZooDefs.Perms.ALL & ~ZooDefs.Perms.DELETE))
                .forPath(path);
        assertThatThrownBy(() -> hold.release(LONG))
                .isInstanceOf(AccessDeniedException.class)
                .hasMessageContaining(path);
        zooKeeper.client().setACL().withACL(anyoneMay(ZooDefs.Perms.ALL)).forPath(path);
        eventually(() -> nodes().isEmpty());
    }

    @Test
    void aMissingRightFailsOnceWithoutALoop(Link link) throws Exception {
        zooKeeper.client().setACL().withACL(anyoneMay(ZooDefs.Perms.READ)).forPath(path);
        SessionManager session = session(link);
        for (String denied : List.of(path, path + "/below/it")) {
            assertThatThrownBy(() -> FairLock.of(session, denied).acquire(LONG))
                    .isInstanceOf(AccessDeniedException.class)
                    .hasMessageContaining(path);
        }
        roundTrip(session);
        // One for the first lock. For the second: its node, the parent with the node behind it, and two ancestors.
        assertThat(link.requests())
                .filteredOn(request -> request.kind() == SeenRequest.Kind.CREATE)
                .hasSize(6);
    }
}
