package dev.baton.session.internal.line;

import static dev.baton.session.internal.line.ScriptedSession.TIMEOUT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.session.EndReason;
import dev.baton.session.internal.recipe.LeasedGrant;
import java.time.Duration;
import org.apache.zookeeper.KeeperException.Code;
import org.junit.jupiter.api.Test;

/** Orders of replies and moments in time that a real server gives too rarely to test on. */
class ContenderTest {
    private final ScriptedSession session = new ScriptedSession();

    @Test
    void theClockAloneEndsAGrant() {
        LeasedGrant grant = holder().granted().join();
        session.pass(TIMEOUT.minus(TIMEOUT.dividedBy(20)).minusNanos(1));
        assertThat(grant.isValid()).isTrue();
        session.pass(Duration.ofNanos(1));
        assertThat(grant.isValid()).isFalse();
        assertThat(grant.ended()).isCompletedWithValue(EndReason.LEASE_LAPSED);
    }

    @Test
    void aListingReadAfterALongPauseGrantsNothing() {
        Contender contender = join();
        String name = session.answerCreate(0);
        session.pass(TIMEOUT);
        session.answerListing(name);
        assertThat(contender.placed()).isCompleted();
        assertThat(contender.granted()).isNotDone();
    }

    @Test
    void aMissingParentCostsOneMoreRoundTrip() {
        Contender contender = join();
        session.refuse(Code.NONODE); // The create.
        session.refuse(Code.NONODE); // The listing behind it.
        assertThat(session.unanswered())
                .as("the parent, the node and a listing")
                .isEqualTo(3);

        session.refuse(Code.NODEEXISTS); // Another client was quicker.
        session.answerListing(session.answerCreate(0));
        assertThat(contender.granted()).isCompleted();
    }

    @Test
    void theNextNumberAfterAReleasedHolderHoldsWithoutAListing() {
        Contender holder = holder();
        Contender next = join();
        session.answerListing(); // The holder's watch on its own node, which goes ahead of the create.
        holder.leave();
        session.answerCreate(1);
        assertThat(next.granted()).isCompleted();
    }

    @Test
    void theNextNumberProvesNothingAfterALostConnection() {
        Contender holder = holder();
        holder.watchOwnNode();
        holder.leave();
        Contender next = join();
        session.loseReply(); // The holder's watch on its own node.
        session.loseReply(); // Its delete, which was applied.

        // The empty parent was reaped, and another session has made it anew and holds the lock.
        String name = session.answerCreate(1);
        session.answerListing("_c_other-lock-0000000000", name);

        assertThat(next.placed()).isCompleted();
        assertThat(next.granted()).isNotDone();
    }

    @Test
    void theNextNumberNeedsNoWatchIfNoNewParentCouldHaveReachedIt() {
        Contender next = behindReleasedHolder();
        session.answerCreate(501, 1_501);
        assertThat(next.granted()).isCompleted();
    }

    @Test
    void theNextNumberProvesNothingIfANewParentCouldHaveReachedIt() {
        Contender next = behindReleasedHolder();
        // One transaction for each of the numbers 0 to 500 fits in between.
        String name = session.answerCreate(501, 1_502);
        assertThat(next.granted()).isNotDone();

        session.loseReply(); // The holder's delete.
        session.answerListing("_c_other-lock-0000000500", name);
        assertThat(next.placed()).isCompleted();
        assertThat(next.granted()).isNotDone();
    }

    /** Its create is the next request to be answered. */
    private Contender behindReleasedHolder() {
        Contender holder = join();
        session.answerListing(session.answerCreate(500, 1_000));
        Contender next = join();
        holder.leave();
        return next;
    }

    private Contender join() {
        return Contender.join(session.core, "/lock", Role.MUTEX, "test", true);
    }

    private Contender holder() {
        Contender holder = join();
        session.answerListing(session.answerCreate(0));
        assertThat(holder.granted()).isCompleted();
        return holder;
    }
}
