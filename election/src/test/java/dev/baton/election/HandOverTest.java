package dev.baton.election;

import static dev.baton.election.Cast.NEVER;
import static dev.baton.election.Cast.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.election.Cast.Member;
import dev.baton.election.internal.ElectionNodes;
import dev.baton.testkit.SeenRequest;
import org.junit.jupiter.api.Test;

/** When a standby may claim without reading the epoch. */
class HandOverTest extends OnOneServer {
    @Test
    void standbyAnswersACleanStepDownWithItsClaim() throws Exception {
        Member a = cast.member("a").join().leads();
        Member b = watchingStandby();

        b.link.resetCounts();
        a.election.close();
        b.leads();
        assertThat(b.requestsButHeartbeats()).first().matches(cast.masterWrite(SeenRequest.Kind.CREATE));
    }

    @Test
    void epochWrittenApartFromTheDeletionIsNoStepDown() throws Exception {
        Member a = cast.member("a").join(options -> options.rejoinDelay(NEVER)).leads();
        Member b = watchingStandby();

        cast.operator().setData().forPath(cast.path + "/epoch", ElectionNodes.claimedEpoch());
        cast.delete("/master");
        a.end(1);
        b.reaches(CandidateState.TAKING_OVER);
        assertThat(b.terms).isEmpty();
    }

    @Test
    void lateClaimDoesNotSkipTheDelayThatALaterMasterEarned() throws Exception {
        Member a = cast.member("a").join().leads();
        Member b = watchingStandby();
        Member c = cast.member("c").join(options -> options.rejoinDelay(NEVER)).standsBy();

        b.link.holdReplies();
        a.election.close();
        c.leads();
        cast.delete("/master");
        c.end(1);
        b.link.heal();
        b.reaches(CandidateState.TAKING_OVER);
        assertThat(b.terms).isEmpty();
    }

    /** Its takeover delay never ends, so it leads only if it skips that. */
    private Member watchingStandby() throws Exception {
        Member b =
                cast.member("b").join(options -> options.takeoverDelay(NEVER)).standsBy();
        eventually(() -> {
            var sent = b.requestsButHeartbeats();
            return sent.get(sent.size() - 1).paths().contains(cast.path + "/epoch");
        });
        // Replies keep their order, so the epoch has been read after this.
        b.session.curator().checkExists().forPath("/");
        return b;
    }
}
