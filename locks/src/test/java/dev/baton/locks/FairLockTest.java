package dev.baton.locks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.session.DeadlineExceededException;
import dev.baton.session.EndReason;
import dev.baton.session.InvalidInputException;
import dev.baton.session.LimitExceededException;
import dev.baton.session.Participant;
import dev.baton.session.SessionEvent;
import dev.baton.session.SessionManager;
import dev.baton.session.WriteConflictException;
import dev.baton.session.Writes;
import dev.baton.testkit.Link;
import io.micrometer.core.instrument.Counter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.zookeeper.CreateMode;
import org.junit.jupiter.api.Test;

class FairLockTest extends LockTestBase {
    @Test
    void grantsInArrivalOrderWithRisingTokens() throws Exception {
        List<FairLock> locks = List.of(lock(), lock(), lock());
        Hold first = locks.get(0).acquire(LONG);
        List<Integer> order = new CopyOnWriteArrayList<>();
        List<Long> tokens = new CopyOnWriteArrayList<>(List.of(first.token()));
        Random random = new Random(1);
        List<CompletableFuture<?>> done = new ArrayList<>();
        for (int i = 0; i < 30; i++) {
            int arrival = i;
            done.add(queue(locks.get(random.nextInt(3))).thenAccept(hold -> {
                order.add(arrival);
                tokens.add(hold.token());
                hold.close();
            }));
        }
        first.close();
        get(CompletableFuture.allOf(done.toArray(CompletableFuture<?>[]::new)));
        assertThat(order).hasSize(30).isSorted();
        assertThat(tokens).isSorted().doesNotHaveDuplicates();
    }

    @Test
    void excludesAcrossThreadsAndSessions() throws Exception {
        AtomicInteger inside = new AtomicInteger();
        List<Future<?>> workers = new ArrayList<>();
        for (FairLock lock : List.of(lock(), lock(), lock())) {
            for (int thread = 0; thread < 4; thread++) {
                workers.add(threads.submit(() -> {
                    for (int i = 0; i < 50; i++) {
                        try (Hold hold = lock.acquire(LONG)) {
                            assertThat(inside.incrementAndGet()).isOne();
                            assertThat(hold.isValid()).isTrue();
                            inside.decrementAndGet();
                        }
                    }
                    return null;
                }));
            }
        }
        for (Future<?> worker : workers) {
            worker.get();
        }
        eventually(() -> nodes().isEmpty());
    }

    @Test
    void aWaiterThatLeavesDoesNotLetItsSuccessorIn() throws Exception {
        Hold holder = lock().acquire(LONG);
        CompletableFuture<Hold> middle = queue(lock());
        CompletableFuture<Hold> last = queue(lock());
        middle.cancel(false);
        eventually(() -> nodes().size() == 2);
        assertStillWaiting(last);
        holder.close();
        assertThat(get(last).isValid()).isTrue();
    }

    @Test
    void namesNeverAffectOrderAndStrangersAreIgnored() throws Exception {
        zooKeeper.client().create().creatingParentsIfNeeded().forPath(path + "/00-notes");
        String foreign = zooKeeper
                .client()
                .create()
                .withMode(CreateMode.EPHEMERAL_SEQUENTIAL)
                .forPath(path + "/zzz-lock-");
        CompletableFuture<Hold> waiter = queue(lock());
        zooKeeper.client().create().withMode(CreateMode.EPHEMERAL_SEQUENTIAL).forPath(path + "/000-lock-");
        assertStillWaiting(waiter);
        delete(foreign);
        assertThat(get(waiter).isValid()).isTrue();
    }

    @Test
    void tryAcquireAnswersBusyOrFreeAndLeavesNothing() throws Exception {
        FairLock mine = lock();
        FairLock theirs = lock();
        for (int i = 0; i < 20; i++) {
            mine.tryAcquire().orElseThrow().close();
        }
        Hold hold = mine.tryAcquire().orElseThrow();
        assertThat(mine.tryAcquire()).isEmpty();
        assertThat(theirs.tryAcquire()).isEmpty();
        hold.release(LONG);
        assertThat(nodes()).isEmpty();
        assertThat(theirs.tryAcquire()).isPresent();
    }

    @Test
    void aTimeoutNamesTheHolder() throws Exception {
        Hold hold = lock().withLabel("nightly\u001b[2J export").acquire(LONG);
        FairLock other = lock();
        assertThatThrownBy(() -> other.acquire(Duration.ofSeconds(1)))
                .isInstanceOf(DeadlineExceededException.class)
                .hasMessageContainingAll(path, "nightly\\u001b[2J export", "token " + hold.token())
                .hasMessageNotContaining("calling thread");
        eventually(() -> nodes().size() == 1);
    }

    @Test
    void aSecondHandleOnOneThreadTimesOutAndSaysWhy() throws Exception {
        SessionManager session = session();
        FairLock.of(session, path).acquire(LONG);
        assertThatThrownBy(() -> FairLock.of(session, path).acquire(SHORT))
                .isInstanceOf(DeadlineExceededException.class)
                .hasMessageContaining("calling thread itself");
    }

    @Test
    void listsHolderAndWaiters() throws Exception {
        FairLock lock = lock();
        assertThat(lock.participants(LONG)).isEmpty();
        Hold hold = lock.withLabel("库存 🙂").acquire(LONG);
        queue(FairLock.of(
                connect(SessionManager.builder(zooKeeper.connectString()).clientName("web-2")), path));
        List<Participant> line = lock.participants(LONG);
        assertThat(line).extracting(Participant::label).containsExactly("库存 🙂", "web-2");
        assertThat(line).extracting(Participant::isHolder).containsExactly(true, false);
        assertThat(line.get(0).token()).isEqualTo(hold.token());
    }

