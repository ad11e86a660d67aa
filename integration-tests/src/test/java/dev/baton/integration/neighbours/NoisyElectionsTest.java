package dev.baton.integration.neighbours;

import static dev.baton.integration.neighbours.Neighbour.WAIT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.baton.election.CandidateState;
import dev.baton.election.Election;
import dev.baton.election.ElectionObserver;
import dev.baton.locks.FairLock;
import dev.baton.session.LimitExceededException;
import dev.baton.session.SessionManager;
import dev.baton.testkit.Link;
import dev.baton.testkit.ZooKeeperExtension;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** Candidates and observers, made and closed as fast as a loop can. */
@ExtendWith(ZooKeeperExtension.class)
@Execution(ExecutionMode.CONCURRENT)
class NoisyElectionsTest {
    private static final int LARGEST_DATA = 4096;

    private final String path = "/" + UUID.randomUUID().toString().substring(0, 8);

    @Test
    void loopsOfEveryCallStayInTheHeapWhileCallbacksAreStuck(Link link) throws Exception {
        Neighbour.assertUndisturbedBy(Loops.class, link, 10, path);
    }

    static final class Loops implements Neighbour.Load {
        @Override
        public void run(SessionManager session, String path, CompletableFuture<Void> callbacksMayRun) throws Exception {
            for (int i = 0; i < 100_000; i++) {
                Election.observe(session, path + "/observed/" + i).close();
            }
            for (int i = 0; i < 25_000; i++) {
                Election.builder(session, path + "/joined")
                        .data("x".repeat(LARGEST_DATA))
                        .stepDownTimeout(Duration.ZERO)
                        .join()
                        .close();
            }
            Election master = Election.builder(session, path + "/led").join();
            master.awaitLeadership(WAIT);
            for (int i = 0; i < 1_000_000; i++) {
                master.closeAsync();
            }
            FairLock.of(session, path + "/free").acquire(WAIT);
        }
    }

    @Test
    void listenersThatNeverGetToRunAreRefusedInTheEnd(Link link) throws Exception {
        Neighbour.assertUndisturbedBy(Listeners.class, link, 10, path);
    }

    static final class Listeners implements Neighbour.Load {
        @Override
        public void run(SessionManager session, String path, CompletableFuture<Void> callbacksMayRun) throws Exception {
            ElectionObserver observer = Election.observe(session, path + "/observed");
            assertThatThrownBy(() -> IntStream.range(0, 1_000_000).forEach(i -> observer.addListener(view -> {})))
                    .isInstanceOf(LimitExceededException.class);
            callbacksMayRun.complete(null);
            FairLock.of(session, path + "/free").acquire(WAIT);
        }
    }

    @Test
    void hundredsOfCandidatesWithTheLargestDataStandAndAreListed(Link link) throws Exception {
        Neighbour.assertUndisturbedBy(Crowd.class, link, 10, path);
    }

    static final class Crowd implements Neighbour.Load {
        @Override
        public void run(SessionManager session, String path, CompletableFuture<Void> callbacksMayRun) throws Exception {
            List<Election> crowd = Stream.generate(() -> Election.builder(session, path + "/crowd")
                            .data("x".repeat(LARGEST_DATA))
                            .join())
                    .limit(200)
                    .toList();
            await().atMost(WAIT)
                    .until(() -> crowd.stream()
                                    .filter(each -> each.state() == CandidateState.STANDBY)
                                    .count()
                            == 199);
            assertThat(crowd.get(0).candidates(WAIT)).hasSize(200);
        }
    }
}
