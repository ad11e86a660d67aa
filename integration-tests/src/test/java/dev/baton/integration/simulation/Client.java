package dev.baton.integration.simulation;

import dev.baton.session.SessionEvent;
import dev.baton.session.SessionManager;
import dev.baton.session.SessionState;
import dev.baton.session.Subscription;
import dev.baton.session.internal.client.Core;
import dev.baton.session.internal.runtime.Futures;
import dev.baton.session.internal.runtime.Meters;
import dev.baton.session.internal.wire.Overhead;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import org.apache.curator.framework.CuratorFramework;

/** One process with one session manager: Baton's real core, on a virtual loop and a simulated handle. */
final class Client implements SessionManager, Core.Owner {
    private static final long FLUSH_LIMIT = 3 * World.SECOND;

    final Host host;

    /** A process that is started again keeps its slot, as it would its address. */
    final int slot;

    private final Ensemble ensemble;
    private final VirtualLoop loop;
    private final Core core;
    private ClientHandle handle;
    private boolean closing;
    private boolean stopped;

    Client(Ensemble ensemble, int slot, String name, MeterRegistry registry) {
        World world = ensemble.world;
        this.ensemble = ensemble;
        this.slot = slot;
        this.host = new Host(world, name);
        this.loop = new VirtualLoop(world, host);
        // Some ask for more than the servers grant.
        Duration asked = Duration.ofNanos(ensemble.settings.sessionTimeout() * world.between(1, 2));
        this.core = new Core(
                loop,
                host::soon,
                world.random().split(),
                new Meters(registry, name),
                new Core.Settings(asked, name, Overhead.PLAIN));
        newHandle();
    }

    private void newHandle() {
        if (!stopped) {
            handle = new ClientHandle(ensemble, host);
            handle.start(core.attach(handle, loop.now()), this::newHandle);
        }
    }

    ClientHandle handle() {
        return handle;
    }

    /** Whether it is neither dead nor shutting down. */
    boolean isUp() {
        return !closing && !host.isDead();
    }

    void requireOffLoop(String what) {
        loop.requireOffLoop(what);
    }

    /** Hears of a future that Baton gave to a user, as the user would. */
    <T> void onDone(CompletionStage<T> stage, Consumer<? super T> onValue, Consumer<Throwable> onError) {
        Futures.onDone(stage, () -> requireOffLoop("A future's stage"));
        Futures.onDone(stage, onValue, onError);
    }

    void crash() {
        host.kill();
        if (handle.socket() != null) {
            handle.socket().up.loseTail();
            handle.socket().closedByClient();
        }
    }

    /** The real manager's steps, without its waits. */
    @Override
    public void close() {
        closing = true;
        Futures.onDone(core.flush(), () -> host.soon(this::stop));
        host.after(FLUSH_LIMIT, this::stop);
    }

    private void stop() {
        if (!stopped) {
            stopped = true;
            Futures.onDone(
                    core.close(),
                    () -> host.soon(() -> {
                        handle.close();
                        host.after(World.SECOND, host::kill);
                    }));
        }
    }

    @Override
    public Core core() {
        return core;
    }

    @Override
    public SessionState state() {
        return core.state();
    }

    @Override
    public void awaitConnected(Duration timeout) {
        throw new UnsupportedOperationException("Nothing may block in a simulation");
    }

    @Override
    public Subscription addListener(Consumer<SessionEvent> listener) {
        throw new UnsupportedOperationException("Recipes observe the core");
    }

    @Override
    public CuratorFramework curator() {
        throw new UnsupportedOperationException("Recipes speak only through the wire");
    }

    @Override
    public String toString() {
        return host.toString();
    }
}
