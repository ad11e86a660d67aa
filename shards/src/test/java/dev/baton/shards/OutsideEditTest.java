package dev.baton.shards;

import static dev.baton.shards.Fleet.WAIT;
import static dev.baton.shards.Fleet.eventually;
import static dev.baton.shards.Fleet.throughout;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.baton.session.AccessDeniedException;
import dev.baton.session.EndReason;
import dev.baton.session.GrantLostException;
import dev.baton.session.IncompatibleException;
import dev.baton.shards.Fleet.Member;
import dev.baton.testkit.SeenRequest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.data.ACL;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OutsideEditTest extends OnOneServer {
    @ParameterizedTest
    @ValueSource(strings = {"", "/live", "/live/members", "/live/owners", "/epochs"})
    void everyGrantEndsAndTheGroupIsMadeAgainAfterTheDeletionOf(String folder) throws Exception {
        Member a = fleet.member("a").join();
        Member b = fleet.member("b").join();
        fleet.awaitBalance(a, b);
        List<Shard> before =
                Stream.of(a, b).flatMap(member -> member.group.owned().stream()).toList();

        fleet.delete(folder);

        for (Shard shard : before) {
            assertThat(shard.whenEnded().toCompletableFuture().get(60, SECONDS)).isEqualTo(EndReason.NODE_DELETED);
        }
        fleet.awaitBalance(a, b);
        assertThat(ShardGroup.read(a.session, fleet.path, WAIT).orElseThrow().count())
                .isEqualTo(6);
    }

    @Test
    void deletingOneShardsNodeEndsThatGrantAlone() throws Exception {
        Member a = fleet.member("a").join().owns(6);

        fleet.delete("/live/owners/2");

        eventually(() -> fleet.grantsBegun() == 7);
        assertThat(a.revoked).extracting(Shard::index).containsExactly(2);
    }

    @Test
    void deafOwnerCannotWriteItsSuccessorsCheckpoint() throws Exception {
        fleet.count = 1;
        fleet.expectOverlap();
        Member a = fleet.member("a").join().owns(1);
        Shard stale = a.first();
        stale.saveCheckpoint("a's", WAIT);
        a.link.holdReplies();
        fleet.delete("/live");
        Member b = fleet.member("b").join().owns(1);
        b.first().saveCheckpoint("b's", WAIT);

        a.link.resetCounts();
        var refusal = CompletableFuture.supplyAsync(
                () -> catchThrowable(() -> stale.saveCheckpoint("stale", WAIT)), task -> new Thread(task).start());
        eventually(() -> a.link.requests().stream().anyMatch(SeenRequest::isWrite));
        a.link.heal();

        assertThat(refusal.get(60, SECONDS)).isInstanceOf(GrantLostException.class);
        assertThat(fleet.operator().getData().forPath(fleet.path + "/checkpoints/0"))
                .asString(UTF_8)
                .endsWith("b's");
    }

    @Test
    void checkpointsCanBeDeletedUnderAnOwner() throws Exception {
        Shard shard = fleet.member("a").join().owns(6).first();
        shard.saveCheckpoint("1", WAIT);

        fleet.delete("/checkpoints");
        shard.saveCheckpoint("2", WAIT);

        assertThat(fleet.children("/checkpoints")).containsExactly("0");
    }

    @Test
    void checkpointInANewerFormatStopsItsShardAloneUntilItIsGone() throws Exception {
        fleet.member("first")
                .join()
                .owns(6)
                .group
                .closeAsync()
                .toCompletableFuture()
                .get(60, SECONDS);
        fleet.operator().create().forPath(fleet.path + "/checkpoints/3", "baton-checkpoint/2\n".getBytes(UTF_8));

        Member a = fleet.member("a").join().owns(5).reaches(MemberState.FAILED);
        assertThat(a.group.failure().orElseThrow())
                .isInstanceOf(IncompatibleException.class)
                .hasMessageContaining("/checkpoints/3");

        fleet.delete("/checkpoints/3");
        a.owns(6).reaches(MemberState.ACTIVE);
    }

    @Test
    void foreignAndRewrittenNodesDisturbNobody() throws Exception {
        Member a = fleet.member("a").join().owns(6);
        String own =
                fleet.path + "/live/members/" + fleet.children("/live/members").get(0);
        byte[] record = fleet.operator().getData().forPath(own);

        fleet.operator().create().forPath(fleet.path + "/live/members/copy", record);
        fleet.operator()
                .create()
                .withMode(CreateMode.EPHEMERAL)
                .forPath(fleet.path + "/live/members/newer", "baton-shard-member/2\n".getBytes(UTF_8));
        fleet.operator().create().forPath(fleet.path + "/live/owners/notes");
        fleet.operator().setData().forPath(own, "scribble".getBytes(UTF_8));

        eventually(() -> Arrays.equals(fleet.operator().getData().forPath(own), record));
        assertThat(a.revoked).isEmpty();
        fleet.awaitBalance(a, fleet.member("b").join());
    }

    @Test
    void memberWithAnotherCountIsRefusedUntilTheGroupIsDeleted() throws Exception {
        Member a = fleet.member("a").join().owns(6);
        fleet.count = 8;
        Member b = fleet.member("b").join();

        assertThatThrownBy(b::joined)
                .isInstanceOf(IncompatibleException.class)
                .hasMessageContaining("has 6 shards, not 8");
        assertThat(b.link.requests()).noneMatch(SeenRequest::isWrite);
        a.group.closeAsync().toCompletableFuture().get(60, SECONDS);
        fleet.delete("");
        b.owns(8).reaches(MemberState.ACTIVE);
        assertThat(b.failures).hasSize(1);
    }

    @Test
    void pathThatHoldsSomethingElseIsLeftAlone() throws Exception {
        fleet.operator().create().creatingParentsIfNeeded().forPath(fleet.path, new byte[0]);
        fleet.operator().create().forPath(fleet.path + "/lock-0000000001");

        assertThatThrownBy(fleet.member("a").join()::joined).isInstanceOf(IncompatibleException.class);
        assertThat(fleet.children("")).containsExactly("lock-0000000001");
    }

    @Test
    void missingRightToJoinIsReportedOnceWithoutAHotLoopAndHeals() throws Exception {
        fleet.operator()
                .create()
                .creatingParentsIfNeeded()
                .withACL(allBut(ZooDefs.Perms.CREATE))
                .forPath(fleet.path, new byte[0]);
        Member a = fleet.member("a").join();

        assertThatThrownBy(a::joined).isInstanceOf(AccessDeniedException.class);
        throughout(Duration.ofMillis(800), () -> a.group.state() == MemberState.FAILED && a.gauge("failed") == 1);
        assertThat(a.requestsButHeartbeats()).hasSizeLessThan(20);

        fleet.operator().setACL().withACL(allBut(0)).forPath(fleet.path);
        a.owns(6).reaches(MemberState.ACTIVE);
        assertThat(a.failures).hasSize(1);
    }

    @Test
    void memberThatMayNotTakeShardsLeavesThemToThoseWhoMay() throws Exception {
        Member a = fleet.member("a");
        a.session.awaitConnected(WAIT);
        a.session.curator().getZookeeperClient().getZooKeeper().addAuthInfo("digest", "a:secret".getBytes(UTF_8));
        a.join().owns(6);
        List<ACL> onlyAMayCreate = allBut(ZooDefs.Perms.CREATE);
        onlyAMayCreate.add(new ACL(ZooDefs.Perms.ALL, ZooDefs.Ids.AUTH_IDS));
        a.session.curator().setACL().withACL(onlyAMayCreate).forPath(fleet.path + "/live/owners");

        Member b = fleet.member("b").join();

        eventually(() -> b.group.declined().size() == 3);
        a.owns(6);
        assertThat(b.group.state()).isEqualTo(MemberState.FAILED);
        assertThat(b.failures).singleElement().isInstanceOf(AccessDeniedException.class);
    }

    @Test
    void memberThatMayNotDeleteItsNodesSaysSoAndKeepsTrying() throws Exception {
        Member a = fleet.member("a").join().owns(6);
        fleet.operator().setACL().withACL(allBut(ZooDefs.Perms.DELETE)).forPath(fleet.path + "/live/owners");
        Member b = fleet.member("b").join();

        a.reaches(MemberState.FAILED);
        fleet.operator().setACL().withACL(allBut(0)).forPath(fleet.path + "/live/owners");
        fleet.awaitBalance(a, b);
    }

    private static List<ACL> allBut(int rights) {
        return new ArrayList<>(List.of(new ACL(ZooDefs.Perms.ALL & ~rights, ZooDefs.Ids.ANYONE_ID_UNSAFE)));
    }
}
