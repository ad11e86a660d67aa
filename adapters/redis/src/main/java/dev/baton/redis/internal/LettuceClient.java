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
import io.lettuce.core.ScriptOutputType;
import io.lettuce.core.SocketOptions;
import io.lettuce.core.SslOptions;
import io.lettuce.core.TimeoutOptions;
import io.lettuce.core.api.StatefulConnection;
import io.lettuce.core.cluster.ClusterClientOptions;
import io.lettuce.core.cluster.ClusterTopologyRefreshOptions;
import io.lettuce.core.cluster.RedisClusterClient;
import io.lettuce.core.cluster.SlotHash;
import io.lettuce.core.cluster.api.async.RedisClusterAsyncCommands;
import io.lettuce.core.cluster.models.partitions.RedisClusterNode;
import io.lettuce.core.codec.ByteArrayCodec;
import io.lettuce.core.codec.StringCodec;
import io.lettuce.core.pubsub.RedisPubSubAdapter;
import io.lettuce.core.pubsub.StatefulRedisPubSubConnection;
import io.lettuce.core.resource.ClientResources;
import io.lettuce.core.resource.Delay;
import io.lettuce.core.resource.NettyCustomizer;
import io.netty.channel.Channel;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Lettuce, set up for a single server, a master that sentinels name, or a cluster. */
public final class LettuceClient implements Wire {
    /** @param keepsOrder sends each script whole, since one that the server had to ask for would run behind later commands */
    private record Commands(
            StatefulConnection<byte[], byte[]> handle,
            RedisClusterAsyncCommands<byte[], byte[]> redis,
            boolean keepsOrder)
            implements Connection {
        @Override
        public CompletionStage<List<Object>> run(Script script, byte[][] keys, byte[][] arguments) {
            Supplier<CompletionStage<List<Object>>> whole =
                    () -> redis.eval(script.source, ScriptOutputType.MULTI, keys, arguments);
            return keepsOrder
                    ? whole.get()
                    : redis.<List<Object>>evalsha(script.digest, ScriptOutputType.MULTI, keys, arguments)
                            .exceptionallyCompose(
                                    error -> RedisErrors.code(error).equals("NOSCRIPT")
                                            ? whole.get()
                                            : CompletableFuture.failedFuture(error));
        }

        @Override
        public CompletionStage<Long> waitForReplicas(int wanted, long millis) {
            return redis.waitForReplication(wanted, millis);
        }

        @Override
        public void close() {
            LettuceClient.close(handle);
        }
    }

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
    private @Nullable SentinelWatch sentinels;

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

    @Override
    public boolean isCluster() {
        return client instanceof RedisClusterClient;
    }

    @Override
    public long disconnects() {
        return disconnects.get();
    }

    @Override
    public CompletionStage<Connection> connect() {
        if (client instanceof RedisClusterClient cluster) {
            return cluster.refreshPartitionsAsync()
                    .thenCompose(none -> cluster.connectAsync(ByteArrayCodec.INSTANCE))
                    .thenApply(made -> new Commands(made, made.async(), false));
        }
        return ((RedisClient) client)
                .connectAsync(ByteArrayCodec.INSTANCE, first)
                .thenApply(made -> new Commands(made, made.async(), false));
    }

    @Override
    public String masterOf(byte[] key) {
        RedisURI master = uriOfMaster(key);
        return master.getHost() + ":" + master.getPort();
    }

    private RedisURI uriOfMaster(byte[] key) {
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

    @Override
    public CompletionStage<Connection> connectOnce(byte[] key) {
        return oneSocketClient
                .connectAsync(ByteArrayCodec.INSTANCE, uriOfMaster(key))
                .thenApply(made -> new Commands(made, made.async(), true));
    }

    @Override
    public void followSentinels(Loop loop, Runnable onNewMaster) {
        String masterName = first.getSentinelMasterId();
        if (masterName != null && sentinels == null) {
            sentinels = new SentinelWatch(
                    loop, () -> oneSocketClient.connectSentinelAsync(StringCodec.UTF8, first), masterName, onNewMaster);
            sentinels.ask();
        }
    }

    static void close(StatefulConnection<?, ?> connection) {
        Futures.onDone(connection.closeAsync(), () -> {});
    }

    @Override
    public CompletionStage<Listening> listen(String channel, Consumer<String> onMessage, Runnable onSubscribed) {
        return connectForMessages().thenCompose(made -> {
            made.addListener(new RedisPubSubAdapter<>() {
                @Override
                public void message(String from, String text) {
                    onMessage.accept(text);
                }

                @Override
                public void subscribed(String to, long count) {
                    onSubscribed.run();
                }
            });
            CompletionStage<Void> subscribed = made.async().subscribe(channel);
            Futures.onDone(subscribed, none -> {}, error -> close(made));
            return subscribed.thenApply(none -> made.async()::ping);
        });
    }

    private CompletionStage<? extends StatefulRedisPubSubConnection<String, String>> connectForMessages() {
        return client instanceof RedisClusterClient cluster
                ? cluster.connectPubSubAsync(StringCodec.UTF8)
                : ((RedisClient) client).connectPubSubAsync(StringCodec.UTF8, first);
    }

    /** Asks who owns the slots now. Lettuce does not when a master that it never reached has been replaced. */
    @Override
    public void refreshTopology(Loop loop) {
        if (client instanceof RedisClusterClient cluster && refreshing.compareAndSet(false, true)) {
            Futures.onDone(
                    cluster.refreshPartitionsAsync(),
                    () -> loop.schedule(TOPOLOGY_PAUSE.toNanos(), () -> refreshing.set(false)));
        }
    }

    @Override
    public CompletableFuture<Void> close() {
        if (sentinels != null) {
            sentinels.close();
        }
        CompletableFuture<Void> closed = CompletableFuture.allOf(
                client.shutdownAsync(QUIET_MILLIS, 2_000, MILLISECONDS),
                oneSocketClient.shutdownAsync(QUIET_MILLIS, 2_000, MILLISECONDS));
        Futures.onDone(closed, () -> resources.shutdown(0, 2, SECONDS).addListener(done -> {}));
        return closed;
    }
}
