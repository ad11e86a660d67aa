package dev.baton.election;

import static dev.baton.election.Cast.SHORT_SESSION;
import static dev.baton.election.Cast.WAIT;
import static dev.baton.election.Cast.eventually;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.election.Cast.Member;
import dev.baton.session.EndReason;
import dev.baton.session.Grant;
import dev.baton.session.OutcomeUnknownException;
import dev.baton.session.Writes;
import dev.baton.testkit.LocalZooKeeper;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** Tests that restart their servers or count what the servers hold. */
@Execution(ExecutionMode.CONCURRENT)
class OwnServersTest {
    @Test
    void rollingRestartKeepsTheTerm() throws Exception {
        try (LocalZooKeeper ensemble = LocalZooKeeper.ensemble(3);
                Cast cast = new Cast(ensemble)) {
            Member a = cast.member("a", Duration.ofSeconds(20)).join().leads();
            Member b = cast.member("b", Duration.ofSeconds(20)).join().standsBy();

            for (int server = 0; server < 3; server++) {
                ensemble.restart(server);
                // As an operator would, wait for health before the next.
                eventually(() -> a.term(1).timeLeft().toSeconds() >= 12 && canWrite(a.term(1)));
            }
            b.standsBy();
            assertThat(a.election.leadership()).containsSame(a.term(1));
            assertThat(a.ends).isEmpty();
            assertThat(b.terms).isEmpty();
        }
    }

    @Test
    void sixCandidatesSettleOnOneMasterAndFallSilentAfterTheQuorumBreaks() throws Exception {
        try (LocalZooKeeper ensemble = LocalZooKeeper.ensemble(3);
                Cast cast = new Cast(ensemble)) {
            List<Member> members = IntStream.range(0, 6)
                    .mapToObj(i -> cast.member("m" + i).join())
                    .toList();
            for (int round = 0; round < 2; round++) {
                eventually(() -> isSettled(members));
                // Some hear of this hand-over only after the outage, when it is long over.
                members.subList(3 * round, 3 * round + 3).forEach(member -> member.link.holdReplies());
                members.forEach(member -> member.election.resign());
                ensemble.stop(round);
                ensemble.stop(round + 1);
                members.forEach(member -> member.link.heal());
                ensemble.start(round);
                ensemble.start(round + 1);
            }

            eventually(() -> {
                members.forEach(member -> member.link.resetCounts());
                Thread.sleep(500);
                return isSettled(members)
                        && members.stream()
                                .allMatch(
                                        member -> member.requestsButHeartbeats().isEmpty());
            });
            assertThat(cast.children("/candidates")).hasSize(6);
            assertThat(cast.children("/epoch")).hasSize(1);
        }
    }

    @Test
    void outageLongerThanTheSessionEndsTheTermAndHeals() throws Exception {
        try (LocalZooKeeper zooKeeper = LocalZooKeeper.start();
                Cast cast = new Cast(zooKeeper)) {
            Member a = cast.member("a", SHORT_SESSION).join().leads();

            zooKeeper.stopAll();
            assertThat(a.end(1)).isEqualTo(EndReason.LEASE_LAPSED);
            a.abandonSession();
            zooKeeper.startAll();

            // The restarted server gives the old session's master node a fresh timeout.
            a.term(2);
            assertThat(cast.stat("/master").getCzxid()).isGreaterThan(a.term(1).token());
        }
    }

    @Test
    void joiningAndLeavingLeaksNoWatchNodeOrGauge() throws Exception {
        try (LocalZooKeeper zooKeeper = LocalZooKeeper.start();
                Cast cast = new Cast(zooKeeper)) {
            Member a = cast.member("a");
            a.session.awaitConnected(WAIT);
            int baseline = zooKeeper.watchCount();
            Election master = Election.builder(a.session, cast.path).join();
            master.awaitLeadership(WAIT);

            for (int batch = 0; batch < 50; batch++) {
                List<Election> passers = IntStream.range(0, 6)
                        .mapToObj(i -> Election.builder(a.session, cast.path).join())
                        .toList();
                try (ElectionObserver observer = Election.observe(a.session, cast.path)) {
                    // Each read lets the candidates get a little further before they are closed.
                    for (int reads = batch % 4; reads > 0; reads--) {
                        observer.candidates(WAIT);
                    }
                }
                for (var left : passers.stream().map(Election::closeAsync).toList()) {
                    left.toCompletableFuture().get(30, SECONDS);
                }
            }
            assertThat(cast.children("/candidates")).hasSize(1);
            master.closeAsync().toCompletableFuture().get(30, SECONDS);

            eventually(() -> zooKeeper.watchCount() == baseline);
            assertThat(cast.children("/epoch")).isEmpty();
            assertThat(a.meters.get("baton.election.masterless").gauge().value())
                    .isZero();
        }
    }

    private static boolean isSettled(List<Member> members) {
        return members.stream().filter(Member::isMaster).count() == 1
                && members.stream()
                                .filter(member -> member.election.state() == CandidateState.STANDBY)
                                .count()
                        == members.size() - 1;
    }

    private static boolean canWrite(Grant term) throws InterruptedException {
        try {
            term.write(Writes.transaction().check("/elections", -1), WAIT);
            return true;
        } catch (OutcomeUnknownException reconnecting) {
            return false;
        }
    }
}
