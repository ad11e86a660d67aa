package dev.baton.redis.internal;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.baton.session.internal.runtime.Futures;
import dev.baton.session.internal.runtime.Loop;
import io.lettuce.core.AbstractRedisClient;
import io.lettuce.core.ClientOptions;
import io.lettuce.core.RedisChannelHandler;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisConnectionStateListener;
import io.lettuce.core.RedisURI;
import io.lettuce.core.SocketOptions;
import io.lettuce.core.SslOptions;
import io.lettuce.core.TimeoutOptions;
import io.lettuce.core.api.StatefulConnection;
import io.lettuce.core.api.StatefulRedisConnection;
import io.lettuce.core.api.async.RedisScriptingAsyncCommands;
import io.lettuce.core.cluster.ClusterClientOptions;
import io.lettuce.core.cluster.ClusterTopologyRefreshOptions;
import io.lettuce.core.cluster.RedisClusterClient;
import io.lettuce.core.cluster.SlotHash;
import io.lettuce.core.cluster.models.partitions.RedisClusterNode;
import io.lettuce.core.codec.ByteArrayCodec;
import io.lettuce.core.codec.StringCodec;
import io.lettuce.core.pubsub.StatefulRedisPubSubConnection;
import io.lettuce.core.resource.ClientResources;
import io.lettuce.core.resource.Delay;
import io.lettuce.core.resource.NettyCustomizer;
import io.lettuce.core.sentinel.api.StatefulRedisSentinelConnection;
import io.netty.channel.Channel;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Lettuce, set up for a single server, a master that sentinels name, or a cluster. Thread-safe, and nothing here blocks. */
public final class LettuceClient {
    record Connection(StatefulConnection<byte[], byte[]> handle, RedisScriptingAsyncCommands<byte[], byte[]> scripts) {}

    private static final Duration LONGEST_RECONNECT_DELAY = Duration.ofMillis(500);
    private static final Duration TOPOLOGY_PAUSE = Duration.ofSeconds(1);

    /** Lets a connect that is under way finish, which Netty would otherwise log as an error. */
    private static final long QUIET_MILLIS = 100;

    private final RedisURI first;
    private final ClientResources resources;
    private final AbstractRedisClient client;
    /** Its connections each have one socket, to one server. */
    private final RedisClient oneSocketClient;

    private final AtomicLong disconnects = new AtomicLong();
    private final AtomicBoolean refreshing = new AtomicBoolean();

    /** The timeout applies to each of a connect, a command, and a socket's silence. */
    public LettuceClient(
            List<RedisURI> uris, boolean cluster, SslOptions tls, Duration timeout, ClientResources.Builder base) {
        uris.forEach(uri -> uri.setTimeout(timeout));
        first = uris.get(0);
        resources = base.reconnectDelay(
                        Delay.exponential(Duration.ofMillis(10), LONGEST_RECONNECT_DELAY, 2, MILLISECONDS))
                .nettyCustomizer(new NettyCustomizer() {
                    @Override
                    public void afterChannelInitialized(Channel channel) {
                        channel.pipeline().addFirst(new SilenceTimeout(timeout));
                    }
                })
                .build();
        ClientOptions options = ClientOptions.builder()
                .disconnectedBehavior(ClientOptions.DisconnectedBehavior.REJECT_COMMANDS)
                .socketOptions(SocketOptions.builder().connectTimeout(timeout).build())
                .timeoutOptions(TimeoutOptions.enabled(timeout))
                .sslOptions(tls)
                .build();
        client = cluster ? clusterClient(uris, options) : serverClient(options);
        oneSocketClient = serverClient(options.mutate().autoReconnect(false).build());
        client.addListener(new RedisConnectionStateListener() {
            @Override
            public void onRedisDisconnected(RedisChannelHandler<?, ?> connection) {
                if (!connection.isClosed()) {
                    disconnects.incrementAndGet();
                }
            }
        });
    }