    @Test
    void orTimeoutLeavesTheLine() throws Exception {
        lock().acquire(LONG);
        queue(lock()).orTimeout(1, TimeUnit.MILLISECONDS);
        eventually(() -> nodes().size() == 1);
        eventually(() -> meters.find("baton.lock.timeouts").counters().stream()
                        .mapToDouble(Counter::count)
                        .sum()
                == 1);
    }

    @Test
    void aGrantThatNobodyCanReceiveIsReleased() throws Exception {
        BlockingQueue<Runnable> heldBack = new LinkedBlockingQueue<>();
        SessionManager session =
                connect(SessionManager.builder(zooKeeper.connectString()).callbackExecutor(heldBack::add));
        CompletableFuture<Hold> future = FairLock.of(session, path).acquireAsync();
        Runnable delivery = heldBack.take();
        future.complete(null);
        delivery.run();
        assertThat(lock().acquire(LONG).isValid()).isTrue();
    }

    @Test
    void closeIsSafeToRepeatFromAnyThread() throws Exception {
        FairLock lock = lock();
        Hold hold = lock.acquire(LONG);
        CompletableFuture<Hold> next = queue(lock);
        threads.submit(hold::close).get();
        assertThat(hold.isValid()).isFalse();
        assertThat(hold.timeLeft()).isZero();
        Hold successor = get(next);
        hold.close();
        hold.release(LONG);
        assertThat(get(hold.whenEnded())).isEqualTo(EndReason.RELEASED);
        assertThat(successor.isValid()).isTrue();
        assertThat(nodes()).hasSize(1);
    }

    @Test
    void guardedWritesApplyTogetherOrNotAtAll() throws Exception {
        String data = path + "-data";
        Hold hold = lock().acquire(LONG);
        hold.write(Writes.transaction().create(data, bytes("1")).setData(data, bytes("2"), 0), LONG);
        assertThatThrownBy(() -> hold.write(
                        Writes.transaction().setData(data, bytes("3")).check(data, 7), LONG))
                .isInstanceOf(WriteConflictException.class)
                .hasMessageContainingAll(data, "version");
        assertThat(zooKeeper.client().getData().forPath(data)).isEqualTo(bytes("2"));
        hold.write(Writes.transaction().delete(data, 1), LONG);
        hold.close();
        assertLost(() -> hold.write(Writes.transaction().create(data, bytes("4")), LONG), EndReason.RELEASED);
        assertThat(zooKeeper.client().checkExists().forPath(data)).isNull();
    }

    @Test
    void badInputIsRefusedAndTheConnectionStays(Link link) throws Exception {
        SessionManager session = session(link);
        List<SessionEvent> events = new CopyOnWriteArrayList<>();
        session.addListener(events::add);
        Hold hold = FairLock.of(session, path).acquire(LONG);
        assertThatThrownBy(() -> FairLock.of(session, "locks/a"))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContaining("locks/a");
        assertThatThrownBy(() -> FairLock.of(session, path).withLabel("x".repeat(2000)))
                .isInstanceOf(LimitExceededException.class);
        assertThatThrownBy(() -> hold.write(Writes.transaction().create(path + "-big", new byte[2 << 20]), LONG))
                .isInstanceOf(LimitExceededException.class)
                .hasMessageContaining(path + "-big");
        hold.write(Writes.transaction().create(path + "-big", new byte[999_000]), LONG);
        assertThat(hold.isValid()).isTrue();
        assertThat(events).isEmpty();
    }

    @Test
    void worksBelowAChroot() throws Exception {
        SessionManager session = connect(SessionManager.builder(zooKeeper.connectString() + path + "/app"));
        Hold hold = FairLock.of(session, "/a/lock").acquire(LONG);
        hold.write(Writes.transaction().create("/value", bytes("v")), LONG);
        assertThat(session.curator().getData().forPath("/value")).isEqualTo(bytes("v"));
        CompletableFuture<Hold> next =
                FairLock.of(session(), path + "/app/a/lock").acquireAsync();
        assertStillWaiting(next);
        hold.close();
        CompletableFuture<Hold> again = get(next.thenApply(theirs -> {
            CompletableFuture<Hold> mine = FairLock.of(session, "/a/lock").acquireAsync();
            theirs.close();
            return mine;
        }));
        assertThat(get(again).token()).isGreaterThan(hold.token());
    }

    @Test
    void reportsMeters() throws Exception {
        FairLock lock = lock();
        Hold hold = lock.acquire(LONG);
        CompletableFuture<Hold> next = queue(lock);
        assertThat(meters.get("baton.lock.waiters")
                        .tag("path", path)
                        .tag("kind", "mutex")
                        .gauge()
                        .value())
                .isOne();
        assertThat(meters.get("baton.session.lease.left").gauge().value()).isBetween(1.0, 19.0);
        hold.release(LONG);
        get(next);
        delete(nodes().get(0));
        eventually(() -> meters.get("baton.lock.losses")
                        .tag("reason", "node_deleted")
                        .counter()
                        .count()
                == 1);
        assertThat(meters.get("baton.lock.wait").timer().count()).isEqualTo(2);
        assertThat(meters.get("baton.lock.hold").timer().count()).isEqualTo(2);
        assertThat(meters.get("baton.lock.waiters").gauge().value()).isZero();
    }

    @Test
    void manyPathsMakeFewMeters() throws Exception {
        SessionManager session = session();
        for (int i = 0; i < 100_000; i++) {
            FairLock.of(session, path + "/" + i);
        }
        assertThat(meters.find("baton.lock.wait").timers()).hasSize(33);
    }
}
