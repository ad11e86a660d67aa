package dev.baton.session.internal.client;

import dev.baton.session.internal.wire.WatchKind;
import dev.baton.session.internal.wire.Wire;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.apache.zookeeper.WatchedEvent;
import org.jspecify.annotations.Nullable;

/** Carries one wire's events onto the loop, and drops those that come after its session has ended. */
final class WireEvents implements Wire.Listener {
    private final Core core;
    private @Nullable Session session;

    WireEvents(Core core) {
        this.core = core;
    }

    void belongTo(Session session) {
        this.session = session;
    }

    @Override
    public void connected(long sessionId, Duration negotiatedTimeout) {
        post(live -> core.connected(live, sessionId, negotiatedTimeout));
    }

    @Override
    public void disconnected() {
        post(core::disconnected);
    }

    @Override
    public void nodeChanged(WatchKind kind, WatchedEvent event) {
        post(live -> live.nodeChanged(kind, event));
    }

    @Override
    public void loginRefused() {
        post(core::loginRefused);
    }

    @Override
    public CompletableFuture<Void> ended() {
        post(core::expired);
        return CompletableFuture.runAsync(() -> {}, core.loop());
    }

    private void post(Consumer<Session> event) {
        core.loop().execute(() -> {
            if (session != null && !session.hasEnded()) {
                event.accept(session);
            }
        });
    }
}
