package dev.baton.integration.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.locks.FairLock;
import dev.baton.locks.Hold;
import dev.baton.session.SessionEvent;
import dev.baton.session.internal.client.Core;
import dev.baton.session.internal.wire.Op;
import dev.baton.session.internal.wire.Request;
import io.micrometer.core.instrument.composite.CompositeMeterRegistry;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.zookeeper.CreateMode;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The session's window, in virtual time, which makes rates and waits exact. */
class SlowLinkTest {
    private static final long TIMEOUT = 10 * World.SECOND;
    private static final long RUN = 4 * TIMEOUT;
    private static final long MBIT = 1_000_000;
    private static final String BULK = "/bulk";
    private static final String TINY = "/bulk/tiny";

    private final World world = new World(1, null);
    private final Ensemble ensemble = new Ensemble(world, new Ensemble.Settings(3, TIMEOUT, World.SECOND, 5, true));
    private final Client client = new Client(ensemble, 0, "client", new CompositeMeterRegistry());
    private final Core core = client.core();
    private final List<SessionEvent.Type> events = new ArrayList<>();
    private Hold hold;
    private long answers;
    private long leastLeft = Long.MAX_VALUE;

    @BeforeEach
    void takeALock() {
        core.takeTurns(BULK);
        run(World.SECOND);
        CompletableFuture<Hold> granted = FairLock.of(client, "/held").acquireAsync();
        run(TIMEOUT);
        hold = granted.getNow(null);
        core.onEvent((type, session) -> events.add(type));
    }

    @ParameterizedTest
    @CsvSource({"10, 990000", "10, 500000", "10, 20000", "100, 990000", "100, 20000"})
    void readsOfUnknownSizeFillTheLinkAndCostNoGrant(int megabits, int bytes) {
        store(bytes);
        client.host.limitBandwidth(megabits * MBIT);
        repeat(1, () -> new Request.GetData(BULK, false));
        run(2 * World.SECOND);
        repeat(200, () -> new Request.GetData(BULK, false));
        assertFullAndUndisturbed(megabits, bytes);
    }

    @ParameterizedTest
    @CsvSource({"10, 990000", "10, 20000", "100, 990000"})
    void writesFillTheLinkAndCostNoGrant(int megabits, int bytes) {
        store(0);
        client.host.limitBandwidth(megabits * MBIT);
        Request.Write write = Request.write(Op.setData(BULK, new byte[bytes], Op.ANY_VERSION));
        repeat(200, () -> write);
        assertFullAndUndisturbed(megabits, bytes);
    }

    @Test
    void repliesThatAreSuddenlyLargeCostNoGrant() {
        store(64_000);
        client.host.limitBandwidth(10 * MBIT);
        long change = world.now() + World.SECOND;
        repeat(200, () -> sized(world.now() < change ? TINY : BULK, 64_000));
        run(RUN);
        assertUndisturbed();
    }

    @Test
    void manyListingsOfOneLongLineCostNoGrant() {
        ensemble.writeByHand(Op.create("/line", Op.NO_DATA, CreateMode.PERSISTENT));
        ensemble.writeByHand(IntStream.range(0, 1_000)
                .mapToObj(i -> Op.create("/line/" + "x".repeat(600) + i, Op.NO_DATA, CreateMode.PERSISTENT))
                .toArray(Op[]::new));
        run(World.SECOND);
        client.host.limitBandwidth(10 * MBIT);
        repeat(64, () -> new Request.GetChildren("/line", false));
        assertFullAndUndisturbed(10, 607_000);
    }

    @Test
    void aLinkThatSlowsDownCostsNoGrant() {
        store(500_000);
        client.host.limitBandwidth(1_000 * MBIT);
        repeat(200, () -> sized(BULK, 500_000));
        run(World.SECOND);
        client.host.limitBandwidth(10 * MBIT);
        run(RUN);
        assertUndisturbed();
    }

    @Test
    void aReadThatLookedLikeSilenceIsFollowedBySmallerOnes() {
        store(50_000);
        client.host.limitBandwidth(3 * MBIT);
        int usual = core.session().replyBudget();
        repeat(1, () -> sized(BULK, 50_000));
        run(TIMEOUT);
        assertThat(events).containsExactly(SessionEvent.Type.SUSPENDED, SessionEvent.Type.RESUMED);
        assertThat(core.session().replyBudget()).isLessThanOrEqualTo(usual / 4);
        assertThat(answers).isPositive();
    }

    @Test
    void aLockDoesNotWaitForTheBacklogOfBulkWork() {
        store(20_000);
        client.host.limitBandwidth(10 * MBIT);
        // These take 16 s in all.
        repeat(1_000, () -> new Request.GetMany(List.of(BULK), 20_000));
        run(World.SECOND);
        CompletableFuture<Hold> granted = FairLock.of(client, "/free").acquireAsync();
        run(250 * World.MILLISECOND);
        assertThat(granted).isCompleted();
    }

    @Test
    void withdrawnRequestsCostTheirNeighboursNoTurn() {
        store(0);
        client.host.limitBandwidth(10 * MBIT);
        repeat(200, () -> Request.write(Op.setData(BULK, new byte[990_000], Op.ANY_VERSION)));
        CompletableFuture<Object> answered = new CompletableFuture<>();
        Request.Write tooLargeToPass = Request.write(Op.setData("/held", new byte[100_000], Op.ANY_VERSION));
        core.loop().execute(() -> core.session().send(tooLargeToPass, answered::complete));
        for (int i = 0; i < 30; i++) {
            core.loop()
                    .execute(() ->
                            core.session().send(tooLargeToPass, result -> {}).cancel());
            run(100 * World.MILLISECOND);
        }
        assertThat(answered).isCompleted();
    }

    private void store(int bytes) {
        ensemble.writeByHand(
                Op.create(BULK, new byte[bytes], CreateMode.PERSISTENT),
                Op.create(TINY, Op.NO_DATA, CreateMode.PERSISTENT));
        run(World.SECOND);
    }

    private Request<?> sized(String path, int largestNode) {
        int count = core.session().nodesPerRead(largestNode);
        return new Request.GetMany(Collections.nCopies(count, path), (long) count * largestNode);
    }

    private void repeat(int atOnce, Supplier<Request<?>> request) {
        for (int i = 0; i < atOnce; i++) {
            core.loop()
                    .execute(() -> core.session().send(request.get(), result -> {
                        answers += result.isOk() ? 1 : 0;
                        repeat(1, request);
                    }));
        }
    }

    private void assertFullAndUndisturbed(int megabits, int bytesEach) {
        answers = 0;
        leastLeft = Long.MAX_VALUE;
        run(RUN);
        assertUndisturbed();
        // No grant can begin with less than T/4 left, and a real machine adds delays of its own.
        assertThat(leastLeft).isGreaterThan(TIMEOUT * 35 / 100);
        double bitsPerSecond = (double) answers * bytesEach * Byte.SIZE / RUN * World.SECOND;
        assertThat(bitsPerSecond).isBetween(0.8 * megabits * MBIT, 1.05 * megabits * MBIT);
    }

    private void assertUndisturbed() {
        assertThat(events).isEmpty();
        assertThat(hold.isValid()).isTrue();
    }

    private void run(long time) {
        long end = world.now() + time;
        while (world.step(end)) {
            assertThat(world.violation()).isEmpty();
            leastLeft = Math.min(leastLeft, core.session().lease().nanosLeft());
        }
    }
}
