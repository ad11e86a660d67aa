package dev.baton.integration.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.session.internal.wire.Wire;
import java.util.function.BooleanSupplier;

/** A bare session on the in-memory ensemble. Nothing keeps it alive unless it sends. */
final class SimulatedPeer extends Peer {
    final ClientHandle handle;

    private final World world;
    private final Host host;

    SimulatedPeer(Ensemble ensemble) {
        world = ensemble.world;
        host = new Host(world, "peer");
        handle = new ClientHandle(ensemble, host);
        handle.start(this, () -> {});
        await(() -> connected);
    }

    @Override
    Wire wire() {
        return handle;
    }

    @Override
    void await(BooleanSupplier condition) {
        long limit = world.now() + 120 * World.SECOND;
        while (!condition.getAsBoolean()) {
            assertThat(world.step(limit)).as("the condition holds in time").isTrue();
        }
    }

    @Override
    void cut() {
        host.refuseConnectionsUntil(World.NEVER);
        handle.dropConnection();
    }

    @Override
    void heal() {
        host.refuseConnectionsUntil(0);
    }

    @Override
    void loseNextReply() {
        host.onNextWrite(handle::dropConnection);
    }

    @Override
    void giveUp() {
        handle.expire();
    }

    @Override
    void close() {
        handle.close();
    }
}
