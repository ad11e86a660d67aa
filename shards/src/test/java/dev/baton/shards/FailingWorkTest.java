package dev.baton.shards;

import static dev.baton.shards.Fleet.NEVER;
import static dev.baton.shards.Fleet.eventually;
import static dev.baton.shards.Fleet.throughout;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.shards.Fleet.Member;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class FailingWorkTest extends OnOneServer {
    private final AtomicInteger attempts = new AtomicInteger();

    /** Throws for shard 0, so many times, and otherwise works until interrupted. */
    private ShardTask failing(int times) {
        return shard -> {
            if (shard.index() == 0 && attempts.incrementAndGet() <= times) {
                throw new IOException("On purpose");
            }
            Thread.sleep(NEVER.toMillis());
        };
    }

    @Test
    void taskThatThrowsIsRestartedUnderTheSameGrantAfterGrowingPauses() {
        List<Long> starts = new CopyOnWriteArrayList<>();
        fleet.count = 1;
        Member a = fleet.member("a")
                .join(options -> options.backoff(Duration.ofMillis(200), NEVER).runWhileOwner(shard -> {
                    starts.add(System.nanoTime());
                    failing(2).run(shard);
                }));

        eventually(() -> attempts.get() == 3);
        assertThat(starts.get(1) - starts.get(0)).isGreaterThanOrEqualTo(MILLISECONDS.toNanos(100));
        assertThat(starts.get(2) - starts.get(1)).isGreaterThanOrEqualTo(MILLISECONDS.toNanos(200));
        assertThat(a.revoked).isEmpty();
        assertThat(a.meters.get("baton.shards.task.failures").counter().count()).isEqualTo(2);
    }

    @Test
    void taskThatReturnsIsStartedAgainAndIsNoFailure() {
        fleet.count = 1;
        Member a = fleet.member("a").join(options -> options.runWhileOwner(shard -> attempts.incrementAndGet()));

        eventually(() -> attempts.get() > 5);
        assertThat(a.revoked).isEmpty();
    }

    @Test
    void shardThatKeepsFailingGoesToAnotherMemberAndNoOtherMoves() throws Exception {
        CountDownLatch breaks = new CountDownLatch(1);
        Member a = fleet.member("a")
                .join(options -> options.runWhileOwner(shard -> {
                    breaks.await();
                    failing(Integer.MAX_VALUE).run(shard);
                }))
                .owns(6);
        Member b = fleet.member("b").join();
        fleet.awaitBalance(a, b);
        List<Shard> others = Stream.of(a, b)
                .flatMap(member -> member.group.owned().stream())
                .filter(shard -> shard.index() != 0)
                .toList();

        breaks.countDown();

        b.owns(4);
        assertThat(b.indexes()).contains(0);
        assertThat(a.group.declined()).containsExactly(0);
        assertThat(attempts).hasValue(3);
        throughout(
                Duration.ofMillis(500), () -> b.size() == 4 && others.stream().allMatch(Shard::isOwned));
        assertThat(List.of(a.gauge("declined"), a.gauge("declined.by.all"))).containsExactly(1.0, 0.0);
    }

    @Test
    void declinedShardComesBackWhenItsTimeIsOver() {
        CountDownLatch breaks = new CountDownLatch(1);
        Member a = fleet.member("a")
                .join(options -> options.declineTime(Duration.ofSeconds(2)).runWhileOwner(shard -> {
                    breaks.await();
                    failing(3).run(shard);
                }))
                .owns(6);
        Member b = fleet.member("b").join();
        fleet.awaitBalance(a, b);

        breaks.countDown();

        eventually(() -> attempts.get() == 4);
        fleet.awaitBalance(a, b);
        assertThat(a.indexes()).contains(0);
    }

    @Test
    void shardThatAllDeclineIsStillRetriedAndShowsInTheMeters() {
        AtomicBoolean broken = new AtomicBoolean(true);
        ShardTask task = shard -> failing(broken.get() ? Integer.MAX_VALUE : 0).run(shard);
        Member a = fleet.member("a").join(options -> options.runWhileOwner(task));
        Member b = fleet.member("b").join(options -> options.runWhileOwner(task));
        eventually(() -> a.gauge("declined.by.all") == 1 && b.gauge("declined.by.all") == 1);

        int before = attempts.get();
        eventually(() -> attempts.get() > before + 3);
        broken.set(false);
        eventually(() -> a.gauge("declined.by.all") == 0 && a.size() + b.size() == 6);
    }

    @Test
    void listenerThatThrowsFromAssignedDeclinesTheShard() {
        Member a = fleet.member("a").join().owns(6);
        Member b = fleet.member("b");
        b.onAssigned = shard -> {
            throw new AssertionError("On purpose");
        };
        b.join();

        eventually(() -> b.group.declined().size() == 3 && b.held.isEmpty());
        a.owns(6);
    }
}
