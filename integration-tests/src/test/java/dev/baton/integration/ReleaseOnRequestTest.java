package dev.baton.integration;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.baton.election.Election;
import dev.baton.integration.released.ReleasedClient;
import dev.baton.locks.FairLock;
import dev.baton.locks.FairReadWriteLock;
import dev.baton.locks.FairSemaphore;
import dev.baton.locks.Hold;
import dev.baton.locks.KeyedLocks;
import dev.baton.locks.MultiHold;
import dev.baton.queues.Ticket;
import dev.baton.queues.TurnQueue;
import dev.baton.session.EndReason;
import dev.baton.session.Grant;
import dev.baton.session.GrantLostException;
import dev.baton.session.Participant;
import dev.baton.session.ReleaseOutcome;
import dev.baton.session.SessionManager;
import dev.baton.session.Writes;
import dev.baton.session.internal.line.LineListing;
import dev.baton.testkit.ChildJvm;
import dev.baton.testkit.Link;
import dev.baton.testkit.LocalZooKeeper;
import dev.baton.testkit.SeenRequest;
import dev.baton.testkit.ZooKeeperExtension;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import org.apache.curator.framework.recipes.locks.InterProcessMutex;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** An operator ends one holder's grant, by asking it or by force, and sees for how long it has held. */
@ExtendWith(ZooKeeperExtension.class)
@Execution(ExecutionMode.CONCURRENT)
class ReleaseOnRequestTest {
    private static final Duration WAIT = Duration.ofSeconds(60);

    private final String path = "/" + UUID.randomUUID();
    private Link holdersLink;
    private Link operatorsLink;
    private SessionManager holder;
    private SessionManager operator;
    private FairLock lock;

    @BeforeEach
    void connect(LocalZooKeeper zooKeeper) {
        holdersLink = zooKeeper.newLink();
        operatorsLink = zooKeeper.newLink();
        holder = SessionManager.builder(holdersLink.connectString())
                .sessionTimeout(WAIT)
                .clientName("holder")
                .build();
        operator = SessionManager.builder(operatorsLink.connectString())
                .sessionTimeout(WAIT)
                .build();
        lock = FairLock.of(operator, path);
    }

    @AfterEach
    void close() {
        holdersLink.heal();
        holder.close();
        operator.close();
    }

    @Test
    void theGrantEndsAndTheSuccessorWaitsUntilTheHoldIsClosed() throws Exception {
        Hold hold = FairLock.of(holder, path).acquire(WAIT);
        CompletableFuture<Hold> onSameSession = FairLock.of(holder, path).acquireAsync();
        await().atMost(WAIT).until(() -> lock.participants(WAIT).size() == 2);
        CompletableFuture<Hold> elsewhere = lock.acquireAsync();

        Participant stuck = lock.participants(Duration.ofSeconds(30)).get(0);
        ReleaseOutcome outcome = lock.askToRelease(stuck.token(), Duration.ofSeconds(30));

        assertThat(outcome).isEqualTo(ReleaseOutcome.GRANT_ENDED);
        assertThat(hold.isValid()).isFalse();
        assertThat(hold.whenEnded()).succeedsWithin(WAIT).isEqualTo(EndReason.NODE_DELETED);
        assertThatThrownBy(() -> hold.write(Writes.transaction().create(path + "-late", new byte[0]), WAIT))
                .isInstanceOf(GrantLostException.class)
                .hasMessageContaining("an operator asked");
        assertThat(lock.participants(WAIT).get(0))
                .extracting(Participant::label, Participant::token)
                .containsExactly("holder", hold.token());
        assertThat(onSameSession).isNotDone();

        hold.close();
        Hold successor = onSameSession.get(60, TimeUnit.SECONDS);
        assertThat(lock.askToRelease(hold.token(), WAIT)).isEqualTo(ReleaseOutcome.NOT_HELD);
        assertThat(lock.forceRelease(hold.token(), WAIT)).isFalse();
        assertThat(successor.isValid()).isTrue();
        successor.close();
        assertThat(elsewhere).succeedsWithin(WAIT);
    }

    @Test
    void aHolderThatClosesIsReportedAsReleasedEvenIfTheRequestsReplyIsLost() throws Exception {
        Hold hold = KeyedLocks.of(holder, path).forKey("order 17/ü").acquire(WAIT);
        CompletableFuture<?> closed = hold.whenEnded().thenRun(hold::close).toCompletableFuture();
        FairLock key = KeyedLocks.of(operator, path).forKey("order 17/ü");
        CompletableFuture<SeenRequest> lost = operatorsLink.loseReply(seen -> seen.contains(SeenRequest.Kind.SET_DATA));

        assertThat(key.askToRelease(hold.token(), WAIT)).isEqualTo(ReleaseOutcome.RELEASED);
        assertThat(lost).isDone();
        assertThat(closed).succeedsWithin(WAIT);
        assertThat(key.tryAcquire()).isPresent();
    }

