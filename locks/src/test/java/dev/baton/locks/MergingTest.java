package dev.baton.locks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.session.AccessDeniedException;
import dev.baton.session.EndReason;
import dev.baton.session.Participant;
import dev.baton.session.SessionManager;
import dev.baton.testkit.Link;
import dev.baton.testkit.SeenRequest;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.apache.zookeeper.ZooDefs;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Holding back the replies makes requests ready together. */
class MergingTest extends LockTestBase {
    private static final int KEYS = 20;

    @BeforeEach
    void makeBase() throws Exception {
        create(path);
    }

    @Test
    void keysThatAreReadyTogetherShareATransactionEachWay(Link link) throws Exception {
        KeyedLocks locks = KeyedLocks.of(session(link), path);
        List<Hold> holds = getAll(acquireTogether(locks, link));
        assertThat(writes(link)).hasSize(3);
        for (int i = 0; i < KEYS; i++) {
            String node = nodes(path + "/" + i).get(0);
            assertThat(holds.get(i).token())
                    .isEqualTo(zooKeeper.client().checkExists().forPath(node).getCzxid());
        }

        releaseTogether(holds, link);
        assertThat(writes(link)).hasSize(3);
        assertThat(nodes()).isEmpty();
    }

    @Test
    void releasesOfOneLockShareATransactionAndItsJoinsDoNot(Link link) throws Exception {
        FairLock lock = lock(link);
        link.resetCounts();
        List<CompletableFuture<Hold>> line =
                IntStream.range(0, KEYS).mapToObj(i -> lock.acquireAsync()).toList();
        eventually(() -> lock.participants(LONG).size() == KEYS);
        assertThat(writes(link)).hasSize(KEYS);

        inTurn(
                link,
                i -> line.get(i)
                        .orTimeout(LONG.toSeconds(), TimeUnit.SECONDS)
                        .join()
                        .close());
        link.heal();
        get(line.get(KEYS - 1)).release(LONG);

        assertThat(writes(link)).hasSize(3);
        assertThat(nodes()).isEmpty();
    }

    @Test
    void aReleaseThatAnotherSessionAwaitsIsNotKeptWaiting(Link link) throws Exception {
        SessionManager session = session(link);
        KeyedLocks locks = KeyedLocks.of(session, path);
        FairLock remote = KeyedLocks.of(session(), path).forKey("hot");
        Hold first = remote.acquire(LONG);
        CompletableFuture<Hold> mine = queue(locks.forKey("hot"));
        roundTrip(session);
        roundTrip(session);
        CompletableFuture<Hold> last = queue(remote);
        first.close();
        get(mine);

        start(locks, link);
        get(mine).close();

        assertThat(get(last).isValid()).isTrue();
        assertThat(get(get(mine).whenEnded())).isEqualTo(EndReason.RELEASED);
        assertThat(nodes()).hasSize(3);
        link.heal();
    }

    @Test
    void aKeyInUseCostsItsNeighboursOneRetry(Link link) throws Exception {
        Hold holder = KeyedLocks.of(session(), path).forKey("7").acquire(LONG);
        List<CompletableFuture<Hold>> holds = acquireTogether(KeyedLocks.of(session(link), path), link);
        CompletableFuture<Hold> waiter = holds.remove(7);

        getAll(holds);
        assertThat(triesOf("6", link)).isEqualTo(2);
        assertThat(triesOf("8", link)).isEqualTo(2);
        assertStillWaiting(waiter);
        holder.close();
        get(waiter);
    }

    @Test
    void manyKeysInUseCostTheirNeighboursTwoRetries(Link link) throws Exception {
        for (int i = 2; i < KEYS - 1; i++) {
            create(path + "/" + i);
        }
        getAll(acquireTogether(KeyedLocks.of(session(link), path), link));
        assertThat(triesOf("" + (KEYS - 1), link)).isEqualTo(3);
    }

    @Test
    void aWaiterOnOneKeyDoesNotKeepTheOthersNodes(Link link) throws Exception {
        List<Hold> holds = getAll(acquireTogether(KeyedLocks.of(session(link), path), link));
        CompletableFuture<Hold> waiter = queue(KeyedLocks.of(session(), path).forKey("7"));

        releaseTogether(holds, link);

        assertThat(get(waiter).token()).isGreaterThan(holds.get(7).token());
        assertThat(nodes()).containsExactly(path + "/7");
    }

