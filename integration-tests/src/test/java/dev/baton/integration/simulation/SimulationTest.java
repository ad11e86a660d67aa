package dev.baton.integration.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.session.ClosedException;
import dev.baton.session.IncompatibleException;
import dev.baton.session.internal.runtime.Futures;
import dev.baton.session.internal.wire.Request;
import dev.baton.testkit.ChildJvm;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The fixed seeds, their replay, and the checks that belong to the run as a whole. */
class SimulationTest {
    private static final int SEEDS_PER_SCENARIO = 50;
    private static final Duration PATIENCE = Duration.ofSeconds(100);

    @Test
    void fixedSeedsKeepEveryPromiseUnderEveryFault() {
        Set<String> happened = new HashSet<>();
        for (long seed = 0; seed < (long) SEEDS_PER_SCENARIO * Scenario.values().length; seed++) {
            Simulation.Outcome outcome = Simulation.run(seed, null);
            assertThat(outcome.violation()).withFailMessage(outcome::describe).isEmpty();
            happened.addAll(outcome.counts().keySet());
        }

        assertThat(happened)
                .containsAll(
                        Stream.of(Fault.values()).map(fault -> fault.counter).toList())
                .contains("grants", "grants lost", "guarded writes", "terms", "deliveries", "dead letters", "deltas")
                .contains("shards assigned", "shards declined", "checkpoints")
                .contains("slots finished", "slots retried", "claims handed back")
                .contains("repeats", "markers deleted", "items removed", "items purged", "pauses and resumes")
                .contains("ghost sessions", "sessions expired", "leaders replaced", "containers reaped")
                .contains("merged transactions", "parents removed")
                .contains("watches replayed", "late writes applied", "late writes refused", "bulk requests");
    }

    @ParameterizedTest
    @EnumSource
    void seedReplaysExactlyWithOrWithoutATrace(Scenario scenario) {
        long seed = seedsOf(scenario).findFirst().orElseThrow();
        List<String> first = new ArrayList<>();
        List<String> second = new ArrayList<>();

        Simulation.Outcome traced = Simulation.run(seed, first::add);
        Simulation.run(seed, second::add);

        assertThat(second).hasSizeGreaterThan(50).isEqualTo(first);
        assertThat(Simulation.run(seed, null)).isEqualTo(traced);
        assertThat(Simulation.run(seed + Scenario.values().length, null).fingerprint())
                .isNotEqualTo(traced.fingerprint());
    }

    /** A new JVM orders immutable sets and maps differently, and has other identity hashes. */
    @Test
    void commandInTheFailureMessageReplaysTheSeedInAnotherJvm() throws InterruptedException, TimeoutException {
        long seed = seedsOf(Scenario.TOGETHER)
                .filter(each -> Simulation.run(each, null)
                        .counts()
                        .keySet()
                        .containsAll(List.of("terms", "deliveries", "deltas")))
                .findFirst()
                .orElseThrow();
        List<String> trace = new ArrayList<>();
        Simulation.Outcome outcome = Simulation.run(seed, trace::add);
        String[] arguments = outcome.describe()
                .replaceFirst("(?s).*integration-tests/simulate ", "")
                .split(" ", -1);

        try (ChildJvm replay = ChildJvm.start(Simulate.class, arguments)) {
            for (String line : trace) {
                assertThat(replay.readLine(PATIENCE)).isEqualTo(line);
            }
            assertThat(replay.readLine(PATIENCE)).isEqualTo("fingerprint: " + outcome.fingerprint());
            assertThat(replay.awaitExit(PATIENCE)).isZero();
        }
    }

    @Test
    void catchesAUserWhoIsNeverServed() {
        assertThat(checkBrokenBy((stage, client) -> {}, Optional.of("An answer")))
                .contains("progress");
    }

    @Test
    void catchesANodeThatStaysBehind() {
        Request.Write create = Request.write(History.ephemeral("/orphan"));
        assertThat(checkBrokenOnceCalm(client -> client.core().session().retrying(create, result -> {})))
                .contains("orphans");
    }

    @Test
    void catchesALeaseThatIsKeptForNothing() {
        assertThat(checkBrokenOnceCalm(client -> client.core().session().lease().keepRenewed("/")))
                .contains("orphans");
    }

    @Test
    void catchesAnEventThatThrows() {
        assertThat(checkBrokenOnceCalm(client -> {
                    throw new IllegalStateException("On purpose");
                }))
                .contains("bug");
    }

    @Test
    void catchesABugThatBatonOnlyLogs() {
        assertThat(checkBrokenOnceCalm(client ->
                        Futures.logFailure(CompletableFuture.failedFuture(new IllegalStateException("On purpose")))))
                .contains("bug");
    }

    @Test
    void catchesACallbackThatThrowsInALane() {
        assertThat(checkBrokenOnceCalm(
                        client -> client.core().newOrderedExecutor().execute(() -> {
                            throw new IllegalStateException("On purpose");
                        })))
                .contains("bug");
    }

    @Test
    void catchesUsersCodeOnTheLoop() {
        assertThat(checkBrokenOnceCalm(client -> client.requireOffLoop("A listener")))
                .contains("isolation");
    }

    @Test
    void catchesAnErrorThatNoFaultExplains() {
        assertThat(checkBrokenBy(
                        (stage, client) -> stage.failed(
                                "A call", new IncompatibleException("On purpose"), List.of(ClosedException.class)),
                        Optional.empty()))
                .contains("errors");
    }

    @Test
    void findsNothingInARunThatDoesNothing() {
        assertThat(checkBrokenOnceCalm(client -> {})).isEmpty();
    }

    private static LongStream seedsOf(Scenario scenario) {
        return LongStream.iterate(0, last -> last + 1).filter(seed -> Scenario.of(seed) == scenario);
    }

    private static Optional<String> checkBrokenOnceCalm(Consumer<Client> onLoop) {
        return checkBrokenBy(
                (stage, client) -> stage.world.at(
                        stage.plan.storm(), () -> client.core().loop().execute(() -> onLoop.accept(client))),
                Optional.empty());
    }

    private static Optional<String> checkBrokenBy(BiConsumer<Stage, Client> user, Optional<String> owed) {
        // A seed with nothing but blips, so that no expiry cleans up after the user.
        long seed = LongStream.iterate(0, last -> last + 1)
                .filter(each ->
                        Plan.draw(Scenario.of(each), new World(each, null)).onlyBlips())
                .findFirst()
                .orElseThrow();
        Function<Stage, List<Workload>> workloads = stage -> List.of(new Workload() {
            @Override
            public void start(Client client) {
                user.accept(stage, client);
            }

            @Override
            public void editByHand() {}

            @Override
            public Optional<String> owed() {
                return owed;
            }
        });
        return Simulation.run(seed, null, workloads).violation().map(World.Violation::check);
    }
}