    @Test
    void aWaitersTokenEndsNothingAndOneReaderGoesAlone() throws Exception {
        FairReadWriteLock shared = FairReadWriteLock.of(holder, path);
        Hold first = shared.readLock().acquire(WAIT);
        Hold second = shared.readLock().acquire(WAIT);
        CompletableFuture<Hold> writer =
                FairReadWriteLock.of(operator, path).writeLock().acquireAsync();
        await().atMost(WAIT).until(() -> lock.participants(WAIT).size() == 3);
        long waiter = lock.participants(WAIT).get(2).token();

        assertThat(lock.askToRelease(waiter, WAIT)).isEqualTo(ReleaseOutcome.NOT_HELD);
        assertThat(lock.forceRelease(waiter, WAIT)).isFalse();
        assertThat(lock.askToRelease(second.token(), WAIT)).isEqualTo(ReleaseOutcome.GRANT_ENDED);
        assertThat(first.isValid()).isTrue();
        assertThat(second.isValid()).isFalse();

        first.close();
        assertThat(lock.forceRelease(second.token(), WAIT)).isTrue();
        assertThat(writer).succeedsWithin(WAIT);
    }

    @Test
    void permitsStayTakenUntilTheirHoldIsClosed() throws Exception {
        Hold hold = FairSemaphore.of(holder, path, 2).acquire(2, WAIT);
        FairSemaphore semaphore = FairSemaphore.of(operator, path, 2);

        assertThat(semaphore.askToRelease(semaphore.participants(WAIT).get(0).token(), WAIT))
                .isEqualTo(ReleaseOutcome.GRANT_ENDED);
        assertThat(hold.isValid()).isFalse();
        assertThat(semaphore.tryAcquire()).isEmpty();
        hold.close();
        assertThat(semaphore.acquire(2, WAIT).isValid()).isTrue();
    }

    @Test
    void theNextTurnWaitsForTheTicket() throws Exception {
        Ticket ticket = TurnQueue.of(holder, path).join("first", WAIT);
        Grant turn = ticket.awaitTurn(WAIT);
        TurnQueue turns = TurnQueue.of(operator, path);
        Ticket next = turns.join("next", WAIT);

        assertThat(turns.askToRelease(turn.token(), WAIT)).isEqualTo(ReleaseOutcome.GRANT_ENDED);
        assertThat(turn.isValid()).isFalse();
        assertThat(next.position(WAIT)).isOne();
        ticket.close();
        assertThat(next.awaitTurn(WAIT).isValid()).isTrue();
    }

    @Test
    void everyLockOfAJointHoldStaysUntilItIsClosed() throws Exception {
        MultiHold both = KeyedLocks.of(holder, path).forKeys(List.of("a", "b")).acquire(WAIT);
        KeyedLocks keys = KeyedLocks.of(operator, path);

        assertThat(keys.forKey("a").askToRelease(both.token(), WAIT)).isEqualTo(ReleaseOutcome.GRANT_ENDED);
        assertThat(both.isValid()).isFalse();
        assertThat(keys.forKey("b").tryAcquire()).isEmpty();
        both.close();
        assertThat(keys.forKeys(List.of("a", "b")).acquire(WAIT).isValid()).isTrue();
    }

    @Test
    void aLockViewGivesWayAtItsLastUnlock() throws Exception {
        Lock view = FairLock.of(holder, path).asLock();
        view.lock();

        assertThat(lock.askToRelease(lock.participants(WAIT).get(0).token(), WAIT))
                .isEqualTo(ReleaseOutcome.GRANT_ENDED);
        assertThatThrownBy(view::unlock).isInstanceOf(GrantLostException.class);
        assertThat(lock.acquire(WAIT).isValid()).isTrue();
    }

    @Test
    void aHolderThatIsCutOffDoesNotAnswerButObeysOnceItIsBack() throws Exception {
        Hold hold = FairLock.of(holder, path).acquire(WAIT);
        holdersLink.cut();
        assertThat(lock.askToRelease(hold.token(), Duration.ofSeconds(5))).isEqualTo(ReleaseOutcome.NO_ANSWER);
        assertThat(hold.isValid()).isTrue();

        holdersLink.heal();
        assertThat(hold.whenEnded()).succeedsWithin(WAIT).isEqualTo(EndReason.NODE_DELETED);
    }

    @Test
    void aLabelOrARewriteIsNoRequest(LocalZooKeeper zooKeeper) throws Exception {
        String label = "job\n(asked to release)";
        Hold hold = FairLock.of(holder, path).withLabel(label).acquire(WAIT);
        assertThat(lock.participants(WAIT).get(0).label()).isEqualTo(label);
        String node =
                path + "/" + zooKeeper.client().getChildren().forPath(path).get(0);
        await().atMost(WAIT).until(() -> readsOf(node) == 1);
        zooKeeper.client().setData().forPath(node, new byte[] {1});
        await().atMost(WAIT).until(() -> readsOf(node) == 2);

        hold.write(Writes.transaction().check(path, -1), WAIT);
    }

