package dev.baton.spring.internal.queues;

import dev.baton.queues.Codec;
import dev.baton.queues.JsonCodec;
import dev.baton.queues.WorkQueue;
import dev.baton.session.InvalidInputException;
import dev.baton.session.SessionManager;
import dev.baton.session.internal.runtime.Deadline;
import dev.baton.session.internal.runtime.Futures;
import dev.baton.session.internal.runtime.Text;
import dev.baton.session.internal.runtime.Threads;
import dev.baton.spring.Queues;
import dev.baton.spring.internal.config.BatonProperties;
import dev.baton.spring.internal.config.Observations;
import dev.baton.spring.internal.config.PropertyChecks;
import io.micrometer.observation.ObservationRegistry;
import java.lang.reflect.Type;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.beans.factory.InitializingBean;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.context.ApplicationContext;
import org.springframework.core.ParameterizedTypeReference;
import org.springframework.core.ResolvableType;

/** Makes each queue once for each type of item, and closes them all after the beans that use them. Thread-safe. */
public final class NamedQueues implements Queues, InitializingBean, DisposableBean {
    /** As long as a queue gives its waiting puts. Listeners have had their time by now. */
    private static final Duration CLOSE_LIMIT = Duration.ofSeconds(5);

    private record Key(String name, Type type) {}

    private final QueueStore zooKeeper;
    private final @Nullable QueueStore redis;
    private final QueueProperties properties;
    private final ApplicationContext context;
    private final Supplier<ObservationRegistry> observations;
    private final Map<Key, ObservedQueue<?>> queues = new ConcurrentHashMap<>();

    NamedQueues(
            SessionManager session,
            @Nullable QueueStore redis,
            QueueProperties properties,
            ApplicationContext context) {
        this.zooKeeper = new QueueStore() {
            @Override
            public <T> WorkQueue.Builder<T> workQueue(String path, Codec<T> codec) {
                return WorkQueue.builder(session, path, codec);
            }
        };
        this.redis = redis;
        this.properties = properties;
        this.context = context;
        this.observations = Observations.registryOf(context);
    }

    /** So that a bad setting fails the start-up, and not the first put. */
    @Override
    public void afterPropertiesSet() {
        properties.names().forEach(name -> builder(name, Codec.bytes()));
    }

    @Override
    public <T> WorkQueue<T> get(String name, Class<T> type) {
        return get(name, ResolvableType.forClass(type));
    }

    @Override
    public <T> WorkQueue<T> get(String name, ParameterizedTypeReference<T> type) {
        return get(name, ResolvableType.forType(type));
    }

    @SuppressWarnings("unchecked") // The key holds the type.
    public <T> WorkQueue<T> get(String name, ResolvableType type) {
        Key key = new Key(name.strip(), type.getType());
        ObservedQueue<?> known = queues.get(key);
        if (known == null) {
            // Outside the map's lock, since a codec or a store may be a bean that has yet to be made.
            WorkQueue.Builder<?> builder = builder(PropertyChecks.nodeName(key.name()), codecFor(type));
            boolean traceHeaders = properties.of(key.name()).traceHeaders();
            known = queues.computeIfAbsent(
                    key, unused -> new ObservedQueue<>(key.name(), builder.build(), observations, traceHeaders));
        }
        return (WorkQueue<T>) known;
    }

    private <T> WorkQueue.Builder<T> builder(String name, Codec<T> codec) {
        QueueStore store = properties.of(name).store() == BatonProperties.Store.REDIS ? redis : zooKeeper;
        if (store == null) {
            throw new InvalidInputException("The store of the queue " + Text.quote(name)
                    + " is redis, but dev.baton:baton-redis is not on the class path");
        }
        return properties.builder(name, store, codec);
    }

    private Codec<?> codecFor(ResolvableType type) {
        ObjectProvider<Codec<?>> own = context.getBeanProvider(ResolvableType.forClassWithGenerics(Codec.class, type));
        return own.getIfAvailable(() -> type.toClass() == String.class
                ? Codec.utf8()
                : type.toClass() == byte[].class ? Codec.bytes() : JsonCodec.of(type.getType()));
    }

    /** Closing waits for a queue's handlers, and one that never returns must not hold up the shutdown for ever. */
    @Override
    public void destroy() {
        Executor ownThread = task -> Threads.named("close").newThread(task).start();
        CompletableFuture<Void> closed = Futures.allOf(queues.values().stream()
                .map(queue -> CompletableFuture.runAsync(queue::closeForGood, ownThread))
                .toList());
        Deadline.after(CLOSE_LIMIT).awaitUninterruptibly(closed);
    }
}
