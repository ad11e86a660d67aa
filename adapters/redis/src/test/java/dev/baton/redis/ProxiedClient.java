package dev.baton.redis;

import dev.baton.queues.Codec;
import dev.baton.queues.WorkQueue;
import dev.baton.queues.contract.QueueClient;
import dev.baton.redis.internal.Script;
import io.lettuce.core.internal.HostAndPort;
import io.lettuce.core.resource.ClientResources;
import io.lettuce.core.resource.DnsResolvers;
import io.lettuce.core.resource.MappingSocketAddressResolver;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;

/** A store with a proxy of its own before each server. */
final class ProxiedClient implements QueueClient {
    static final Duration CLAIM_TIMEOUT = Duration.ofSeconds(4);

    final RedisStore store;

    private final String name;
    private final Map<Integer, Proxy> proxies = new ConcurrentHashMap<>();
    private final AtomicReference<Proxy.Loss> loss = new AtomicReference<>();

    ProxiedClient(RedisStore.Builder builder, String name) {
        this.name = name;
        builder.resources = () -> ClientResources.builder()
                .socketAddressResolver(MappingSocketAddressResolver.create(
                        DnsResolvers.UNRESOLVED,
                        server -> HostAndPort.of(
                                "127.0.0.1",
                                proxies.computeIfAbsent(server.getPort(), port -> new Proxy(port, loss)).port)));
        store = builder.build();
    }

    @Override
    public <T> WorkQueue.Builder<T> builder(Codec<T> codec) {
        return store.workQueue(name, codec);
    }

    @Override
    public void crash() {
        proxies.values().forEach(Proxy::cut);
    }

    @Override
    public void recover() {
        proxies.values().forEach(Proxy::heal);
    }

    void deafen() {
        proxies.values().forEach(Proxy::deafen);
    }

    int scriptsSent() {
        return proxies.values().stream().mapToInt(proxy -> proxy.scripts.get()).sum();
    }

    @Override
    public CompletableFuture<String> loseNextPutReply() {
        return loseReply(request -> request.contains(Script.PUT.digest) && request.contains(":receipt-"));
    }

    /** Gives the request, once Redis has answered it and the connection has been dropped instead. */
    CompletableFuture<String> loseReply(Predicate<String> which) {
        Proxy.Loss armed = new Proxy.Loss(which, new CompletableFuture<>());
        loss.set(armed);
        return armed.request();
    }

    @Override
    public void close() {
        store.close();
        proxies.values().forEach(Proxy::close);
    }
}
