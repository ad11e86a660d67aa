package dev.baton.election;

import static dev.baton.election.Cast.NEVER;
import static dev.baton.election.Cast.WAIT;
import static dev.baton.election.Cast.eventually;
import static dev.baton.election.Cast.throughout;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.election.Cast.Member;
import dev.baton.election.internal.CandidateNode;
import dev.baton.session.ClosedException;
import dev.baton.session.DeadlineExceededException;
import dev.baton.session.EndReason;
import dev.baton.session.Grant;
import dev.baton.session.InvalidInputException;
import dev.baton.session.LimitExceededException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ElectionTest extends OnOneServer {
    @Test
    void firstMasterDoesNotWaitAndItsTokenIsTheMasterNodesZxid() throws Exception {
        Member a = cast.member("a").join(options -> options.takeoverDelay(NEVER));
        Grant term = a.election.awaitLeadership(WAIT);

        assertThat(term.token()).isEqualTo(cast.stat("/master").getCzxid());
        assertThat(a.election.leadership()).containsSame(a.term(1));
        assertThat(a.election.state()).isEqualTo(CandidateState.MASTER);
    }

    @Test
    void standbyTimesOutAndGoesOnStanding() throws Exception {
        Member a = cast.member("a").join().leads();
        Member b = cast.member("b").join().standsBy();

        assertThatThrownBy(() -> b.election.awaitLeadership(Duration.ofMillis(50)))
                .isInstanceOf(DeadlineExceededException.class)
                .hasMessageContaining("standby");
        b.election.resign();
        a.election.close();
        assertThat(b.election.awaitLeadership(WAIT).isValid()).isTrue();
    }

    @ParameterizedTest
    @ValueSource(strings = {"resign", "close", "close the session"})
    void cleanStepDownWaitsForRevokedAndSkipsTheTakeoverDelay(String how) throws Exception {
        CountDownLatch stopped = new CountDownLatch(1);
        Member a = cast.member("a").join(options -> options.rejoinDelay(NEVER)).leads();
        a.onRevoked = stopped::await;
        Member b =
                cast.member("b").join(options -> options.takeoverDelay(NEVER)).standsBy();

        Runnable stepDown = switch (how) {
            case "resign" -> a.election::resign;
            case "close" -> a.election::close;
            default -> a.session::close;
        };
        new Thread(stepDown).start();
        assertThat(a.end(1)).isEqualTo(how.endsWith("session") ? EndReason.SESSION_ENDED : EndReason.RELEASED);
        throughout(
                Duration.ofMillis(200),
                () -> cast.stat("/master").getCzxid() == a.term(1).token());

        stopped.countDown();
        b.leads();
    }

    @Test
    void stuckRevokedHoldsOthersUpOnlyForTheLimitAndKeepsItsOwnCandidateOut() throws Exception {
        CountDownLatch stopped = new CountDownLatch(1);
        Member a = cast.member("a")
                .join(options -> options.stepDownTimeout(Duration.ofMillis(200)))
                .leads();
        a.onRevoked = stopped::await;
        Member b = cast.member("b").join().standsBy();

        long resignedAt = System.nanoTime();
        a.election.resign();
        b.leads();
        assertThat(Duration.ofNanos(b.electedAt - resignedAt))
                .as("the limit, and then the takeover delay")
                .isGreaterThanOrEqualTo(Duration.ofMillis(500));

        b.election.closeAsync().toCompletableFuture().get(30, SECONDS);
        throughout(Duration.ofMillis(500), () -> cast.stat("/master") == null);
        assertThat(a.election.state()).isEqualTo(CandidateState.STEPPING_DOWN);
        stopped.countDown();
        a.term(2);
    }

    @Test
    void resigningLetsAnotherGoFirstEvenWithNoRejoinDelay() {
        Member a = cast.member("a")
                .join(options -> options.rejoinDelay(Duration.ZERO))
                .leads();
        Member b = cast.member("b").join().standsBy();
        b.link.delay(Duration.ofMillis(10));

        a.election.resign();
        assertThat(a.term(1).isValid()).isFalse();
        b.leads();
        a.standsBy();
        assertThat(a.terms).hasSize(1);
    }

    @Test
    void loneCandidateLeadsAgainAfterItsRejoinDelay() {
        Member a = cast.member("a")
                .join(options -> options.rejoinDelay(Duration.ofMillis(600)))
                .leads();
        long resignedAt = System.nanoTime();
        a.election.resign();

        assertThat(a.term(2).token()).isGreaterThan(a.term(1).token());
        assertThat(Duration.ofNanos(a.electedAt - resignedAt)).isGreaterThanOrEqualTo(Duration.ofMillis(600));
    }

    @Test
    void candidateWhoseElectedThrowsMakesWayForAnother() {
        Member b = cast.member("b");
        Member a = cast.member("a");
        a.onElected = () -> {
            b.join().standsBy();
            throw new AssertionError("cannot start");
        };
        a.join();

        assertThat(a.end(1)).isEqualTo(EndReason.RELEASED);
        b.leads();
        a.standsBy();
    }

    @Test
    void candidateThatKeepsThrowingBacksOffFurtherEachTime() {
        List<Long> starts = new CopyOnWriteArrayList<>();
        cast.member("a")
                .join(options -> options.runWhileLeader(term -> {
                    starts.add(System.nanoTime());
                    throw new IllegalStateException("cannot start");
                }));

        eventually(() -> starts.size() >= 3);
        assertThat(Duration.ofNanos(starts.get(2) - starts.get(1))).isGreaterThanOrEqualTo(Duration.ofMillis(500));
    }

    @Test
    void taskIsInterruptedAndAwaitedBeforeTheNextTerm() throws Exception {
        AtomicInteger starts = new AtomicInteger();
        CountDownLatch interrupted = new CountDownLatch(1);
        CountDownLatch cleanedUp = new CountDownLatch(1);
        Member a = cast.member("a")
                .join(options -> options.runWhileLeader(term -> {
                    starts.incrementAndGet();
                    try {
                        Thread.sleep(NEVER.toMillis());
                    } finally {
                        interrupted.countDown();
                        cleanedUp.await();
                    }
                }));
        eventually(() -> starts.get() == 1);

        cast.delete("/master");
        assertThat(interrupted.await(30, SECONDS)).isTrue();
        throughout(Duration.ofMillis(500), () -> cast.stat("/master") == null);
        cleanedUp.countDown();
        eventually(() -> starts.get() == 2 && a.isMaster());
    }

    @Test
    void taskThatReturnsResigns() {
        Member b = cast.member("b");
        Member a = cast.member("a")
                .join(options -> options.rejoinDelay(NEVER)
                        .runWhileLeader(term -> b.join().standsBy()));

        assertThat(a.end(1)).isEqualTo(EndReason.RELEASED);
        b.leads();
    }

    @Test
    void closeWaitsForTheTaskAndLeavesOnlyTheEpoch() throws Exception {
        CountDownLatch started = new CountDownLatch(1);
        AtomicBoolean finished = new AtomicBoolean();
        Member a = cast.member("a")
                .join(options -> options.runWhileLeader(term -> {
                    try {
                        started.countDown();
                        Thread.sleep(NEVER.toMillis());
                    } finally {
                        Thread.sleep(100);
                        finished.set(true);
                    }
                }));
        assertThat(started.await(30, SECONDS)).isTrue();

        a.election.close();
        assertThat(finished).isTrue();
        a.election.closeAsync().toCompletableFuture().get(30, SECONDS);
        assertThat(cast.stat("/master")).isNull();
        assertThat(cast.children("/epoch")).isEmpty();
        assertThat(cast.children("/candidates")).isEmpty();
        assertThat(a.election.state()).isEqualTo(CandidateState.CLOSED);
        assertThatThrownBy(() -> a.election.awaitLeadership(WAIT)).isInstanceOf(ClosedException.class);
    }

    @Test
    void listenerMayCloseItsOwnElection() {
        Member a =
                cast.member("a").join(options -> options.stepDownTimeout(NEVER)).leads();
        Member b = cast.member("b").join().standsBy();
        a.onRevoked = a.election::close;

        a.election.resign();
        b.leads();
    }

    @Test
    void closingTheSessionWakesAWaiter() {
        cast.member("a").join().leads();
        Member b = cast.member("b").join().standsBy();
        CompletableFuture.delayedExecutor(50, MILLISECONDS).execute(b.session::close);

        assertThatThrownBy(() -> b.election.awaitLeadership(NEVER)).isInstanceOf(ClosedException.class);
        b.reaches(CandidateState.CLOSED);
    }

    @Test
    void blockedListenerDelaysNeitherTheLossNorAnotherElection() throws Exception {
        CountDownLatch unblock = new CountDownLatch(1);
        Member a = cast.member("a");
        a.onElected = unblock::await;
        a.join().leads();

        cast.delete("/master");
        eventually(() -> !a.isMaster());
        Election other = Election.builder(a.session, cast.path + "-other").join();
        assertThat(other.awaitLeadership(WAIT).isValid()).isTrue();
        assertThat(a.ends).isEmpty();
        unblock.countDown();
        assertThat(a.end(1)).isEqualTo(EndReason.NODE_DELETED);
    }

    @Test
    void candidatesWithOneIdGiveOneMaster() throws Exception {
        Member first = cast.member("twin").join().leads();
        Member sameSession = first.twinOnSameSession().join().standsBy();
        Member otherSession = cast.member("twin").join().standsBy();

        assertThat(first.election.candidates(WAIT))
                .extracting(Candidate::isMaster)
                .containsExactly(true, false, false);
        sameSession.election.closeAsync().toCompletableFuture().get(30, SECONDS);
        assertThat(cast.stat("/master").getCzxid()).isEqualTo(first.term(1).token());
        first.election.close();
        otherSession.leads();
    }

    @Test
    void listsCandidatesWithTheirDataAndSkipsStrangers() throws Exception {
        Member a = cast.member("a").join().leads();
        cast.member("b")
                .join(options -> options.candidateId(" nœud 2\r\n").data("two\nlines"))
                .standsBy();
        cast.operator().create().forPath(cast.path + "/candidates/notes");

        List<Candidate> candidates = a.election.candidates(WAIT);
        assertThat(candidates).extracting(Candidate::id).containsExactly("a", "nœud 2");
        assertThat(candidates).extracting(Candidate::data).containsExactly("a:8080", "two\nlines");
        assertThat(candidates.get(0).sessionId()).isEqualTo(a.link.sessionId());
    }

    @Test
    void handOverWakesOnlyTheFrontOfALargeElectionAndEveryoneGetsATurn() throws Exception {
        List<Member> members = new ArrayList<>(List.of(cast.member("m0").join().leads()));
        for (int i = 1; i < 10; i++) {
            members.add(cast.member("m" + i).join().standsBy());
        }
        Member last = members.get(9);
        last.link.resetCounts();

        members.remove(0).election.close();
        eventually(() -> members.stream().anyMatch(Member::isMaster));
        throughout(Duration.ofMillis(200), () -> last.requestsButHeartbeats().isEmpty());
        while (!members.isEmpty()) {
            eventually(() -> members.stream().anyMatch(Member::isMaster));
            Member master = members.stream().filter(Member::isMaster).findAny().orElseThrow();
            master.election.close();
            members.remove(master);
        }
    }

    @Test
    void standbyThatMovesUpWatchesOnlyTheOneThatIsNewAheadOfIt() throws Exception {
        List<Member> members = new ArrayList<>(List.of(cast.member("m0").join().leads()));
        for (int i = 1; i < CandidateNode.FRONT + 2; i++) {
            members.add(cast.member("m" + i).join().standsBy());
        }
        Member last = members.get(CandidateNode.FRONT + 1);
        last.link.resetCounts();

        members.get(1).election.close();

        eventually(() -> last.requestsButHeartbeats().size() >= 2);
        throughout(Duration.ofMillis(200), () -> last.requestsButHeartbeats().size() == 2);
    }

    @Test
    void metersFollowTheTerms() throws Exception {
        Member a = cast.member("a").join(options -> options.rejoinDelay(NEVER)).leads();
        Member b = cast.member("b").join().standsBy();
        assertThat(gauge(a, "master")).isEqualTo(1);
        assertThat(gauge(b, "master")).isZero();
        assertThat(gauge(b, "masterless")).isZero();

        cast.delete("/master");
        a.end(1);
        b.leads();
        assertThat(gauge(a, "master")).isZero();
        assertThat(gauge(a, "masterless")).isPositive();
        assertThat(a.meters
                        .get("baton.election.terms.won")
                        .tag("path", cast.path)
                        .counter()
                        .count())
                .isEqualTo(1);
        assertThat(a.meters
                        .get("baton.election.terms.ended")
                        .tag("reason", "node_deleted")
                        .counter()
                        .count())
                .isEqualTo(1);
        assertThat(b.meters.get("baton.election.takeover").timer().totalTime(MILLISECONDS))
                .isGreaterThanOrEqualTo(300);
    }

    @Test
    void refusesBadOptionsAtOnce() {
        Member a = cast.member("a");
        Election.Builder builder = Election.builder(a.session, cast.path).listener(a);

        assertThatThrownBy(() -> Election.builder(a.session, "billing")).isInstanceOf(InvalidInputException.class);
        assertThatThrownBy(() -> builder.candidateId(" ")).isInstanceOf(InvalidInputException.class);
        assertThatThrownBy(() -> builder.candidateId("a\nb")).hasMessageContaining("one line");
        assertThatThrownBy(() -> builder.candidateId("x".repeat(1025))).isInstanceOf(LimitExceededException.class);
        assertThatThrownBy(() -> builder.data("x".repeat(4097))).isInstanceOf(LimitExceededException.class);
        assertThatThrownBy(() -> builder.takeoverDelay(Duration.ofSeconds(-1))).hasMessageContaining("takeoverDelay");
        assertThatThrownBy(() -> builder.listener(a)).hasMessageContaining("one listener");
        a.session.close();
        assertThatThrownBy(builder::join).isInstanceOf(ClosedException.class);
    }

    private static double gauge(Member member, String name) {
        return member.meters.get("baton.election." + name).gauge().value();
    }
}
