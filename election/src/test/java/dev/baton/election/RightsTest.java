package dev.baton.election;

import static dev.baton.election.Cast.WAIT;
import static dev.baton.election.Cast.throughout;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.election.Cast.Member;
import dev.baton.session.AccessDeniedException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.data.ACL;
import org.junit.jupiter.api.Test;

class RightsTest extends OnOneServer {
    @Test
    void missingRightIsReportedOnceWithoutAHotLoopAndHealsWhenGranted() throws Exception {
        cast.operator()
                .create()
                .creatingParentsIfNeeded()
                .withACL(allBut(ZooDefs.Perms.CREATE))
                .forPath(cast.path);
        Member a = cast.member("a").join();

        assertThatThrownBy(() -> a.election.awaitLeadership(WAIT)).isInstanceOf(AccessDeniedException.class);
        throughout(Duration.ofMillis(800), () -> a.election.state() == CandidateState.FAILED);
        assertThat(a.requestsButHeartbeats()).hasSizeLessThan(20);
        assertThat(a.failures).hasSize(1);
        assertThat(a.meters.get("baton.election.failed").gauge().value()).isEqualTo(1);

        cast.operator().setACL().withACL(allBut(0)).forPath(cast.path);
        a.leads();
        assertThat(a.election.failure()).isEmpty();
    }

    @Test
    void candidateThatCouldNeverWinDoesNotLookLikeAStandby() throws Exception {
        cast.member("a").join().leads();
        cast.operator().setACL().withACL(allBut(ZooDefs.Perms.WRITE)).forPath(cast.path + "/epoch");

        Member b = cast.member("b").join().reaches(CandidateState.FAILED);
        assertThat(b.election.failure().orElseThrow()).hasMessageContaining(cast.path + "/epoch");
    }

    @Test
    void masterThatMayNotDeleteItsNodeSaysSoAndKeepsTrying() throws Exception {
        Member a = cast.member("a").join().leads();
        Member b = cast.member("b").join().standsBy();
        cast.operator().setACL().withACL(allBut(ZooDefs.Perms.DELETE)).forPath(cast.path);

        a.election.resign();
        a.reaches(CandidateState.FAILED);
        cast.operator().setACL().withACL(allBut(0)).forPath(cast.path);
        b.leads();
        a.standsBy();
    }

    @Test
    void needsNoRightsAboveItsPathAndKeepsItsLoginAcrossAnExpiry() throws Exception {
        String path = cast.path + "/ours";
        cast.operator().create().creatingParentsIfNeeded().forPath(path);
        cast.operator()
                .setACL()
                .withACL(allBut(ZooDefs.Perms.ALL & ~ZooDefs.Perms.ADMIN))
                .forPath(cast.path);
        Member a = cast.member("a", session -> session.digest("billing", "secret"));
        Election election = Election.builder(a.session, path)
                .listener(a)
                .takeoverDelay(Duration.ZERO)
                .rejoinDelay(Duration.ZERO)
                .join();
        election.awaitLeadership(WAIT);

        ElectionObserver stranger = Election.observe(cast.member("stranger").session, path);
        assertThatThrownBy(() -> stranger.awaitKnown(WAIT)).isInstanceOf(AccessDeniedException.class);
        assertThat(stranger.current().isKnown()).isFalse();
        a.link.expireSession();
        assertThat(a.term(2).isValid()).isTrue();
    }

    @Test
    void refusedLoginIsAFailure() throws Exception {
        Member a = cast.member("a").join().leads();

        a.session.curator().getZookeeperClient().getZooKeeper().addAuthInfo("no-such-scheme", new byte[1]);
        a.reaches(CandidateState.FAILED);
        assertThat(a.isMaster()).isFalse();
        assertThat(a.election.failure().orElseThrow()).hasMessageContaining("refused the login");
    }

    private static List<ACL> allBut(int rights) {
        return new ArrayList<>(List.of(new ACL(ZooDefs.Perms.ALL & ~rights, ZooDefs.Ids.ANYONE_ID_UNSAFE)));
    }
}
