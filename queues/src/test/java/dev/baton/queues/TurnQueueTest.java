package dev.baton.queues;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.baton.session.DeadlineExceededException;
import dev.baton.session.EndReason;
import dev.baton.session.Grant;
import dev.baton.session.GrantLostException;
import dev.baton.session.Participant;
import dev.baton.session.SessionManager;
import dev.baton.testkit.Link;
import dev.baton.testkit.LocalZooKeeper;
import dev.baton.testkit.ZooKeeperExtension;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

@ExtendWith(ZooKeeperExtension.class)
@Execution(ExecutionMode.CONCURRENT)
class TurnQueueTest {
    private static final Duration LONG = Duration.ofSeconds(30);

    private final String path = "/turns/" + UUID.randomUUID();
    private final MeterRegistry meters = new SimpleMeterRegistry();
    private SessionManager session;
    private SessionManager faulty;
    private Link link;
    private TurnQueue turns;
    private TurnQueue others;

    @BeforeEach
    void connect(LocalZooKeeper zooKeeper, Link link) {
        this.link = link;
        session = SessionManager.builder(zooKeeper.connectString())
                .meterRegistry(meters)
                .build();
        faulty = SessionManager.builder(link.connectString()).build();
        turns = TurnQueue.of(session, path);
        others = TurnQueue.of(faulty, path);
    }

    @AfterEach
    void close() {
        session.close();
        faulty.close();
    }

    @Test
    void ticketsKnowTheirPositionAndTakeTurnsInOrder() throws Exception {
        Ticket first = turns.join("eu", LONG);
        Ticket second = others.join("us", LONG);
        Ticket third = turns.join("asia", LONG);
        Grant turn = first.awaitTurn(LONG);
        assertThat(List.of(first.position(LONG), second.position(LONG), third.position(LONG)))
                .containsExactly(0, 1, 2);
        assertThat(others.participants(LONG)).extracting(Participant::label).containsExactly("eu", "us", "asia");

        assertThatThrownBy(() -> second.awaitTurn(Duration.ofSeconds(1)))
                .isInstanceOf(DeadlineExceededException.class)
                .hasMessageContaining("\"eu\"");
        first.close();
        assertThat(turn.isValid()).isFalse();
        assertThat(second.awaitTurn(LONG).token()).isGreaterThan(turn.token());
        assertThat(third.position(LONG)).isOne();

        third.close();
        assertThatThrownBy(() -> third.awaitTurn(LONG)).isInstanceOf(GrantLostException.class);
        assertThatThrownBy(() -> first.position(LONG)).isInstanceOf(GrantLostException.class);
        assertThat(meters.get("baton.turn.hold").timer().count()).isOne();
    }

    @Test
    void submittedTasksRunOneAtATimeInOrderEvenOnAFreshPath() {
        List<Integer> order = new ArrayList<>();
        List<CompletableFuture<Boolean>> results = IntStream.range(0, 200)
                .mapToObj(i -> turns.submit("task " + i, turn -> turn.isValid() && order.add(i)))
                .toList();
        assertThat(results).allMatch(CompletableFuture::join);
        assertThat(order).hasSize(200).isSorted();
    }

    @Test
    void aTaskThatThrowsOrIsCancelledFreesTheQueue() throws Exception {
        Ticket blocker = others.join("blocker", LONG);
        AtomicBoolean ran = new AtomicBoolean();
        CompletableFuture<Boolean> cancelled = turns.submit("cancelled", turn -> ran.getAndSet(true));
        CompletableFuture<Object> failing = turns.submit("failing", turn -> {
            throw new IOException("disk full");
        });
        CompletableFuture<String> last = turns.submit("last", turn -> "done");
        cancelled.cancel(false);
        blocker.close();
        assertThat(last.get()).isEqualTo("done");
        assertThatThrownBy(failing::get).hasCauseInstanceOf(IOException.class);
        assertThat(ran).isFalse();
    }

    @Test
    void cancellingARunningTaskKeepsItsTurnUntilItReturns() throws Exception {
        CompletableFuture<Grant> started = new CompletableFuture<>();
        CompletableFuture<String> mayReturn = new CompletableFuture<>();
        CompletableFuture<String> task = turns.submit("slow", turn -> {
            started.complete(turn);
            return mayReturn.get();
        });
        Grant turn = started.get();
        task.cancel(true);
        assertThat(turn.isValid()).isTrue();
        mayReturn.complete("");
        assertThat(turn.whenEnded()).succeedsWithin(LONG).isEqualTo(EndReason.RELEASED);
    }

    @Test
    void participantsLeaveWithTheirSessionAndAreTold() throws Exception {
        Grant turn = others.join("holder", LONG).awaitTurn(LONG);
        Ticket doomed = others.join("waiter", LONG);
        Ticket survivor = turns.join("survivor", LONG);
        link.expireSession();
        assertThat(survivor.awaitTurn(LONG).isValid()).isTrue();
        assertThat(turn.whenEnded()).succeedsWithin(LONG).isEqualTo(EndReason.SESSION_ENDED);
        assertThatThrownBy(() -> doomed.awaitTurn(LONG)).isInstanceOf(GrantLostException.class);
    }

    @Test
    void aJoinThatTimesOutKeepsNoPlace() throws Exception {
        others.join("first", LONG);
        link.holdReplies();
        assertThatThrownBy(() -> others.join("late", Duration.ofMillis(300)))
                .isInstanceOf(DeadlineExceededException.class);
        await().atMost(LONG).until(() -> turns.participants(LONG).size() == 2);
        link.heal();
        await().atMost(LONG).until(() -> turns.participants(LONG).size() == 1);
    }
}