    private RedisClient serverClient(ClientOptions options) {
        RedisClient server = RedisClient.create(resources);
        server.setOptions(options);
        return server;
    }

    private RedisClusterClient clusterClient(List<RedisURI> seeds, ClientOptions options) {
        RedisClusterClient cluster = RedisClusterClient.create(resources, seeds);
        cluster.setOptions(ClusterClientOptions.builder(options)
                .topologyRefreshOptions(ClusterTopologyRefreshOptions.builder()
                        .enableAllAdaptiveRefreshTriggers()
                        .adaptiveRefreshTriggersTimeout(TOPOLOGY_PAUSE)
                        .enablePeriodicRefresh()
                        .build())
                .build());
        return cluster;
    }

    boolean isCluster() {
        return client instanceof RedisClusterClient;
    }

    /** How many sockets have been lost so far. */
    long disconnects() {
        return disconnects.get();
    }

    CompletionStage<Connection> connect() {
        if (client instanceof RedisClusterClient cluster) {
            return cluster.refreshPartitionsAsync()
                    .thenCompose(none -> cluster.connectAsync(ByteArrayCodec.INSTANCE))
                    .thenApply(made -> new Connection(made, made.async()));
        }
        return ((RedisClient) client)
                .connectAsync(ByteArrayCodec.INSTANCE, first)
                .thenApply(made -> new Connection(made, made.async()));
    }

    /** Where the key's master is, as far as is known. Only after a {@link #connect} has succeeded. */
    RedisURI masterOf(byte[] key) {
        RedisClusterNode node = client instanceof RedisClusterClient cluster
                ? cluster.getPartitions().getMasterBySlot(SlotHash.getSlot(key))
                : null;
        return node == null
                ? first
                : RedisURI.builder(first)
                        .withHost(node.getUri().getHost())
                        .withPort(node.getUri().getPort())
                        .build();
    }

    /** A connection that fails for good with its socket. */
    CompletionStage<StatefulRedisConnection<byte[], byte[]>> connectOnce(RedisURI server) {
        return oneSocketClient.connectAsync(ByteArrayCodec.INSTANCE, server);
    }

    /** The name by which sentinels know the master, or null if there are none. */
    @Nullable
    String sentinelMaster() {
        return first.getSentinelMasterId();
    }

    CompletionStage<StatefulRedisSentinelConnection<String, String>> connectToSentinel() {
        return oneSocketClient.connectSentinelAsync(StringCodec.UTF8, first);
    }

    static void close(StatefulConnection<?, ?> connection) {
        Futures.onDone(connection.closeAsync(), () -> {});
    }

    /** Only after a {@link #connect} has succeeded. */
    CompletionStage<? extends StatefulRedisPubSubConnection<String, String>> connectForMessages() {
        return client instanceof RedisClusterClient cluster
                ? cluster.connectPubSubAsync(StringCodec.UTF8)
                : ((RedisClient) client).connectPubSubAsync(StringCodec.UTF8, first);
    }

    /** Asks who owns the slots now. Lettuce does not when a master that it never reached has been replaced. */
    void refreshTopology(Loop loop) {
        if (client instanceof RedisClusterClient cluster && refreshing.compareAndSet(false, true)) {
            Futures.onDone(
                    cluster.refreshPartitionsAsync(),
                    () -> loop.schedule(TOPOLOGY_PAUSE.toNanos(), () -> refreshing.set(false)));
        }
    }

    CompletableFuture<Void> close() {
        CompletableFuture<Void> closed = CompletableFuture.allOf(
                client.shutdownAsync(QUIET_MILLIS, 2_000, MILLISECONDS),
                oneSocketClient.shutdownAsync(QUIET_MILLIS, 2_000, MILLISECONDS));
        Futures.onDone(closed, () -> resources.shutdown(0, 2, SECONDS).addListener(done -> {}));
        return closed;
    }
}
