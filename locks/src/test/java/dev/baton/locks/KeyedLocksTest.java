package dev.baton.locks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.session.AccessDeniedException;
import dev.baton.session.DeadlineExceededException;
import dev.baton.session.EndReason;
import dev.baton.session.InvalidInputException;
import dev.baton.session.LimitExceededException;
import dev.baton.session.Participant;
import dev.baton.session.SessionManager;
import dev.baton.session.Writes;
import dev.baton.testkit.Link;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.Lock;
import java.util.stream.IntStream;
import org.apache.curator.framework.recipes.locks.InterProcessMutex;
import org.apache.zookeeper.ZooDefs;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class KeyedLocksTest extends LockTestBase {
    private static final String LONGEST = "ü".repeat(8 << 10);

    private KeyedLocks keyed() throws InterruptedException {
        return KeyedLocks.of(session(), path);
    }

    @Test
    void aNewKeyCostsOneTransactionEachWayAndLeavesNothing(Link link) throws Exception {
        create(path);
        FairLock lock = KeyedLocks.of(session(link), path).forKey("17");
        link.resetCounts();

        Hold hold = lock.acquire(LONG);
        String node = nodes(path + "/17").get(0);
        assertThat(hold.token())
                .isEqualTo(zooKeeper.client().checkExists().forPath(node).getCzxid());
        hold.release(LONG);

        assertThat(writes(link)).extracting(request -> request.paths().size()).containsExactly(2, 2);
        assertThat(requests(link))
                .as("no read but the holder's watch on its own node")
                .allMatch(request -> request.isWrite() || request.paths().equals(List.of(node)));
        assertThat(nodes()).isEmpty();
    }

    @Test
    void aMissingBaseIsMadeAndLeftToTheServer() throws Exception {
        KeyedLocks.of(session(), path + "/a/b").forKey("17").acquire(LONG).release(LONG);
        assertThat(nodes(path + "/a/b")).isEmpty();
        eventually(() -> {
            zooKeeper.reapContainers();
            return !exists(path);
        });
    }

    @Test
    void anyTextIsItsOwnKeyAndIsListedAsGiven() throws Exception {
        List<String> keys = List.of(
                "a",
                "A",
                " a",
                "a ",
                " ",
                "a/b",
                "/",
                ".",
                "..",
                "%2F",
                "%23",
                "%",
                "\0",
                "a\r\n",
                "😀",
                "ü",
                "u\u0308",
                "\uFFFF",
                "x".repeat(1024),
                "x".repeat(1025),
                "/".repeat(400),
                LONGEST,
                "ü".repeat(8191) + "ö");
        KeyedLocks mine = keyed();
        KeyedLocks theirs = keyed();
        List<Hold> holds = new ArrayList<>();
        for (String key : keys) {
            holds.add(mine.forKey(key).tryAcquire().orElseThrow());
        }
        assertThat(theirs.keys(LONG)).isSorted().containsExactlyInAnyOrderElementsOf(keys);
        for (String key : keys) {
            assertThat(theirs.forKey(key).tryAcquire()).isEmpty();
        }
        for (Hold hold : holds) {
            hold.release(LONG);
        }
        assertThat(theirs.keys(LONG)).isEmpty();
    }

    @Test
    void badKeysAreRefusedByName() throws Exception {
        KeyedLocks locks = keyed();
        assertThatThrownBy(() -> locks.forKey(null))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContaining("key is null");
        assertThatThrownBy(() -> locks.forKeys(List.of("a", "")))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContaining("key is empty");
        assertThatThrownBy(() -> locks.readWriteForKey("a\uD83D"))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContaining("surrogate");
        assertThatThrownBy(() -> locks.forKey(LONGEST + "x"))
                .isInstanceOf(LimitExceededException.class)
                .hasMessageContaining("16384 bytes");
        assertThatThrownBy(() -> locks.forKeys(List.of()))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContaining("at least one");
    }

    @Test
    void aLongKeyIsListedWhicheverWayItsNodeWasMade(Link link) throws Exception {
        create(path);
        KeyedLocks locks = KeyedLocks.of(session(link), path);
        // The node is there for the first try and gone for the second, so it is made apart from the contender's.
        create(locks.forKey(LONGEST).path());
        link.holdReplies();
        CompletableFuture<Hold> hold = locks.forKey(LONGEST).acquireAsync();
        eventually(() -> writes(link).stream().anyMatch(write -> write.paths().size() == 2));
        zooKeeper.client().setData().forPath(path, bytes("a write that follows the first try"));
        delete(locks.forKey(LONGEST).path());
        link.heal();
        get(hold);
        assertThat(locks.keys(LONG)).containsExactly(LONGEST);
    }

    @Test
    void theListingLeavesOutIdleKeysAndNodesThatNoKeyLeadsTo() throws Exception {
        create(path + "/idle");
        create(path + "/%41/child");
        create(path + "/%23abc/child");
        KeyedLocks locks = keyed();
        locks.forKey("held").acquire(LONG);
        assertThat(locks.keys(LONG)).containsExactly("held");
    }

    @Test
    void aKeyInUseIsGrantedInOrderAndItsNodeStays() throws Exception {
        Hold first = keyed().withLabel("first").forKey("17").acquire(LONG);
        FairLock lock = keyed().withLabel("later").forKey("17");
        CompletableFuture<Hold> second = queue(lock);
        CompletableFuture<Hold> third = queue(keyed().forKey("17"));
        assertThat(lock.participants(LONG)).extracting(Participant::label).startsWith("first", "later");
        assertThatThrownBy(() -> lock.acquire(SHORT.multipliedBy(5)))
                .isInstanceOf(DeadlineExceededException.class)
                .hasMessageContaining(path + "/17");

        first.close();
        assertThat(get(second).token()).isGreaterThan(first.token());
        assertStillWaiting(third);
        get(second).close();
        get(third).release(LONG);

        assertThat(nodes()).containsExactly(path + "/17");
    }

    @Test
    void aKeyWhoseNodeStaysCostsOneFailedTransactionInAll(Link link) throws Exception {
        create(path + "/17");
        FairLock lock = KeyedLocks.of(session(link), path).forKey("17");
        link.resetCounts();
        for (int i = 0; i < 5; i++) {
            lock.acquire(LONG).release(LONG);
        }
        assertThat(writes(link)).hasSize(11);
        assertThat(meters.get("baton.lock.key.fallbacks").counter().count()).isEqualTo(5);

        delete(path + "/17");
        lock.acquire(LONG).release(LONG);
        link.resetCounts();
        lock.acquire(LONG).release(LONG);
        assertThat(writes(link)).hasSize(2);
        assertThat(nodes()).isEmpty();
    }

    @Test
    void threadsOfOneSessionTakeTurnsOnAKeyAndLeaveNothing() throws Exception {
        create(path);
        FairLock lock = keyed().forKey("17");
        List<CompletableFuture<Hold>> holds =
                IntStream.range(0, 20).mapToObj(i -> lock.acquireAsync()).toList();
        long token = 0;
        for (CompletableFuture<Hold> next : holds) {
            try (Hold hold = get(next)) {
                assertThat(hold.token()).isGreaterThan(token);
                assertThat(holds)
                        .filteredOn(each -> each.isDone() && each.join().isValid())
                        .hasSize(1);
                token = hold.token();
            }
        }
        eventually(() -> nodes().isEmpty());
    }

    @Test
    void tokensRiseWhileSessionsRaceToMakeAndRemoveOneKey() throws Exception {
        List<Long> tokens = new ArrayList<>();
        AtomicInteger inside = new AtomicInteger();
        List<Callable<Boolean>> users = new ArrayList<>();
        for (int session = 0; session < 3; session++) {
            KeyedLocks locks = keyed();
            users.add(() -> {
                for (int i = 0; i < 60; i++) {
                    try (Hold hold = locks.forKey("17").acquire(LONG)) {
                        assertThat(inside.incrementAndGet()).isOne();
                        tokens.add(hold.token());
                        inside.decrementAndGet();
                    }
                    zooKeeper.reapContainers();
                }
                return true;
            });
        }
        for (Future<Boolean> user : threads.invokeAll(users)) {
            user.get();
        }
        assertThat(tokens).hasSize(180).isSorted().doesNotHaveDuplicates();
    }

    @Test
    void aHolderLearnsOfItsLossAndIsFenced() throws Exception {
        create(path);
        Hold hold = keyed().forKey("17").acquire(LONG);
        hold.write(Writes.transaction().create(path + "-data", bytes("1")), LONG);
        zooKeeper.client().delete().deletingChildrenIfNeeded().forPath(path + "/17");
        Hold next = keyed().forKey("17").acquire(LONG);

        assertLost(() -> hold.write(Writes.transaction().delete(path + "-data"), LONG), EndReason.NODE_DELETED);
        assertThat(get(hold.whenEnded())).isEqualTo(EndReason.NODE_DELETED);
        assertThat(next.token()).isGreaterThan(hold.token());
        assertThat(nodes(path + "/17")).hasSize(1);
    }

    @Test
    void theLockViewIsReentrantAcrossHandles() throws Exception {
        KeyedLocks locks = keyed();
        Lock outer = locks.forKey("17").asLock();
        outer.lock();
        try {
            Lock inner = locks.forKey("17").asLock();
            assertThat(inner.tryLock()).isTrue();
            inner.unlock();
            assertThat(locks.keys(LONG)).containsExactly("17");
        } finally {
            outer.unlock();
        }
        eventually(() -> nodes().isEmpty());
    }

    @Test
    void overlappingSetsOfKeysDoNotDeadlock() throws Exception {
        List<Callable<Boolean>> users = new ArrayList<>();
        for (List<String> keys : List.of(List.of("a", "b"), List.of("b", LONGEST, "a", "b"), List.of(LONGEST, "a"))) {
            KeyedLocks locks = keyed();
            users.add(() -> {
                for (int i = 0; i < 20; i++) {
                    try (MultiHold all = locks.forKeys(keys).acquire(LONG)) {
                        assertThat(all.token(locks.forKey("a").path())).isPositive();
                        assertThat(locks.keys(LONG)).containsAll(keys);
                    }
                }
                return true;
            });
        }
        for (Future<Boolean> user : threads.invokeAll(users)) {
            user.get();
        }
    }

    @Test
    void readersShareAKeyAndAWriterWaits() throws Exception {
        create(path);
        Hold first = keyed().readWriteForKey("17").readLock().acquire(LONG);
        FairReadWriteLock other = keyed().readWriteForKey("17");
        Hold second = get(other.readLock().acquireAsync());
        CompletableFuture<Hold> writer = queue(other.writeLock());
        first.release(LONG);
        assertStillWaiting(writer);
        second.close();
        assertThat(get(writer).isValid()).isTrue();
    }

    @Test
    void aDowngradedKeyStaysLockedAndThenGoes() throws Exception {
        create(path);
        FairReadWriteLock lock = keyed().readWriteForKey("17");
        Hold read = lock.downgrade(lock.writeLock().acquire(LONG), LONG);
        eventually(() -> nodes(path + "/17").size() == 1);
        assertThat(lock.readLock().participants(LONG)).singleElement().matches(Participant::isShared);
        read.release(LONG);
        eventually(() -> nodes().isEmpty());
    }

    @Test
    void aPlainLockAndCuratorsMutexOnTheKeysPathAreExcluded() throws Exception {
        create(path);
        FairLock keyed = keyed().forKey("order 17ü");
        FairLock plain = FairLock.of(session(), path + "/order 17ü");
        InterProcessMutex curator = new InterProcessMutex(zooKeeper.client(), plain.path());

        try (Hold hold = keyed.acquire(LONG)) {
            assertThat(plain.tryAcquire()).isEmpty();
            assertThat(curator.acquire(SHORT.toMillis(), TimeUnit.MILLISECONDS)).isFalse();
        }
        try (Hold hold = plain.acquire(LONG)) {
            assertThat(keyed.tryAcquire()).isEmpty();
        }
        assertThat(curator.acquire(LONG.toSeconds(), TimeUnit.SECONDS)).isTrue();
        CompletableFuture<Hold> waiter = queue(keyed);
        assertStillWaiting(waiter);
        curator.release();
        get(waiter);
    }

    @Test
    void metersAreTaggedByTheBaseEvenAfterPlainLocksUsedUpTheirTags() throws Exception {
        SessionManager session = session();
        IntStream.range(0, 40).forEach(i -> FairLock.of(session, "/plain/" + i));
        KeyedLocks locks = KeyedLocks.of(session, path);
        locks.forKey("first").acquire(LONG).release(LONG);
        int before = meters.getMeters().size();
        for (int i = 0; i < 49; i++) {
            locks.forKey("order-" + i).acquire(LONG).close();
        }
        assertThat(meters.getMeters()).hasSize(before);
        eventually(() -> meters.get("baton.lock.hold").tag("path", path).timer().count() == 50);
    }

    @Test
    void aClientThatMayNotMakeKeysCanLockThoseThatExist() throws Exception {
        create(path + "/17");
        zooKeeper.client().setACL().withACL(anyoneMay(ZooDefs.Perms.READ)).forPath(path);
        KeyedLocks locks = keyed();
        locks.forKey("17").acquire(LONG).release(LONG);
        assertThatThrownBy(() -> locks.forKey("18").acquire(LONG))
                .isInstanceOf(AccessDeniedException.class)
                .hasMessageContaining(path + "/18");
    }

    @Test
    void aClientThatMayNotDeleteKeysStillReleases() throws Exception {
        create(path);
        zooKeeper
                .client()
                .setACL()
                .withACL(anyoneMay(ZooDefs.Perms.READ | ZooDefs.Perms.CREATE))
                .forPath(path);
        keyed().forKey("17").acquire(LONG).release(LONG);
        assertThat(nodes(path + "/17")).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(ints = {(1 << 30) - 20, Integer.MAX_VALUE - 20})
    void theBasesCounterMayRunOut(int next) throws Exception {
        create(path);
        zooKeeper.setNextSequence(path, next);
        KeyedLocks mine = keyed();
        KeyedLocks theirs = keyed();
        long token = 0;
        for (int round = 0; round < 3; round++) {
            List<String> keys =
                    IntStream.range(0, 30).mapToObj(i -> "order-" + i).toList();
            List<CompletableFuture<Hold>> holds =
                    keys.stream().map(key -> mine.forKey(key).acquireAsync()).toList();
            for (CompletableFuture<Hold> hold : holds) {
                get(hold);
            }
            assertThat(get(holds.get(0)).token()).isGreaterThan(token);
            token = get(holds.get(0)).token();
            assertThat(theirs.keys(LONG)).containsExactlyInAnyOrderElementsOf(keys);
            assertThat(theirs.forKey("order-29").tryAcquire()).isEmpty();
            for (CompletableFuture<Hold> hold : holds) {
                get(hold).release(LONG);
            }
            assertThat(nodes()).isEmpty();
        }
    }
}
