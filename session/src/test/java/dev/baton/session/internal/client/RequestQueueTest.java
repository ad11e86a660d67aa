package dev.baton.session.internal.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.baton.session.SessionState;
import dev.baton.session.internal.runtime.Meters;
import dev.baton.session.internal.runtime.SerialLoop;
import dev.baton.session.internal.wire.Limits;
import dev.baton.session.internal.wire.Op;
import dev.baton.session.internal.wire.Overhead;
import dev.baton.session.internal.wire.Request;
import dev.baton.session.internal.wire.Result;
import dev.baton.session.internal.wire.Wire;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.zookeeper.KeeperException.Code;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Orders of replies and events that a real server gives too rarely to test on. */
class RequestQueueTest {
    private static final class ScriptedWire implements Wire {
        final List<Request<?>> sent = new CopyOnWriteArrayList<>();
        final List<Consumer<Code>> failures = new CopyOnWriteArrayList<>();

        @Override
        public <T> void send(Request<T> request, Consumer<Result<T>> onResult) {
            if (!(request instanceof Request.Sync)) {
                sent.add(request);
                failures.add(code -> onResult.accept(Result.failed(code)));
            }
        }

        @Override
        public void dropConnection() {}

        @Override
        public long lastZxid() {
            return 0;
        }
    }

    private static final Request<?> READ = new Request.Exists("/a", false);
    private static final Request<?> WRITE = Request.write(Op.delete("/a"));

    private final SerialLoop loop = new SerialLoop();
    private final Core core = new Core(
            loop,
            Runnable::run,
            new Random(1),
            new Meters(new SimpleMeterRegistry(), "test"),
            new Core.Settings(Duration.ofHours(1), "test", Overhead.PLAIN));
    private final ScriptedWire wire = new ScriptedWire();
    private final Wire.Listener events = core.attach(wire, loop.now());

    @BeforeEach
    void connect() {
        events.connected(1, Duration.ofHours(1));
    }

    @AfterEach
    void close() {
        loop.close();
    }

    @Test
    void nothingFollowsALostWriteUntilAnotherWriteIsAnswered() {
        loop.execute(() -> core.session().send(WRITE, lost -> core.session().send(READ, result -> {})));
        wire.failures.get(0).accept(Code.CONNECTIONLOSS);
        wire.failures.get(1).accept(Code.CONNECTIONLOSS);
        assertThat(wire.sent).hasSize(3).allMatch(Request.Write.class::isInstance);
        wire.failures.get(2).accept(Code.NOAUTH);
        assertThat(wire.sent).hasSize(4).last().isEqualTo(READ);
    }

    @Test
    void requestsInFlightAreBounded() {
        loop.execute(() -> IntStream.range(0, 1_000).forEach(i -> core.session().send(READ, result -> {})));
        assertThat(wire.sent).hasSize(Limits.REQUESTS_IN_FLIGHT);
        wire.failures.get(0).accept(Code.NONODE);
        assertThat(wire.sent).hasSize(Limits.REQUESTS_IN_FLIGHT + 1);
    }

    @Test
    void bulkWorkKeepsItsOrderAndLetsSmallWorkPass() {
        List<Request<?>> bulk = IntStream.range(0, 4)
                .<Request<?>>mapToObj(i -> largeWrite("/bulk/" + i))
                .toList();
        Request<?> filling = largeWrite("/other");
        core.takeTurns("/other");
        send(filling);
        send(bulk.get(0));
        send(bulk.get(1));
        // Marked late, when some of its requests are waiting already.
        core.takeTurns("/bulk");
        send(bulk.get(2));
        send(bulk.get(3));
        send(READ);
        assertThat(wire.sent).containsExactly(filling, READ);
        IntStream.range(0, 5).forEach(i -> wire.failures.get(i).accept(Code.NONODE));
        assertThat(wire.sent).filteredOn(bulk::contains).isEqualTo(bulk);
    }

    @Test
    void rootsThatHaveFallenOutOfUseMakeWayForNewOnes() {
        core.takeTurns("/lasting");
        for (int i = 0; i < 3 * Limits.BULK_ROOTS; i++) {
            core.takeTurns("/brief/" + i);
            sendAndAnswer(new Request.Exists("/brief/" + i, false));
            sendAndAnswer(new Request.Exists("/lasting", false));
        }
        core.takeTurns("/new");
        Request<?> filling = largeWrite("/lasting");
        List.of(filling, largeWrite("/lasting"), largeWrite("/new"), READ).forEach(this::send);
        assertThat(wire.sent).containsExactly(filling, READ);
    }

    @Test
    void aFirstListingOfBulkWorkGoesAlone() {
        core.takeTurns("/bulk");
        send(new Request.GetChildren("/bulk/a", false));
        send(new Request.GetChildren("/bulk/b", false));
        assertThat(wire.sent).hasSize(1);
    }

    @Test
    void aThrottledRequestIsRepeatedAfterEverLongerPauses() {
        loop.execute(() -> core.session().retrying(READ, result -> {}));
        long start = System.nanoTime();
        for (int refused = 0; refused < 4; refused++) {
            int sent = refused + 1;
            wire.failures.get(refused).accept(Code.THROTTLEDOP);
            await().pollInterval(Duration.ofMillis(1)).until(() -> wire.failures.size() > sent);
        }
        // At least half of 50, 100, 200 and 400 ms.
        assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThan(Duration.ofMillis(375));
    }

    @Test
    void anOldSessionsLateFailuresAreIgnored() {
        List<Result<?>> results = new ArrayList<>();
        loop.execute(() -> core.session().retrying(WRITE, results::add));
        events.ended().join();
        ScriptedWire next = new ScriptedWire();
        core.attach(next, loop.now()).connected(2, Duration.ofHours(1));

        events.disconnected();
        events.ended().join();
        wire.failures.get(0).accept(Code.CONNECTIONLOSS);

        assertThat(core.state()).isEqualTo(SessionState.CONNECTED);
        assertThat(core.session().id()).isEqualTo(2);
        assertThat(next.sent).isEmpty();
        assertThat(results).singleElement().matches(result -> result.is(Code.SESSIONEXPIRED) && result.inDoubt());
    }

    private void send(Request<?> request) {
        loop.execute(() -> core.session().send(request, result -> {}));
    }

    private void sendAndAnswer(Request<?> request) {
        send(request);
        wire.sent.clear();
        wire.failures.remove(0).accept(Code.NONODE);
    }

    /** It fills the window of a new connection. */
    private static Request<?> largeWrite(String path) {
        return Request.write(Op.setData(path, new byte[100_000], 0));
    }
}
