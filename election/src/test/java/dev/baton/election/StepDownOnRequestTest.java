package dev.baton.election;

import static dev.baton.election.Cast.WAIT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.election.Cast.Member;
import dev.baton.session.EndReason;
import dev.baton.session.Grant;
import dev.baton.session.ReleaseOutcome;
import dev.baton.session.SessionManager;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;

class StepDownOnRequestTest extends OnOneServer {
    @Test
    void theMasterResignsCleanlyAndItsSuccessorWaitsForItsListener() throws Exception {
        Member master = cast.member("master")
                .join(options -> options.stepDownTimeout(Cast.NEVER))
                .leads();
        Member standby = cast.member("standby")
                .join(options -> options.takeoverDelay(Cast.NEVER))
                .standsBy();
        CountDownLatch workStopped = new CountDownLatch(1);
        cast.closing(workStopped::countDown);
        master.onRevoked = workStopped::await;
        SessionManager operator = cast.member("operator").session;
        long token = master.term(1).token();

        assertThat(Election.askToStepDown(operator, cast.path, token, WAIT)).isEqualTo(ReleaseOutcome.GRANT_ENDED);
        assertThat(master.end(1)).isEqualTo(EndReason.RELEASED);
        assertThat(standby.terms).isEmpty();

        workStopped.countDown();
        Grant next = standby.term(1);
        master.standsBy();
        assertThat(Election.askToStepDown(operator, cast.path, token, WAIT)).isEqualTo(ReleaseOutcome.NOT_HELD);
        assertThat(Election.forceStepDown(operator, cast.path, token, WAIT)).isFalse();
        assertThat(next.isValid()).isTrue();
    }

    @Test
    void aWinnerGivesWayDuringItsTakeoverDelay() throws Exception {
        Member first = cast.member("first")
                .join(options -> options.rejoinDelay(Cast.NEVER))
                .leads();
        Member second = cast.member("second")
                .join(options -> options.takeoverDelay(Cast.NEVER).rejoinDelay(Cast.NEVER))
                .standsBy();
        assertThat(Election.forceStepDown(
                        first.session, cast.path, first.term(1).token(), WAIT))
                .isTrue();
        assertThat(first.end(1)).isEqualTo(EndReason.NODE_DELETED);
        second.reaches(CandidateState.TAKING_OVER);

        assertThat(Election.askToStepDown(
                        first.session, cast.path, cast.stat("/master").getCzxid(), WAIT))
                .isEqualTo(ReleaseOutcome.RELEASED);
        assertThat(second.terms).isEmpty();
    }

    @Test
    void aMasterThatIsCutOffDoesNotAnswerAndCanBeForcedOut() throws Exception {
        Member master = cast.member("master").join().leads();
        Member standby = cast.member("standby").join().standsBy();
        long token = master.term(1).token();
        master.link.blackhole();
        cast.expectOverlap();

        assertThat(Election.askToStepDown(standby.session, cast.path, token, Duration.ofSeconds(3)))
                .isEqualTo(ReleaseOutcome.NO_ANSWER);
        assertThat(Election.forceStepDown(standby.session, cast.path, token, WAIT))
                .isTrue();
        assertThat(standby.term(1).token()).isGreaterThan(token);
    }
}
