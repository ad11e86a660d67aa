package dev.baton.session;

import static java.util.Objects.requireNonNullElse;

import dev.baton.session.internal.client.Core;
import dev.baton.session.internal.recipe.UserListener;
import dev.baton.session.internal.runtime.CallbackPool;
import dev.baton.session.internal.runtime.Deadline;
import dev.baton.session.internal.runtime.Meters;
import dev.baton.session.internal.runtime.SerialLoop;
import dev.baton.session.internal.runtime.Threads;
import dev.baton.session.internal.wire.Overhead;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.CuratorFrameworkFactory;
import org.apache.curator.framework.api.CuratorEventType;

/** Joins a {@link Core} to real threads and a real Curator client, and takes them down in order. */
final class CuratorSessionManager implements SessionManager, Core.Owner {
    private static final Duration FLUSH_LIMIT = Duration.ofSeconds(3);
    private static final Duration CLOSE_LIMIT = Duration.ofSeconds(2);
    private static final Duration PROBE_AFTER = Duration.ofMillis(500);

    private final SerialLoop loop = new SerialLoop();
    private final CallbackPool callbacks;
    private final ServerProbe probe;
    private final Core core;
    private final CuratorFramework curator;
    private final CompletableFuture<Void> closed = new CompletableFuture<>();
    private final AtomicBoolean closing = new AtomicBoolean();

    static SessionManager start(SessionSettings settings) {
        CuratorSessionManager manager = new CuratorSessionManager(settings, settings.toCurator());
        manager.curator.getCuratorListenable().addListener((client, event) -> {
            if (event.getType() == CuratorEventType.CLOSING) {
                manager.stop();
            }
        });
        manager.curator.start();
        return manager;
    }

    private CuratorSessionManager(SessionSettings settings, CuratorFrameworkFactory.Builder builder) {
        String chroot = settings.connectString.chroot();
        callbacks = new CallbackPool(settings.callbackExecutor);
        probe = new ServerProbe(settings.connectString, settings.tls != null);
        core = new Core(
                loop,
                callbacks,
                new SplittableRandom(UUID.randomUUID().getLeastSignificantBits()),
                new Meters(settings.meterRegistry, settings.name),
                new Core.Settings(
                        settings.sessionTimeout,
                        settings.clientName,
                        new Overhead(
                                chroot,
                                builder.getAclProvider()::getAclForPath,
                                requireNonNullElse(builder.getAuthInfos(), List.of()))));
        curator = builder.zookeeperFactory(new HandleFactory(core, chroot, builder.getAclProvider()))
                .build();
    }

    @Override
    public Core core() {
        return core;
    }

    @Override
    public void awaitConnected(Duration timeout) throws InterruptedException {
        Deadline deadline = Deadline.after(timeout);
        CompletableFuture<Void> connected = core.whenConnected();
        if (!deadline.firstPart(PROBE_AFTER).await(connected)) {
            Supplier<String> findings = probe.start();
            if (!deadline.await(connected)) {
                throw new DeadlineExceededException(
                        "Not connected to ZooKeeper within " + deadline + ": " + findings.get());
            }
        }
        core.checkOpen();
    }

    @Override
    public SessionState state() {
        return core.state();
    }

    @Override
    public Subscription addListener(Consumer<SessionEvent> listener) {
        UserListener<SessionEvent> relay =
                UserListener.ofChanges(core, "the session", listener, CuratorSessionManager::lastOfEachType);
        Subscription events = core.onEvent((type, sessionId) -> relay.accept(new SessionEvent(type, sessionId)));
        return () -> {
            relay.close();
            events.close();
        };
    }

    private static List<SessionEvent> lastOfEachType(List<SessionEvent> events) {
        Map<SessionEvent.Type, SessionEvent> last = new LinkedHashMap<>();
        for (SessionEvent event : events) {
            last.remove(event.type());
            last.put(event.type(), event);
        }
        return List.copyOf(last.values());
    }

    @Override
    public CuratorFramework curator() {
        return curator;
    }

    @Override
    public void close() {
        if (closing.compareAndSet(false, true)) {
            Deadline.after(FLUSH_LIMIT).awaitUninterruptibly(core.flush());
            stop();
            closeCurator();
            closed.complete(null);
        }
        closed.join();
    }

    private void stop() {
        core.close().join();
        core.meters().close();
        loop.close();
        callbacks.close();
    }

    /** Closing waits for the server's reply, which a dead connection never gives, so it gets a thread to interrupt. */
    private void closeCurator() {
        CompletableFuture<Void> done = new CompletableFuture<>();
        Thread closer = Threads.named("close").newThread(() -> {
            try {
                curator.close();
            } finally {
                done.complete(null);
            }
        });
        closer.start();
        if (!Deadline.after(CLOSE_LIMIT).awaitUninterruptibly(done)) {
            closer.interrupt();
        }
    }

    @Override
    public String toString() {
        return "SessionManager[" + state() + "]";
    }
}
