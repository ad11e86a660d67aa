package dev.baton.shards;

import static dev.baton.shards.Fleet.NEVER;
import static dev.baton.shards.Fleet.WAIT;
import static dev.baton.shards.Fleet.eventually;
import static dev.baton.shards.Fleet.throughout;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.baton.session.internal.recipe.KeySlots;
import dev.baton.shards.Fleet.Member;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class BalanceTest extends OnOneServer {
    @Test
    void joinAndLeaveMoveOnlyWhatBalanceRequires() {
        fleet.count = 32;
        Member a = fleet.member("a").join().owns(32);
        Member b = fleet.member("b").join();
        fleet.awaitBalance(a, b);
        assertThat(fleet.grantsBegun()).isEqualTo(32 + 16);

        Member c = fleet.member("c").join();
        fleet.awaitBalance(a, b, c);
        assertThat(List.of(a.size(), b.size(), c.size())).containsExactly(11, 11, 10);
        assertThat(fleet.grantsBegun()).isEqualTo(48 + 10);

        List<Shard> staying =
                Stream.of(b, c).flatMap(member -> member.group.owned().stream()).toList();
        a.group.close();
        fleet.awaitBalance(b, c);
        assertThat(fleet.grantsBegun()).isEqualTo(58 + 11);
        assertThat(staying).allMatch(Shard::isOwned);
    }

    @Test
    void membersBeyondTheCountStandBy() {
        fleet.count = 1;
        Member a = fleet.member("a").join().owns(1);
        Member b = fleet.member("b").join().reaches(MemberState.ACTIVE);
        assertThat(b.group.owned()).isEmpty();

        a.group.close();
        b.owns(1);
    }

    @Test
    void ownersDoNotYieldToANewcomerButFreeShardsDoNotWaitForItsDelay() throws Exception {
        Member a = fleet.member("a").join().owns(6);
        Member b =
                fleet.member("b").join(options -> options.rebalanceDelay(NEVER)).joined();
        throughout(Duration.ofMillis(500), () -> a.size() == 6);

        a.group.close();
        b.owns(6);
        assertThat(b.group.state()).isEqualTo(MemberState.JOINING);
    }

    @Test
    void burstOfJoinsMovesEachShardOnce() throws Exception {
        fleet.count = 12;
        Member a = fleet.member("a").join().owns(12);
        Member[] all = {a, a.twinOnSameSession(), a.twinOnSameSession(), a.twinOnSameSession()};
        for (int i = 1; i < all.length; i++) {
            all[i].join(options -> options.rebalanceDelay(Duration.ofSeconds(3)));
            throughout(Duration.ofMillis(200), () -> a.size() == 12);
        }

        fleet.awaitBalance(all);
        assertThat(fleet.grantsBegun()).isEqualTo(12 + 9);
    }

    @Test
    void memberInACrashLoopMovesNothing() throws Exception {
        fleet.count = 30;
        Member host = fleet.member("steady");
        Member[] nine =
                Stream.generate(() -> host.twinOnSameSession().join()).limit(9).toArray(Member[]::new);
        fleet.awaitBalance(nine);
        List<Shard> before =
                Stream.of(nine).flatMap(member -> member.group.owned().stream()).toList();

        for (int i = 0; i < 5; i++) {
            Member flapping = fleet.member("flapping");
            ShardGroup group =
                    ShardGroup.builder(flapping.session, fleet.path, 30).join();
            group.awaitJoined(WAIT);
            throughout(Duration.ofSeconds(1), () -> before.stream().allMatch(Shard::isOwned));
            if (i % 2 == 0) {
                // As after a kill, its node stays for far longer than the delay.
                flapping.link.cut();
            }
            group.close();
        }
        assertThat(before).hasSize(30).allMatch(Shard::isOwned);
    }

    @Test
    void drainedMemberStaysOutAcrossSessionsUntilResumed() throws Exception {
        Member a = fleet.member("a").join();
        Member b = fleet.member("b").join();
        fleet.awaitBalance(a, b);

        a.group.drain().toCompletableFuture().get(60, SECONDS);
        assertThat(a.held).isEmpty();
        b.owns(6);
        List<String> before = fleet.children("/live/members");
        a.link.expireSession();
        eventually(() -> !before.containsAll(fleet.children("/live/members")));
        a.reaches(MemberState.DRAINING);
        throughout(Duration.ofMillis(300), () -> b.size() == 6);

        a.group.resume();
        fleet.awaitBalance(a, b);
    }

    @Test
    void everyKeyHasExactlyOneOwnerAndTheShardOfItsQueuePartition() {
        Member a = fleet.member("a").join();
        Member b = fleet.member("b").join();
        fleet.awaitBalance(a, b);

        for (String key : List.of("", "tenant-7", "ü/😀", "123456789", "{tenant-7}.orders")) {
            assertThat(Stream.of(a, b).flatMap(member -> member.group.shardFor(key).stream()))
                    .singleElement()
                    .extracting(Shard::index)
                    .isEqualTo(KeySlots.partition(KeySlots.slot(key), 6));
        }
        assertThat(a.group.indexFor("{tenant-7}.orders")).isEqualTo(a.group.indexFor("tenant-7"));
    }

    @Test
    void joiningReadsOnlyTheShardsThatItTakesAndACalmGroupSendsOnlyHeartbeats() throws Exception {
        fleet.count = 60;
        Member a = fleet.member("a").join().owns(60);
        Member b = fleet.member("b").join();
        fleet.awaitBalance(a, b);

        assertThat(b.link.requests().stream()
                        .flatMap(request -> request.paths().stream())
                        .filter(path -> path.startsWith(fleet.path + "/live/owners/"))
                        .distinct())
                .hasSize(30);
        await().atMost(WAIT).during(Duration.ofSeconds(2)).until(() -> {
            boolean quiet = a.requestsButHeartbeats().isEmpty()
                    && b.requestsButHeartbeats().isEmpty();
            if (!quiet) {
                List.of(a, b).forEach(member -> member.link.resetCounts());
            }
            return quiet;
        });
        assertThat(List.of(a.gauge("owned"), a.gauge("members"), a.gauge("unowned")))
                .containsExactly(30.0, 2.0, 0.0);
    }
}
