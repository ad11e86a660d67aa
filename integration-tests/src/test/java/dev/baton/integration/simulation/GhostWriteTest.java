package dev.baton.integration.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.registry.Endpoint;
import dev.baton.registry.Lifetime;
import dev.baton.registry.Registration;
import dev.baton.registry.RegistryDriver;
import dev.baton.registry.RouteRegistry;
import dev.baton.session.internal.wire.Op;
import io.micrometer.core.instrument.composite.CompositeMeterRegistry;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A write of a session that its client has given up can still apply, after the next session has done its work. */
class GhostWriteTest {
    private static final long TIMEOUT = 20 * World.SECOND;
    private static final String INSTANCE = "/s/orders/one";

    private final World world = new World(1, null);
    private final Ensemble ensemble = new Ensemble(world, new Ensemble.Settings(3, TIMEOUT, World.SECOND, 5, true));
    private final Client client = new Client(ensemble, 0, "provider", new CompositeMeterRegistry());
    private final RouteRegistry registry = permanent(client);
    private final RegistryDriver provider = provider(client, registry, "ours");

    GhostWriteTest() {
        ensemble.writeByHand(Stream.of("/s", "/s/orders", "/s-baton", "/s-baton/owners", "/s-baton/owners/orders")
                .map(folder -> History.persistent(folder, ""))
                .toArray(Op[]::new));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void permanentInstanceStaysAwayOnceDeregistered(boolean firstWrite) {
        onWrite(firstWrite, () -> strandUntil(TIMEOUT / 2));

        CompletableFuture<Void> registered = provider.register(registry);
        runUntil(TIMEOUT / 8);
        CompletableFuture<Void> deregistered = provider.deregister();
        runUntil(TIMEOUT / 4);
        assertThat(registered).isCompleted();
        assertThat(deregistered).isCompleted();

        outliveTheGhost();
        assertThat(ensemble.tree()).doesNotContainKey(INSTANCE);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void takeoverThatWasGivenUpLeavesTheRivalInPlace(boolean firstWrite) {
        Client other = new Client(ensemble, 1, "rival", new CompositeMeterRegistry());
        RouteRegistry others = permanent(other);
        RegistryDriver rival = provider(other, others, "theirs");
        rival.register(others);
        runUntil(TIMEOUT / 8);
        onWrite(firstWrite, () -> {
            strandUntil(TIMEOUT / 2);
            client.host.soon(provider::deregister);
        });

        provider.register(registry);

        outliveTheGhost();
        assertThat(ensemble.tree().get(INSTANCE).text()).contains("theirs");
        assertThat(rival.state()).isEqualTo(Registration.State.REGISTERED);
    }

    @Test
    void repairThatLandsDuringTheRemovalIsRemovedToo() {
        provider.register(registry);
        runUntil(TIMEOUT / 8);
        long lands = world.now() + 2 * World.SECOND;
        client.host.onNextWrite(() -> {
            strandUntil(lands);
            client.host.soon(provider::deregister);
            // The removal has seen no instance, and its write arrives just after the repair.
            client.host.onNextWrite(() -> client.handle().socket().up.stallUntil(lands + World.SECOND / 10));
        });

        ensemble.writeByHand(Op.delete(INSTANCE));

        outliveTheGhost();
        assertThat(world.counts()).containsEntry("late writes applied", 1L);
        assertThat(ensemble.tree()).doesNotContainKey(INSTANCE);
    }

    private static RouteRegistry permanent(Client client) {
        return RouteRegistry.builder(client, "/s")
                .lifetime(Lifetime.permanent())
                .build();
    }

    private static RegistryDriver provider(Client client, RouteRegistry registry, String host) {
        return new RegistryDriver(
                client.core(), registry, "orders", Endpoint.of(host, 1).withId("one"));
    }

    private void onWrite(boolean first, Runnable action) {
        client.host.onNextWrite(first ? action : () -> client.host.onNextWrite(action));
    }

    /** Holds back what has been sent, and has the client give its session up. */
    private void strandUntil(long time) {
        client.handle().socket().up.stallUntil(time);
        client.host.soon(client.handle()::expire);
    }

    private void outliveTheGhost() {
        runUntil(3 * TIMEOUT);
        assertThat(world.counts()).containsEntry("ghost sessions", 1L);
    }

    private void runUntil(long time) {
        while (world.step(time)) {
            assertThat(world.violation()).isEmpty();
        }
    }
}
