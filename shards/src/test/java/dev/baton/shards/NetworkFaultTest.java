package dev.baton.shards;

import static dev.baton.shards.Fleet.NEVER;
import static dev.baton.shards.Fleet.SHORT_SESSION;
import static dev.baton.shards.Fleet.WAIT;
import static dev.baton.shards.Fleet.eventually;
import static dev.baton.shards.Fleet.throughout;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.session.DeadlineExceededException;
import dev.baton.session.EndReason;
import dev.baton.session.OutcomeUnknownException;
import dev.baton.shards.Fleet.Member;
import dev.baton.testkit.LocalZooKeeper;
import dev.baton.testkit.SeenRequest;
import dev.baton.testkit.internal.GhostSession;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class NetworkFaultTest extends OnOneServer {
    @Test
    void blipMovesNothingAndAChangeDuringItIsSeenAfterwards() {
        Member a = fleet.member("a").join();
        Member b = fleet.member("b").join();
        fleet.awaitBalance(a, b);
        List<Shard> before = a.group.owned();

        a.link.cut();
        a.reaches(MemberState.DISCONNECTED);
        assertThat(a.group.owned()).isEqualTo(before);
        b.group.close();
        a.link.heal();

        a.owns(6);
        assertThat(a.group.owned()).containsAll(before);
        assertThat(a.revoked).doesNotContainAnyElementsOf(before);
    }

    @Test
    void cutOffMemberLosesItsShardsBeforeOthersTakeThemAndGetsItsShareBack() throws Exception {
        Member a = fleet.member("a", SHORT_SESSION).join();
        Member b = fleet.member("b").join();
        fleet.awaitBalance(a, b);
        Shard lost = a.first();

        a.link.blackhole();
        b.owns(6);
        assertThat(a.group.owned()).isEmpty();
        assertThat(lost.whenEnded().toCompletableFuture().get(60, SECONDS)).isEqualTo(EndReason.LEASE_LAPSED);

        a.link.heal();
        fleet.awaitBalance(a, b);
    }

    @Test
    void memberWaitsForItsOwnGhostSession() throws Exception {
        Member a = fleet.member("a").join().owns(6);
        long ghost = a.link.sessionId();

        GhostSession.leaveBehind(a.session.curator());
        eventually(() -> fleet.children("/live/members").size() == 2);
        throughout(Duration.ofMillis(300), () -> a.size() == 0);

        fleet.expire(ghost);
        a.owns(6);
    }

    @Test
    void lostRepliesWhileJoiningLeaveOneNode() throws Exception {
        Member a = fleet.member("a");
        var making =
                a.link.loseReply(request -> request.isWrite() && request.paths().contains(fleet.path + "/epochs"));
        var joining = a.link.loseReply(
                request -> request.isWrite() && request.paths().get(0).contains("/live/members/"));

        a.join().owns(6);

        assertThat(List.of(making, joining)).allMatch(CompletableFuture::isDone);
        assertThat(fleet.children("/live/members")).hasSize(1);
    }

    @Test
    void checkpointIsSavedDespiteALostReply() {
        fleet.count = 1;
        Member a = fleet.member("a").join().owns(1);
        var lost = a.link.loseReply(request -> request.paths().contains(fleet.path + "/checkpoints/0"));

        a.first().saveCheckpoint("41", WAIT);

        assertThat(lost).isCompleted();
        a.group.close();
        assertThat(fleet.member("b").join().owns(1).first().checkpoint()).contains("41");
    }

    @Test
    void checkpointThatCannotBeSentOrConfirmedSaysWhich() {
        Member a = fleet.member("a").join().owns(6);
        Shard shard = a.first();

        a.link.loseReplyAndCut(SeenRequest::isWrite);
        assertThatThrownBy(() -> shard.saveCheckpoint("1", Duration.ofSeconds(2)))
                .isInstanceOf(OutcomeUnknownException.class);
        a.reaches(MemberState.DISCONNECTED);
        assertThatThrownBy(() -> shard.saveCheckpoint("2", Duration.ofMillis(100)))
                .isInstanceOf(DeadlineExceededException.class);
        assertThat(shard.checkpoint()).isEmpty();
    }

    @Test
    void closeDoesNotWaitForTheNetwork() {
        Member a = fleet.member("a")
                .join(options -> options.stepDownTimeout(NEVER))
                .owns(6);
        Shard shard = a.first();
        a.link.cut();

        a.group.close();

        assertThat(shard.isValid()).isFalse();
        a.link.heal();
        eventually(() -> fleet.children("/live/members").isEmpty());
    }

    @Test
    void shardsOutlastTheLeaderOfTheEnsemble() throws Exception {
        try (LocalZooKeeper ensemble = LocalZooKeeper.ensemble(3);
                Fleet own = new Fleet(ensemble)) {
            Member a = own.member("a").join();
            Member b = own.member("b").join();
            own.awaitBalance(a, b);
            List<Shard> before = a.group.owned();

            ensemble.stop(ensemble.leader());
            b.group.close();

            a.owns(6);
            assertThat(before).allMatch(Shard::isOwned);
        }
    }
}