    @Test
    void aMissingRightFailsOnlyItsOwnKey(Link link) throws Exception {
        create(path + "-denied");
        zooKeeper.client().setACL().withACL(anyoneMay(ZooDefs.Perms.READ)).forPath(path + "-denied");
        SessionManager session = session(link);
        List<CompletableFuture<Hold>> holds = start(KeyedLocks.of(session, path), link);
        CompletableFuture<Hold> denied =
                KeyedLocks.of(session, path + "-denied").forKey("17").acquireAsync();
        link.heal();

        assertThat(getAll(holds)).allMatch(Hold::isValid);
        assertThatThrownBy(() -> get(denied)).hasCauseInstanceOf(AccessDeniedException.class);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aLostTransactionOfJoinsGivesEachKeyOneNodeAndLeavesNothing(boolean applied, Link link) throws Exception {
        KeyedLocks locks = KeyedLocks.of(session(link), path);
        CompletableFuture<?> lost = loseMerged(applied, link);
        List<Hold> holds = getAll(acquireTogether(locks, link));

        assertThat(lost).isDone();
        for (int i = 0; i < KEYS; i++) {
            assertThat(locks.forKey("" + i).participants(LONG))
                    .extracting(Participant::token)
                    .containsExactly(holds.get(i).token());
        }
        releaseTogether(holds, link);
        assertThat(nodes()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aLostTransactionOfReleasesLeavesNothing(boolean applied, Link link) throws Exception {
        List<Hold> holds = getAll(acquireTogether(KeyedLocks.of(session(link), path), link));
        CompletableFuture<?> lost = loseMerged(applied, link);
        releaseTogether(holds, link);
        assertThat(lost).isDone();
        assertThat(nodes()).isEmpty();
    }

    @Test
    void aRepeatedReleaseLeavesTheNextHoldersNodes(Link link) throws Exception {
        Hold hold = KeyedLocks.of(session(link), path).forKey("17").acquire(LONG);
        CompletableFuture<?> lost = link.loseReplyAndCut(request -> request.contains(SeenRequest.Kind.DELETE));
        hold.close();
        get(lost);
        Hold next = KeyedLocks.of(session(), path).forKey("17").acquire(LONG);
        link.heal();
        hold.release(LONG);

        assertThat(nodes(path + "/17")).hasSize(1);
        assertThat(next.isValid()).isTrue();
    }

    @Test
    void givingUpSentAndUnsentJoinsLeavesNothing(Link link) throws Exception {
        SessionManager session = session(link);
        List<CompletableFuture<Hold>> holds = start(KeyedLocks.of(session, path), link);
        eventually(() -> nodes().size() == 2);
        holds.forEach(hold -> hold.cancel(false));
        link.heal();

        eventually(() -> nodes().isEmpty());
        roundTrip(session);
        assertThat(triesOf("2", link)).isZero();
    }

    @Test
    void joinsThatHadNoPlaceYetWaitForTheNextSession(Link link) throws Exception {
        SessionManager session = session(link);
        link.cut();
        KeyedLocks locks = KeyedLocks.of(session, path);
        List<CompletableFuture<Hold>> holds = IntStream.range(0, KEYS)
                .mapToObj(i -> locks.forKey("" + i).acquireAsync())
                .toList();
        link.expireSession();
        link.heal();
        assertThat(getAll(holds)).allMatch(Hold::isValid);
    }

    private static CompletableFuture<?> loseMerged(boolean applied, Link link) {
        return applied ? link.loseReply(MergingTest::isMerged) : link.loseRequest(MergingTest::isMerged);
    }

    private static boolean isMerged(SeenRequest request) {
        return request.isWrite() && request.paths().size() > 2;
    }

    private long triesOf(String key, Link link) {
        return writes(link).stream()
                .filter(request -> request.paths().contains(path + "/" + key))
                .count();
    }

    /** The first two writes go out alone. With their replies held back, the others gather. */
    private static void inTurn(Link link, IntConsumer write) {
        link.resetCounts();
        link.holdReplies();
        for (int i = 0; i < KEYS; i++) {
            write.accept(i);
            int sent = Math.min(i + 1, 2);
            eventually(() -> writes(link).size() >= sent);
        }
    }

    private static List<CompletableFuture<Hold>> start(KeyedLocks locks, Link link) {
        List<CompletableFuture<Hold>> holds = new ArrayList<>();
        inTurn(link, i -> holds.add(locks.forKey("" + i).acquireAsync()));
        return holds;
    }

    private static List<CompletableFuture<Hold>> acquireTogether(KeyedLocks locks, Link link) {
        List<CompletableFuture<Hold>> holds = start(locks, link);
        link.heal();
        return holds;
    }

    private static void releaseTogether(List<Hold> holds, Link link) throws Exception {
        inTurn(link, i -> holds.get(i).close());
        link.heal();
        for (Hold hold : holds) {
            hold.release(LONG);
        }
    }

    private static List<Hold> getAll(List<CompletableFuture<Hold>> futures) throws Exception {
        List<Hold> holds = new ArrayList<>();
        for (CompletableFuture<Hold> future : futures) {
            holds.add(get(future));
        }
        return holds;
    }
}
