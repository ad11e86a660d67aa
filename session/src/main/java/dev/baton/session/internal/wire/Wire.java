package dev.baton.session.internal.wire;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.apache.zookeeper.WatchedEvent;

/**
 * The narrow interface to ZooKeeper, pinned to one session. A real handle implements it, and so can a simulated server.
 * Replies and events come in the server's order, on any thread.
 */
public interface Wire {
    /** Sends once, after all earlier requests. While disconnected, the request waits for the next attempt to connect. */
    <T> void send(Request<T> request, Consumer<Result<T>> onResult);

    /** Closes the socket. The next request makes the client notice and try another server. */
    void dropConnection();

    /** The highest zxid in any reply so far. */
    long lastZxid();

    /** What a wire reports. Thread-safe. */
    interface Listener {
        void connected(long sessionId, Duration negotiatedTimeout);

        void disconnected();

        void nodeChanged(WatchKind kind, WatchedEvent event);

        void loginRefused();

        /** The session has expired or is about to be closed. The result completes once its grants have ended. */
        CompletableFuture<Void> ended();
    }
}