    @Test
    void aHolderThatHasWaitedDoesNotTakeItsLabelForARequest() throws Exception {
        String label = "job\n(asked to release)";
        Hold first = lock.acquire(WAIT);
        CompletableFuture<Hold> second =
                FairLock.of(holder, path).withLabel(label).acquireAsync();
        await().atMost(WAIT).until(() -> lock.participants(WAIT).size() == 2);
        String node = ((LineListing.Entry) lock.participants(WAIT).get(1)).path();
        first.close();
        Hold hold = second.get(60, TimeUnit.SECONDS);
        await().atMost(WAIT).until(() -> readsOf(node) > 0);

        assertThat(FairLock.of(holder, path).participants(WAIT))
                .extracting(Participant::label)
                .containsExactly(label);
        assertThat(hold.isValid()).isTrue();
        assertThat(lock.askToRelease(hold.token(), WAIT)).isEqualTo(ReleaseOutcome.GRANT_ENDED);
        assertThat(lock.participants(WAIT).get(0).label()).isEqualTo(label);
    }

    private long readsOf(String node) {
        return holdersLink.requests().stream()
                .filter(seen ->
                        seen.kind() == SeenRequest.Kind.GET_DATA && seen.paths().contains(node))
                .count();
    }

    @Test
    void aHoldIsDatedFromItsGrantAndNotFromItsWait() throws Exception {
        Hold first = lock.acquire(WAIT);
        CompletableFuture<Hold> second = FairLock.of(holder, path).acquireAsync();
        await().atMost(WAIT).until(() -> lock.participants(WAIT).size() == 2);
        List<Participant> line = lock.participants(WAIT);
        assertThat(line.get(0).heldSince()).contains(line.get(0).joinedAt());
        assertThat(line.get(1).heldSince()).isEmpty();
        await().atMost(WAIT)
                .until(() -> Instant.now().isAfter(line.get(1).joinedAt().plusSeconds(1)));

        Instant released = Instant.now();
        first.close();
        second.get(60, TimeUnit.SECONDS);
        Participant dated = await().atMost(WAIT)
                .until(
                        () -> lock.participants(WAIT).get(0),
                        who -> who.token() == line.get(1).token()
                                && who.heldSince().isPresent());
        assertThat(dated.label()).isEqualTo("holder");
        assertThat(dated.heldSince().orElseThrow())
                .isBetween(released.minusMillis(50), Instant.now().minusSeconds(3));
    }

    @Test
    void curatorsNodeIsLeftAsItIsUnlessForced(LocalZooKeeper zooKeeper) throws Exception {
        new InterProcessMutex(zooKeeper.client(), path).acquire();
        long token = lock.participants(WAIT).get(0).token();

        assertThat(lock.askToRelease(token, WAIT)).isEqualTo(ReleaseOutcome.NO_ANSWER);
        assertThat(operatorsLink.requests()).noneMatch(SeenRequest::isWrite);
        assertThat(lock.forceRelease(token, WAIT)).isTrue();
        assertThat(lock.tryAcquire()).isPresent();
    }

    @Test
    void aReleasedClientDoesNotAnswerAndKeepsItsGrantsUnlessForced(LocalZooKeeper zooKeeper) throws Exception {
        try (ChildJvm released = ReleasedClient.start(OldHolder.class, zooKeeper.connectString(), path)) {
            long hold = Long.parseLong(released.readLine(WAIT));
            long term = Long.parseLong(released.readLine(WAIT));
            Duration brief = Duration.ofSeconds(3);
            assertThat(lock.askToRelease(hold, brief)).isEqualTo(ReleaseOutcome.NO_ANSWER);
            assertThat(Election.askToStepDown(operator, path + "-election", term, brief))
                    .isEqualTo(ReleaseOutcome.NO_ANSWER);
            released.writeLine("");
            assertThat(released.readLine(WAIT)).isEqualTo("true true");

            assertThat(lock.forceRelease(hold, WAIT)).isTrue();
            assertThat(Election.forceStepDown(operator, path + "-election", term, WAIT))
                    .isTrue();
            assertThat(released.readLine(WAIT)).isEqualTo("NODE_DELETED NODE_DELETED");
        }
    }

    static final class OldHolder {
        public static void main(String[] args) throws Exception {
            Duration patience = Duration.ofSeconds(60);
            try (SessionManager session = SessionManager.builder(args[0]).build()) {
                Hold hold = FairLock.of(session, args[1]).acquire(patience);
                Grant term =
                        Election.builder(session, args[1] + "-election").join().awaitLeadership(patience);
                System.out.println(hold.token() + "\n" + term.token());
                new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8)).readLine();
                System.out.println(hold.isValid() + " " + term.isValid());
                System.out.println(hold.whenEnded().toCompletableFuture().get() + " "
                        + term.whenEnded().toCompletableFuture().get());
            }
        }
    }
}
