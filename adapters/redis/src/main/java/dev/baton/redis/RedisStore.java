package dev.baton.redis;

import static java.util.Objects.requireNonNull;

import dev.baton.queues.Codec;
import dev.baton.queues.WorkQueue;
import dev.baton.queues.internal.QueueBuilder;
import dev.baton.queues.internal.QueueRuntime;
import dev.baton.redis.internal.LettuceClient;
import dev.baton.redis.internal.RedisUris;
import dev.baton.redis.internal.StoreContext;
import dev.baton.session.AccessDeniedException;
import dev.baton.session.DeadlineExceededException;
import dev.baton.session.InvalidInputException;
import dev.baton.session.internal.client.Admission;
import dev.baton.session.internal.runtime.CallbackPool;
import dev.baton.session.internal.runtime.Deadline;
import dev.baton.session.internal.runtime.Meters;
import dev.baton.session.internal.runtime.SerialLoop;
import dev.baton.session.internal.runtime.Text;
import io.lettuce.core.RedisCredentials;
import io.lettuce.core.RedisURI;
import io.lettuce.core.SslOptions;
import io.lettuce.core.StaticCredentialsProvider;
import io.lettuce.core.resource.ClientResources;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.composite.CompositeMeterRegistry;
import java.io.File;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A Redis server, with or without sentinels, or a cluster that holds work queues. It stands where a {@code SessionManager} does for queues on ZooKeeper,
 * and gives the same {@link WorkQueue}.
 *
 * <p>A queue is only as durable as Redis is set up to be. Redis replicates asynchronously, so <b>a failover can lose a put
 * that returned</b>, and can undo a claim or an acknowledgement. So can a restart, unless every write is synced to disk.
 * {@link Builder#waitForReplicas} narrows that.
 *
 * <p>Thread-safe; share one instance. It connects on first use and reconnects by itself. Users' code never runs on its
 * network threads.
 */
public final class RedisStore implements AutoCloseable {
    private static final int LONGEST_NAME = 200;

    private final SerialLoop loop = new SerialLoop();
    private final CallbackPool callbacks;
    private final StoreContext store;
    private final AtomicBoolean closing = new AtomicBoolean();

    private RedisStore(Builder builder, List<RedisURI> uris) {
        // Short enough for a claim to outlast one request that goes unanswered, and the reconnect after it.
        Duration timeout = Duration.ofMillis(Math.max(1_000, builder.claimTimeout.toMillis() / 4));
        var lettuce = new LettuceClient(uris, builder.cluster, builder.tls.build(), timeout, builder.resources.get());
        Meters meters = new Meters(builder.meterRegistry, builder.name);
        callbacks = new CallbackPool(builder.callbackExecutor);
        // The names of workers and receipts are random, and must differ from every other store's.
        var runtime = new QueueRuntime(loop, callbacks, new SecureRandom(), meters, new Admission(callbacks));
        store = new StoreContext(runtime, lettuce, builder.claimTimeout, builder.clientName, builder.replicas);
    }

    /**
     * Starts describing a single server.
     *
     * @param uri {@code redis://host:port}, or {@code rediss://} for TLS; it may hold a user, a password and a database
     * @throws InvalidInputException if it is no such URI
     */
    public static Builder server(String uri) {
        return new Builder(List.of(RedisUris.parse(uri)), false, null);
    }

    /**
     * Starts describing a cluster.
     *
     * @param uris one or more of its nodes, each as for {@link #server}, with commas between them
     * @throws InvalidInputException if one is no such URI
     */
    public static Builder cluster(String uris) {
        return new Builder(RedisUris.parseSeeds(uris), true, null);
    }

    /**
     * Starts describing a master that sentinels watch. The store follows it through failovers. A password in a URI is that
     * sentinel's; give the master's to the builder.
     *
     * @param masterName as in the sentinels' {@code sentinel monitor} line
     * @param uris one or more sentinels, each as for {@link #server}, with commas between them; the port is 26379 by default
     * @throws InvalidInputException if one is no such URI, or the name is blank
     */
    public static Builder sentinel(String masterName, String uris) {
        if (masterName.isBlank()) {
            throw new InvalidInputException("The master's name must not be blank");
        }
        return new Builder(RedisUris.parseSentinels(uris), false, masterName.strip());
    }

    /**
     * Starts describing a queue in this store.
     *
     * @param name up to 200 characters, with no spaces or control characters. A ZooKeeper path will do.
     * @throws InvalidInputException if the name is illegal
     */
    public <T> WorkQueue.Builder<T> workQueue(String name, Codec<T> codec) {
        if (name.isEmpty()
                || name.length() > LONGEST_NAME
                || name.chars().anyMatch(Character::isSpaceChar)
                || !Text.printable(name).equals(name)) {
            throw new InvalidInputException("A queue's name takes 1 to " + LONGEST_NAME
                    + " characters, with no spaces or control characters, unlike " + Text.quote(name));
        }
        return new QueueBuilder<>(name, codec, store.engines());
    }

    /**
     * Waits until the store has connected for the first time. Queues do not need this; it serves to fail early.
     *
     * @throws AccessDeniedException if Redis refuses the user or the password
     * @throws DeadlineExceededException with the cause, such as a refused connection or an untrusted certificate
     */
    public void awaitConnected(Duration timeout) throws InterruptedException {
        store.awaitConnected(Deadline.after(timeout));
    }

    /**
     * Stops the consumers, gives waiting puts and outcomes up to 5 seconds, and disconnects. It does not wait for handlers:
     * close consumers first, or the items that they are running are delivered again. Safe to repeat.
     */
    @Override
    public void close() {
        if (!closing.getAndSet(true)) {
            store.close();
            loop.close();
            callbacks.close();
        }
    }

    /** The options of a store. Each setter refuses a bad value at once. Not thread-safe. */
    public static final class Builder {
        /** Lets tests put a proxy before each node of a cluster. */
        Supplier<ClientResources.Builder> resources = ClientResources::builder;

        private final List<RedisURI> uris;
        private final boolean cluster;
        private final @Nullable String masterName;
        private final SslOptions.Builder tls = SslOptions.builder();
        private @Nullable RedisCredentials credentials;
        private Duration claimTimeout = Duration.ofSeconds(20);
        private MeterRegistry meterRegistry = new CompositeMeterRegistry();
        private @Nullable Executor callbackExecutor;
        private String name = "redis";
        private String clientName = ManagementFactory.getRuntimeMXBean().getName();
        private int replicas;

        private Builder(List<RedisURI> uris, boolean cluster, @Nullable String masterName) {
            this.uris = uris;
            this.cluster = cluster;
            this.masterName = masterName;
        }

        /** The password of the default user, in place of any in the URI. */
        public Builder password(String password) {
            credentials = RedisCredentials.just(null, requireNonNull(password, "password"));
            return this;
        }

        /** An ACL user and its password, in place of any in the URI. */
        public Builder credentials(String user, String password) {
            credentials = RedisCredentials.just(requireNonNull(user, "user"), requireNonNull(password, "password"));
            return this;
        }

        /** A PKCS12 file with the certificates to trust, in place of the JVM's. Needs {@code rediss://}. */
        public Builder trustStore(Path file, String password) {
            tls.truststore(checked(file, password), password);
            return this;
        }

        /** A PKCS12 file with this client's key, for servers that ask for a certificate. Needs {@code rediss://}. */
        public Builder keyStore(Path file, String password) {
            tls.keystore(checked(file, password), password.toCharArray());
            return this;
        }

        private File checked(Path file, String password) {
            if (!uris.get(0).isSsl()) {
                throw new InvalidInputException("A key store or trust store needs a URI that starts with rediss://");
            }
            try {
                KeyStore.getInstance(file.toFile(), password.toCharArray());
                return file.toFile();
            } catch (IOException | GeneralSecurityException | IllegalArgumentException e) {
                throw new InvalidInputException("Cannot read " + file + ": " + e.getMessage(), e);
            }
        }

        /**
         * How long after a consumer was last heard from its items go to others: from 1 second to 1 hour, and 20 seconds by default.
         * A live consumer renews its claims in the background, so this does not limit how long a handler may run.
         */
        public Builder claimTimeout(Duration timeout) {
            if (timeout.compareTo(Duration.ofSeconds(1)) < 0 || timeout.compareTo(Duration.ofHours(1)) > 0) {
                throw new InvalidInputException(
                        "claimTimeout must be from 1 second to 1 hour, not " + Text.of(timeout));
            }
            claimTimeout = timeout;
            return this;
        }

        /**
         * Has a put return only once this many replicas of its master have it: 0 by default. A failover to one of those cannot
         * lose it. While fewer replicas answer, puts wait, and one that was sent ends in {@code OutcomeUnknownException}.
         */
        public Builder waitForReplicas(int count) {
            if (count < 0) {
                throw new InvalidInputException("waitForReplicas must not be negative, but is " + count);
            }
            replicas = count;
            return this;
        }

        /** What operators see as the owner of this store's consumers, up to 200 characters: {@code pid@host} by default. */
        public Builder clientName(String clientName) {
            if (clientName.isBlank()
                    || clientName.length() > LONGEST_NAME
                    || !Text.printable(clientName.strip()).equals(clientName.strip())) {
                throw new InvalidInputException("A client's name takes 1 to " + LONGEST_NAME
                        + " characters, with no control characters, unlike " + Text.quote(clientName));
            }
            this.clientName = clientName.strip();
            return this;
        }

        /** Where the queues report. By default nowhere. */
        public Builder meterRegistry(MeterRegistry registry) {
            meterRegistry = requireNonNull(registry, "registry");
            return this;
        }

        /** Where handlers and the stages of futures run. By default on a pool that grows as needed. */
        public Builder callbackExecutor(Executor executor) {
            callbackExecutor = requireNonNull(executor, "executor");
            return this;
        }

        /** The {@code session} tag of the meters: "redis" by default. */
        public Builder name(String name) {
            if (name.isBlank()) {
                throw new InvalidInputException("The name must not be blank");
            }
            this.name = name.strip();
            return this;
        }

        /** Returns without contacting Redis. */
        public RedisStore build() {
            List<RedisURI> own = masterName != null
                    ? List.of(RedisUris.throughSentinels(masterName, uris))
                    : uris.stream().map(uri -> RedisURI.builder(uri).build()).toList();
            RedisCredentials chosen = credentials;
            if (chosen != null) {
                own.forEach(uri -> uri.setCredentialsProvider(new StaticCredentialsProvider(chosen)));
            }
            return new RedisStore(this, own);
        }
    }
}
