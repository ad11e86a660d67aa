package dev.baton.redis.internal;

import dev.baton.queues.internal.Engine;
import dev.baton.queues.internal.QueueRuntime;
import dev.baton.session.internal.client.Admission;
import dev.baton.session.internal.runtime.CallbackPool;
import dev.baton.session.internal.runtime.Deadline;
import dev.baton.session.internal.runtime.Futures;
import dev.baton.session.internal.runtime.Meters;
import dev.baton.session.internal.runtime.SerialLoop;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** What the queues of one store share: its threads, its connection and its wake-ups. It makes their engines. */
public final class StoreContext {
    private static final Duration CLOSE_LIMIT = Duration.ofSeconds(5);

    final SerialLoop loop = new SerialLoop();
    final ScriptRunner scripts;
    final WakeUps wakeUps;
    final Duration claimTimeout;
    final String clientName;
    /** Null unless puts wait for replicas. */
    final @Nullable ReplicaWaits replicas;
    /** The engines that may have something to finish when the store closes. On the loop. */
    final Set<RedisEngine> active = new LinkedHashSet<>();

    private final CallbackPool callbacks;
    final QueueRuntime runtime;

    public StoreContext(
            LettuceClient lettuce,
            Duration claimTimeout,
            String clientName,
            int replicaCount,
            @Nullable Executor executor,
            Meters meters) {
        this.claimTimeout = claimTimeout;
        this.clientName = clientName;
        callbacks = new CallbackPool(executor);
        runtime = new QueueRuntime(loop, callbacks, new Random(), meters, new Admission(callbacks));
        scripts = new ScriptRunner(runtime, lettuce);
        replicas = replicaCount == 0 ? null : new ReplicaWaits(scripts, lettuce, replicaCount);
        wakeUps = new WakeUps(loop, scripts, lettuce, claimTimeout);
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
        loop.close();
        callbacks.close();
    }

    private CompletableFuture<Void> flush() {
        return Futures.allOf(
                List.copyOf(active).stream().map(RedisEngine::flush).toList());
    }
}
