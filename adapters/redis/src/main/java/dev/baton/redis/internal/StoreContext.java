package dev.baton.redis.internal;

import dev.baton.queues.internal.Engine;
import dev.baton.queues.internal.QueueRuntime;
import dev.baton.session.internal.runtime.Deadline;
import dev.baton.session.internal.runtime.Futures;
import dev.baton.session.internal.runtime.Loop;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** What the queues of one store share: its threads, its connection and its wake-ups. It makes their engines. */
public final class StoreContext {
    private static final Duration CLOSE_LIMIT = Duration.ofSeconds(5);

    final QueueRuntime runtime;
    final Loop loop;
    final ScriptRunner scripts;
    final WakeUps wakeUps;
    final Duration claimTimeout;
    final String clientName;
    /** Null unless puts wait for replicas. */
    final @Nullable ReplicaWaits replicas;
    /** The engines that may have something to finish when the store closes. On the loop. */
    final Set<RedisEngine> active = new LinkedHashSet<>();

    public StoreContext(QueueRuntime runtime, Wire wire, Duration claimTimeout, String clientName, int replicaCount) {
        this.runtime = runtime;
        this.loop = runtime.loop();
        this.claimTimeout = claimTimeout;
        this.clientName = clientName;
        scripts = new ScriptRunner(runtime, wire);
        replicas = replicaCount == 0 ? null : new ReplicaWaits(scripts, wire, replicaCount);
        wakeUps = new WakeUps(runtime, scripts, wire, claimTimeout);
    }

    public Engine.Factory engines() {
        scripts.checkOpen();
        return new Engine.Factory(runtime, (options, outbox) -> new RedisEngine(this, options, outbox));
    }

    public void awaitConnected(Deadline deadline) throws InterruptedException {
        scripts.checkOpen();
        scripts.await(scripts::connect, deadline, "Cannot connect to Redis");
    }

    /** Blocks while waiting puts and outcomes are stored, and then disconnects. To be called once. */
    public void close() {
        Deadline.after(CLOSE_LIMIT).awaitUninterruptibly(Futures.onLoop(loop, this::flush));
        Deadline.after(CLOSE_LIMIT).awaitUninterruptibly(Futures.onLoop(loop, scripts::close));
        runtime.meters().close();
    }

    private CompletableFuture<Void> flush() {
        return Futures.allOf(
                List.copyOf(active).stream().map(RedisEngine::flush).toList());
    }
}
