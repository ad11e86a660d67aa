package dev.baton.election;

import static dev.baton.election.Cast.NEVER;
import static dev.baton.election.Cast.WAIT;
import static dev.baton.election.Cast.eventually;
import static dev.baton.election.Cast.throughout;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.baton.election.Cast.Member;
import dev.baton.election.internal.CandidateNode;
import dev.baton.election.internal.ElectionNodes;
import dev.baton.session.EndReason;
import dev.baton.session.GrantLostException;
import dev.baton.session.IncompatibleException;
import dev.baton.session.Writes;
import dev.baton.testkit.SeenRequest;
import java.time.Duration;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.data.Stat;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OutsideEditTest extends OnOneServer {
    @ParameterizedTest
    @ValueSource(strings = {"/master", "companion", "/epoch", "/candidates", "the tree"})
    void masterStepsDownAndLeadsAgainAfterTheDeletionOf(String what) throws Exception {
        Member a = cast.member("a").join().leads();

        long deletedAt = System.nanoTime();
        delete(what);
        assertThat(a.end(1)).isEqualTo(EndReason.NODE_DELETED);
        assertThat(a.term(2).token()).isEqualTo(cast.stat("/master").getCzxid());
        assertThat(Duration.ofNanos(a.electedAt - deletedAt))
                .as("the rejoin delay, and then the takeover delay")
                .isGreaterThanOrEqualTo(Duration.ofMillis(400));
        assertThat(cast.children("/epoch")).hasSize(1);
        assertThat(cast.children("/candidates")).hasSize(1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"/master", "/master /epoch", "the tree"})
    void deafMasterCannotWriteAfterTheDeletionOf(String what) throws Exception {
        Member a = deafMasterReplacedAfter(what);
        String target = cast.path + "-report";

        CompletableFuture<Throwable> outcome = new CompletableFuture<>();
        new Thread(() -> outcome.complete(catchThrowable(() ->
                        a.term(1).write(Writes.transaction().create(target, new byte[0]), WAIT))))
                .start();
        eventually(
                () -> a.link.requests().stream().anyMatch(seen -> seen.paths().contains(target)));
        a.link.heal();

        assertThat(outcome.get(30, SECONDS)).isInstanceOf(GrantLostException.class);
        assertThat(cast.operator().checkExists().forPath(target)).isNull();
    }

    @ParameterizedTest
    @ValueSource(strings = {"/master", "/master /epoch", "the tree"})
    void deafMasterCannotDeleteItsSuccessorsNodeAfterTheDeletionOf(String what) throws Exception {
        Member a = deafMasterReplacedAfter(what);
        Stat successors = cast.stat("/master");

        CompletableFuture<Void> gone = a.election.closeAsync().toCompletableFuture();
        eventually(() -> a.link.requests().stream().anyMatch(cast.masterWrite(SeenRequest.Kind.DELETE)));
        a.link.heal();
        gone.get(30, SECONDS);

        assertThat(cast.stat("/master")).isEqualTo(successors);
        assertThat(cast.children("/epoch")).hasSize(1);
    }

    @Test
    void standbyThatSawTheTreeVanishWaitsBeforeItLeads() throws Exception {
        cast.member("a").join(options -> options.rejoinDelay(NEVER)).leads();
        Member b =
                cast.member("b").join(options -> options.takeoverDelay(NEVER)).standsBy();

        delete("the tree");
        b.reaches(CandidateState.TAKING_OVER);
        throughout(Duration.ofMillis(200), () -> !b.isMaster());
    }

    @Test
    void winnerThatNeverLedDoesNotSpareItsSuccessorTheWait() throws Exception {
        cast.member("a").join(options -> options.rejoinDelay(NEVER)).leads();
        Member b =
                cast.member("b").join(options -> options.takeoverDelay(NEVER)).standsBy();
        delete("/master");
        b.reaches(CandidateState.TAKING_OVER);
        Member c =
                cast.member("c").join(options -> options.takeoverDelay(NEVER)).standsBy();

        b.election.close();
        c.reaches(CandidateState.TAKING_OVER);
        throughout(Duration.ofMillis(200), () -> !c.isMaster());
        assertThat(b.terms).isEmpty();
    }

    @Test
    void winnerWhoseNodeIsDeletedDuringTheDelayDoesNotLeadOnIt() throws Exception {
        cast.member("a").join(options -> options.rejoinDelay(NEVER)).leads();
        Member b = cast.member("b")
                .join(options -> options.takeoverDelay(Duration.ofMillis(1500)))
                .standsBy();
        delete("/master");
        b.reaches(CandidateState.TAKING_OVER);

        delete("/master");
        assertThat(b.term(1).token()).isEqualTo(cast.stat("/master").getCzxid());
    }

    @Test
    void standbyWhoseNodeIsDeletedStandsAgain() throws Exception {
        Member a = cast.member("a").join().leads();
        Member b = cast.member("b").join().standsBy();
        String node = ElectionNodes.inOrder(cast.children("/candidates")).get(1);

        cast.delete("/candidates/" + node);
        eventually(() -> a.election.candidates(WAIT).size() == 2);
        a.election.close();
        b.leads();
    }

    @Test
    void rewrittenNodesCostNoTermAndAreStillWatched() throws Exception {
        Member a = cast.member("a").join(options -> options.rejoinDelay(NEVER)).leads();
        Member b = cast.member("b").join().standsBy();

        cast.operator().setData().forPath(cast.path + "/master", "scribble".getBytes(UTF_8));
        throughout(Duration.ofMillis(200), a::isMaster);
        delete("companion");
        assertThat(a.end(1)).isEqualTo(EndReason.NODE_DELETED);
        b.leads();
    }

    @Test
    void masterCanStillStepDownAfterTheEpochWasRewritten() throws Exception {
        Member a = cast.member("a").join().leads();
        Member b = cast.member("b").join().standsBy();

        cast.operator().setData().forPath(cast.path + "/epoch", ElectionNodes.claimedEpoch());
        a.election.close();
        b.leads();
    }

    @Test
    void persistentCopiesOfCandidatesDoNotHoldUpAHandOver() throws Exception {
        for (int i = 0; i < CandidateNode.FRONT; i++) {
            cast.operator()
                    .create()
                    .creatingParentsIfNeeded()
                    .withMode(CreateMode.PERSISTENT_SEQUENTIAL)
                    .forPath(cast.path + "/candidates/" + UUID.randomUUID() + "-");
        }
        Member a = cast.member("a").join().leads();
        Member b = cast.member("b").join().standsBy();

        a.election.close();

        assertThat(b.election.awaitLeadership(WAIT).isValid()).isTrue();
    }

    @Test
    void masterNodeMadeByHandIsReportedUntilItIsDeleted() throws Exception {
        cast.operator().create().creatingParentsIfNeeded().forPath(cast.path + "/master");
        Member a = cast.member("a").join().reaches(CandidateState.FAILED);
        assertThat(a.election.failure().orElseThrow()).hasMessageContaining("not ephemeral");

        delete("/master");
        a.leads();
        assertThat(a.election.failure()).isEmpty();
    }

    @Test
    void newerFormatIsRefusedByNameAndLeftAlone() throws Exception {
        byte[] newer = "baton-election/2\nreleased".getBytes(UTF_8);
        cast.operator().create().creatingParentsIfNeeded().forPath(cast.path + "/epoch", newer);
        Member a = cast.member("a").join();

        assertThatThrownBy(() -> a.election.awaitLeadership(WAIT))
                .isInstanceOf(IncompatibleException.class)
                .hasMessageContaining("baton-election/2");
        assertThat(cast.stat("/epoch").getVersion()).isZero();
    }

    /** The first master, still believing in its term, while another leads. */
    private Member deafMasterReplacedAfter(String deletion) throws Exception {
        cast.expectOverlap();
        Member a = cast.member("a").join().leads();
        Member b = cast.member("b").join().standsBy();
        a.link.holdReplies();
        delete(deletion);
        b.leads();
        assertThat(a.isMaster()).isTrue();
        return a;
    }

    private void delete(String what) throws Exception {
        switch (what) {
            case "companion" -> cast.delete("/epoch/" + cast.children("/epoch").get(0));
            case "the tree" -> cast.delete("");
            default -> cast.delete(what.split(" "));
        }
    }
}
