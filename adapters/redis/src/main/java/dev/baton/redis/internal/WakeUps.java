package dev.baton.redis.internal;

import dev.baton.session.ClosedException;
import dev.baton.session.internal.runtime.Futures;
import dev.baton.session.internal.runtime.Loop;
import io.lettuce.core.pubsub.RedisPubSubAdapter;
import io.lettuce.core.pubsub.StatefulRedisPubSubConnection;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One store's subscription to the channel on which scripts wake its idle workers by name. It subscribes when the first
 * worker registers. A message can be lost, which costs only time, since workers also visit at regular intervals. Used on the
 * loop.
 */
final class WakeUps {
    private static final Logger LOG = LoggerFactory.getLogger(WakeUps.class);

    private final Loop loop;
    private final ScriptRunner scripts;
    private final LettuceClient lettuce;
    private final Duration pingPeriod;
    private final String id = HexFormat.of().toHexDigits(new SecureRandom().nextLong());
    private final Map<String, Runnable> workers = new LinkedHashMap<>();
    private long names;
    private boolean started;

    WakeUps(Loop loop, ScriptRunner scripts, LettuceClient lettuce, Duration pingPeriod) {
        this.loop = loop;
        this.scripts = scripts;
        this.lettuce = lettuce;
        this.pingPeriod = pingPeriod;
    }

    /** A name that no other worker, producer or command of any store has. It starts with the channel's. */
    String newName() {
        return id + "-" + ++names;
    }

    /** Returns a new worker's {@link WorkerName name}. */
    String register(String suffix, Runnable onWakeUp) {
        if (!started) {
            started = true;
            subscribe();
        }
        String name = newName() + suffix;
        workers.put(name, onWakeUp);
        return name;
    }

    void unregister(String name) {
        workers.remove(name);
    }

    private void subscribe() {
        Futures.onDone(
                scripts.retrying(() -> scripts.connect()
                        .thenCompose(made -> scripts.call(lettuce::connectForMessages))
                        .thenCompose(this::listen)),
                this::keepAlive,
                error -> {
                    started = false;
                    if (!(error instanceof ClosedException)) {
                        LOG.warn(
                                "Idle consumers cannot be woken, so items may wait some seconds: {}",
                                error.getMessage());
                    }
                });
    }

    private CompletableFuture<StatefulRedisPubSubConnection<String, String>> listen(
            StatefulRedisPubSubConnection<String, String> connection) {
        connection.addListener(new RedisPubSubAdapter<>() {
            @Override
            public void message(String channel, String worker) {
                loop.execute(() -> workers.getOrDefault(worker, () -> {}).run());
            }

            // Also after each reconnect. Whatever was sent before is lost.
            @Override
            public void subscribed(String channel, long count) {
                loop.execute(() -> List.copyOf(workers.values()).forEach(Runnable::run));
            }
        });
        CompletableFuture<StatefulRedisPubSubConnection<String, String>> subscribed = scripts.call(
                () -> connection.async().subscribe("baton:bell:" + id).thenApply(none -> connection));
        Futures.onDone(subscribed, same -> {}, error -> {
            // A store that is closing closes all its connections.
            if (!(error instanceof ClosedException)) {
                Futures.logFailure(connection.closeAsync());
            }
        });
        return subscribed;
    }

    /** A socket that only listens would never show that it is dead. */
    private void keepAlive(StatefulRedisPubSubConnection<String, String> connection) {
        loop.schedule(
                pingPeriod.toNanos(),
                () -> Futures.onDone(scripts.call(connection.async()::ping), () -> keepAlive(connection)));
    }
}
