package dev.baton.session.internal.wire;

import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.apache.curator.framework.imps.DefaultACLProvider;
import org.apache.zookeeper.Watcher;
import org.apache.zookeeper.client.ZKClientConfig;

/** The real wire with no session above it, for the suite that compares it with the simulated one. */
public final class WireDriver implements AutoCloseable {
    private final Handle handle;
    private final ZooKeeperWire wire;

    public WireDriver(String hosts, Duration timeout, Wire.Listener listener) throws IOException {
        CompletableFuture<Watcher> watcher = new CompletableFuture<>();
        handle = new Handle(
                hosts, (int) timeout.toMillis(), event -> watcher.join().process(event), false, new ZKClientConfig());
        wire = new ZooKeeperWire(handle, "", new DefaultACLProvider());
        wire.reportTo(listener);
        watcher.complete(wire::connectionChanged);
    }

    public Wire wire() {
        return wire;
    }

    /** Ends the session as Curator does when it has waited too long: without telling any server. */
    public void giveUp() {
        handle.getTestable().injectSessionExpiration();
    }

    @Override
    public void close() {
        try {
            handle.close();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
