package dev.baton.integration.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.registry.Endpoint;
import dev.baton.registry.Lifetime;
import dev.baton.registry.RegistryDriver;
import dev.baton.registry.RouteRegistry;
import dev.baton.session.internal.Op;
import io.micrometer.core.instrument.composite.CompositeMeterRegistry;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A write of a session that its client has given up can still apply, after the next session has done its work. */
class GhostWriteTest {
    private static final long TIMEOUT = 20 * World.SECOND;

    private final World world = new World(1, null);
    private final Ensemble ensemble = new Ensemble(world, new Ensemble.Settings(3, TIMEOUT, World.SECOND, 5, true));
    private final Client client = new Client(ensemble, 0, "provider", new CompositeMeterRegistry());

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void permanentInstanceStaysAwayOnceDeregistered(boolean firstWrite) {
        ensemble.writeByHand(Stream.of("/s", "/s/orders", "/s-baton", "/s-baton/owners", "/s-baton/owners/orders")
                .map(folder -> History.persistent(folder, ""))
                .toArray(Op[]::new));
        RouteRegistry registry = RouteRegistry.builder(client, "/s")
                .lifetime(Lifetime.permanent())
                .build();
        RegistryDriver provider = new RegistryDriver(
                client.core(), registry, "orders", Endpoint.of("host", 1).withId("one"));
        Runnable strand = () -> {
            client.handle().socket().up.stallUntil(TIMEOUT / 2);
            client.host.soon(client.handle()::expire);
        };
        client.host.onNextWrite(firstWrite ? strand : () -> client.host.onNextWrite(strand));

        CompletableFuture<Void> registered = provider.register(registry);
        runUntil(TIMEOUT / 8);
        CompletableFuture<Void> deregistered = provider.deregister();
        runUntil(TIMEOUT / 4);
        assertThat(registered).isCompleted();
        assertThat(deregistered).isCompleted();

        runUntil(3 * TIMEOUT);
        assertThat(world.counts()).containsEntry("ghost sessions", 1L);
        assertThat(ensemble.tree()).doesNotContainKey("/s/orders/one");
    }

    private void runUntil(long time) {
        while (world.step(time)) {
            assertThat(world.violation()).isEmpty();
        }
    }
}
