package dev.baton.redis.internal;

import dev.baton.queues.internal.QueueRuntime;
import dev.baton.session.ClosedException;
import dev.baton.session.internal.runtime.Futures;
import dev.baton.session.internal.runtime.Loop;
import java.time.Duration;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionStage;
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
    private final Wire wire;
    private final Duration pingPeriod;
    private final String id;
    private final Map<String, Runnable> workers = new LinkedHashMap<>();
    private long names;
    private boolean started;

    WakeUps(QueueRuntime runtime, ScriptRunner scripts, Wire wire, Duration pingPeriod) {
        this.loop = runtime.loop();
        this.id = HexFormat.of().toHexDigits(runtime.random().nextLong());
        this.scripts = scripts;
        this.wire = wire;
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
                scripts.retrying(() -> scripts.connect().thenCompose(made -> scripts.call(this::listen))),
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

    private CompletionStage<Wire.Listening> listen() {
        return wire.listen(
                "baton:bell:" + id,
                worker -> loop.execute(
                        () -> workers.getOrDefault(worker, () -> {}).run()),
                () -> loop.execute(() -> List.copyOf(workers.values()).forEach(Runnable::run)));
    }

    /** A socket that only listens would never show that it is dead. */
    private void keepAlive(Wire.Listening connection) {
        loop.schedule(
                pingPeriod.toNanos(),
                () -> Futures.onDone(scripts.call(connection::ping), () -> keepAlive(connection)));
    }
}
