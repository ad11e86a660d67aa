package dev.baton.shards;

import static dev.baton.shards.Fleet.NEVER;
import static dev.baton.shards.Fleet.WAIT;
import static dev.baton.shards.Fleet.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.baton.session.InvalidInputException;
import dev.baton.session.LimitExceededException;
import dev.baton.session.SessionManager;
import dev.baton.shards.Fleet.Member;
import dev.baton.testkit.LocalZooKeeper;
import java.time.Duration;
import java.util.ArrayList;
import java.util.IntSummaryStatistics;
import java.util.List;
import org.apache.curator.framework.api.transaction.CuratorOp;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

class LimitsTest extends OnOneServer {
    @Test
    void badOptionsAreRefusedAtOnce() {
        SessionManager session = fleet.member("a").session;
        ShardGroup.Builder builder = ShardGroup.builder(session, fleet.path, 6).runWhileOwner(shard -> {});

        assertThat(List.<ThrowingCallable>of(
                        () -> ShardGroup.builder(session, "shards", 6),
                        () -> ShardGroup.builder(session, fleet.path, 0),
                        () -> builder.memberId("two\nlines"),
                        () -> builder.data("half \ud800"),
                        () -> builder.runWhileOwner(shard -> {}),
                        () -> builder.rebalanceDelay(Duration.ofSeconds(-1)),
                        () -> builder.backoff(NEVER, WAIT),
                        () -> builder.maxAttempts(0),
                        () -> builder.declineTime(Duration.ZERO)))
                .allSatisfy(call -> assertThatThrownBy(call).isInstanceOf(InvalidInputException.class));
        assertThat(List.<ThrowingCallable>of(
                        () -> ShardGroup.builder(session, fleet.path, 4097),
                        () -> ShardGroup.builder(session, "/" + "x".repeat(136), 4096),
                        () -> builder.data("x".repeat(4097))))
                .allSatisfy(call -> assertThatThrownBy(call).isInstanceOf(LimitExceededException.class));
    }

    @Test
    void checkpointHoldsUpTo16KiB() {
        fleet.count = 1;
        Member a = fleet.member("a").join().owns(1);
        String largest = "ü".repeat(8192);

        a.first().saveCheckpoint(largest, WAIT);
        assertThatThrownBy(() -> a.first().saveCheckpoint(largest + "x", WAIT))
                .isInstanceOf(LimitExceededException.class);

        a.group.close();
        assertThat(fleet.member("b").join().owns(1).first().checkpoint()).contains(largest);
    }

    @Test
    void memberBeyondTheThousandthIsRefused() throws Exception {
        fleet.member("a").join().owns(6);
        List<CuratorOp> others = new ArrayList<>();
        for (int i = 1; i < 1000; i++) {
            others.add(fleet.operator().transactionOp().create().forPath(fleet.path + "/live/members/" + i));
        }
        fleet.operator().transaction().forOperations(others);

        assertThatThrownBy(fleet.member("b").join()::joined).isInstanceOf(LimitExceededException.class);
    }

    @Test
    void oneMemberOwnsTheMostShardsBelowTheLongestPath() {
        String path = fleet.path + "/" + "x".repeat(135 - fleet.path.length());

        ShardGroup only =
                ShardGroup.builder(fleet.member("a").session, path, 4096).join();

        eventually(() -> only.owned().size() == 4096);
    }

    @Test
    void fiveHundredMembersShareTheMostShards(LocalZooKeeper zooKeeper) {
        List<ShardGroup> members = new ArrayList<>();
        for (int sessions = 0; sessions < 5; sessions++) {
            SessionManager session = fleet.closing(SessionManager.builder(zooKeeper.connectString())
                    .sessionTimeout(WAIT)
                    .build());
            for (int i = 0; i < 100; i++) {
                members.add(ShardGroup.builder(session, fleet.path, 4096)
                        .rebalanceDelay(Duration.ZERO)
                        .join());
            }
        }

        await().atMost(Duration.ofSeconds(110))
                .pollInterval(Duration.ofMillis(500))
                .until(() -> {
                    IntSummaryStatistics sizes = members.stream()
                            .mapToInt(member -> member.owned().size())
                            .summaryStatistics();
                    return sizes.getSum() == 4096 && sizes.getMin() == 8 && sizes.getMax() == 9;
                });
    }
}
