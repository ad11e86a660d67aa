package dev.baton.election;

import static dev.baton.election.Cast.NEVER;
import static dev.baton.election.Cast.SHORT_SESSION;
import static dev.baton.election.Cast.WAIT;
import static dev.baton.election.Cast.eventually;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.election.Cast.Member;
import dev.baton.session.BatonException;
import dev.baton.session.EndReason;
import dev.baton.session.Grant;
import dev.baton.session.GrantLostException;
import dev.baton.session.SessionManager;
import dev.baton.session.Writes;
import dev.baton.testkit.ChildJvm;
import dev.baton.testkit.LocalZooKeeper;
import dev.baton.testkit.SeenRequest;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class NetworkFaultTest extends OnOneServer {
    @Test
    void blipOfOneSecondKeepsTheTerm() throws Exception {
        Member a = cast.member("a", Duration.ofSeconds(10)).join().leads();
        Member b = cast.member("b").join().standsBy();

        a.link.blip(Duration.ofSeconds(1));
        a.reaches(CandidateState.IN_DOUBT).reaches(CandidateState.MASTER);
        a.term(1).write(Writes.transaction().create(cast.path + "-proof", new byte[0]), WAIT);
        assertThat(a.ends).isEmpty();
        assertThat(b.terms).isEmpty();
    }

    @Test
    void blackholedMasterStopsBeforeItsSuccessorStartsAndItsWriteNeverApplies() throws Exception {
        Member a = cast.member("a", SHORT_SESSION).join().leads();
        Member b = cast.member("b")
                .join(options -> options.takeoverDelay(Duration.ZERO))
                .standsBy();
        Writes late = Writes.transaction().create(cast.path + "-late", new byte[0]);

        a.link.blackhole();
        assertThatThrownBy(() -> a.term(1).write(late, Duration.ofMillis(100))).isInstanceOf(BatonException.class);
        b.leads();
        assertThat(a.isMaster()).isFalse();
        assertThat(a.end(1)).isEqualTo(EndReason.LEASE_LAPSED);

        a.link.heal();
        a.standsBy();
        assertThat(cast.operator().checkExists().forPath(cast.path + "-late")).isNull();
        assertThat(b.isMaster()).isTrue();
    }

    @Test
    void masterWhoseLeaseLapsesOnALiveSessionRemovesItsNode() {
        Member a = cast.member("a", SHORT_SESSION)
                .join(options -> options.rejoinDelay(NEVER))
                .leads();
        Member b = cast.member("b").join().standsBy();

        a.link.holdReplies();
        assertThat(a.end(1)).isEqualTo(EndReason.LEASE_LAPSED);
        a.link.heal();
        b.leads();
    }

    @Test
    void candidateStandsAgainAfterEachOfTwoExpiries() {
        // The server ends this session ahead of its lease, but nobody else stands.
        Member a = cast.member("a").join().leads();

        a.link.expireSession();
        assertThat(a.end(1)).isEqualTo(EndReason.SESSION_ENDED);
        a.term(2);
        a.link.expireSession();
        assertThat(a.term(3).isValid()).isTrue();
        assertThatThrownBy(() -> a.term(1).write(Writes.transaction().check("/elections", -1), WAIT))
                .isInstanceOf(GrantLostException.class);
    }

    @Test
    void expiredStandbyStandsAgain() throws Exception {
        Member a = cast.member("a").join().leads();
        Member b = cast.member("b").join().standsBy();

        b.link.expireSession();
        b.reaches(CandidateState.DISCONNECTED).standsBy();
        a.election.close();
        b.leads();
        assertThat(cast.stat("/master").getEphemeralOwner()).isEqualTo(b.link.sessionId());
    }

    @Test
    void restartUnderTheOldIdWaitsForTheOldSessionsNode(LocalZooKeeper zooKeeper) throws Exception {
        Member a = cast.member("a").join().leads();
        long ghost = a.link.sessionId();

        a.abandonSession();
        a.end(1);
        a.standsBy();
        assertThat(cast.stat("/master").getEphemeralOwner()).isEqualTo(ghost);
        assertThat(a.terms).hasSize(1);

        zooKeeper.expire(ghost);
        assertThat(a.term(2).token()).isEqualTo(cast.stat("/master").getCzxid());
    }

    @Test
    void deadStandbysAheadDoNotHoldUpAHandOver() {
        Member a = cast.member("a").join().leads();
        Member b = cast.member("b").join().standsBy();
        Member c = cast.member("c").join().standsBy();
        Member d = cast.member("d").join().standsBy();

        b.link.blackhole();
        c.link.blackhole();
        a.election.close();
        d.leads();
    }

    @Test
    void winnerWhoseReplyIsLostLeadsOnTheNodeThatItMade() throws Exception {
        Member a = cast.member("a");
        CompletableFuture<SeenRequest> lost = a.link.loseReplyAndCut(cast.masterWrite(SeenRequest.Kind.CREATE));
        a.join();
        lost.get(30, SECONDS);
        long made = cast.stat("/master").getCzxid();
        a.link.heal();

        assertThat(a.term(1).token()).isEqualTo(made);
        a.term(1).write(Writes.transaction().create(cast.path + "-proof", new byte[0]), WAIT);
    }

    @Test
    void candidateWhoseClaimIsLostDoesNotTakeATwinsNodeForItsOwn() throws Exception {
        Member a = cast.member("twin");
        CompletableFuture<SeenRequest> lost = a.link.loseRequestAndCut(cast.masterWrite(SeenRequest.Kind.CREATE));
        a.join();
        lost.get(30, SECONDS);
        Member b = cast.member("twin").join().leads();

        a.link.heal();
        a.standsBy();
        assertThat(a.terms).isEmpty();
        assertThat(b.isMaster()).isTrue();
    }

    @ParameterizedTest
    @ValueSource(strings = {"closed", "robbed of its epoch"})
    void unheardWinLeavesNoOrphanIfMeanwhileTheCandidateIs(String what) throws Exception {
        Member a = cast.member("a");
        CompletableFuture<SeenRequest> lost = a.link.loseReplyAndCut(cast.masterWrite(SeenRequest.Kind.CREATE));
        a.join(options -> options.rejoinDelay(NEVER));
        lost.get(30, SECONDS);
        Member b = cast.member("b").join().standsBy();

        if (what.equals("closed")) {
            a.election.close();
        } else {
            cast.delete("/epoch");
        }
        a.link.heal();
        b.leads();
        eventually(() -> cast.children("/candidates").size() == 1);
        assertThat(cast.children("/epoch")).hasSize(1);
        assertThat(a.terms).isEmpty();
    }

    @Test
    void retryOfAStepDownWhoseReplyWasLostSparesTheSuccessor() throws Exception {
        Member a = cast.member("a").join().leads();
        Member b = cast.member("b").join().standsBy();
        CompletableFuture<SeenRequest> lost = a.link.loseReplyAndCut(cast.masterWrite(SeenRequest.Kind.DELETE));

        a.election.resign();
        lost.get(30, SECONDS);
        b.leads();
        a.link.heal();
        a.standsBy();
        assertThat(cast.stat("/master").getCzxid()).isEqualTo(b.term(1).token());
    }

    @Test
    void stepDownThatIsLostOnItsWayIsRepeatedAndStaysClean() throws Exception {
        Member a = cast.member("a").join().leads();
        Member b =
                cast.member("b").join(options -> options.takeoverDelay(NEVER)).standsBy();
        CompletableFuture<SeenRequest> lost = a.link.loseRequest(cast.masterWrite(SeenRequest.Kind.DELETE));

        a.election.close();
        lost.get(30, SECONDS);
        b.leads();
    }

    @Test
    void masterNoticesOnReconnectThatItsNodeIsNowAnothers() throws Exception {
        cast.expectOverlap();
        Member a = cast.member("a").join().leads();
        Member b = cast.member("b").join().standsBy();

        a.link.cut();
        cast.delete("/master");
        b.leads();
        a.link.heal();
        assertThat(a.end(1)).isEqualTo(EndReason.NODE_DELETED);
        a.standsBy();
        assertThat(b.isMaster()).isTrue();
    }

    @Test
    void pausedMasterCannotWriteAfterItsSuccessor(LocalZooKeeper zooKeeper) throws Exception {
        try (ChildJvm child = ChildJvm.start(PausedMaster.class, zooKeeper.connectString(), cast.path)) {
            child.awaitLine("master", Duration.ofSeconds(60));
            child.pause();
            cast.member("b").join().leads();
            child.writeLine("write");
            child.resume();
            child.awaitLine("valid: false, refused", WAIT);
        }
        assertThat(cast.operator().checkExists().forPath(cast.path + "-late")).isNull();
    }

    static final class PausedMaster {
        public static void main(String[] args) throws Exception {
            try (SessionManager session = SessionManager.builder(args[0])
                    .sessionTimeout(SHORT_SESSION)
                    .build()) {
                Grant term = Election.builder(session, args[1]).join().awaitLeadership(WAIT);
                System.out.println("master");
                System.in.read();
                boolean valid = term.isValid();
                try {
                    term.write(Writes.transaction().create(args[1] + "-late", new byte[0]), WAIT);
                } catch (GrantLostException e) {
                    System.out.println("valid: " + valid + ", refused");
                }
            }
        }
    }
}
