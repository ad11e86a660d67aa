package dev.baton.cli.queues;

import dev.baton.cli.common.Connection;
import dev.baton.cli.common.Exit;
import dev.baton.cli.common.Failure;
import dev.baton.cli.common.NodePath;
import dev.baton.redis.RedisStore;
import dev.baton.session.AccessDeniedException;
import dev.baton.session.BatonException;
import dev.baton.session.DeadlineExceededException;
import dev.baton.session.internal.wire.Paths;
import java.time.Duration;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Where a queue command finds its queue: on ZooKeeper, or with {@code --redis} on Redis. */
final class StoreOptions {
    private static final Duration CLAIM_TIMEOUT = Duration.ofSeconds(20);

    /** A queue's path as people type it. On Redis it need not start with a slash, so the store checks the rest. */
    static final class TypedPath implements ITypeConverter<String> {
        @Override
        public String convert(String typed) {
            return NodePath.tidied(typed);
        }
    }

    @Mixin
    Connection connection = new Connection();

    @Option(
            names = "--redis",
            paramLabel = "URI",
            description =
                    "Use Redis in place of ZooKeeper, such as redis://host:6379. It logs in with BATON_REDIS_USER and BATON_REDIS_PASSWORD.")
    @Nullable
    String redis;

    @Option(names = "--redis-cluster", description = "--redis names nodes of a cluster, with commas between them.")
    boolean cluster;

    @Option(
            names = "--redis-master",
            paramLabel = "NAME",
            description = "--redis names sentinels, which know the master by this name.")
    @Nullable
    String masterName;

    @Option(names = "--redis-replicas", paramLabel = "N", description = "Have each put wait until N replicas have it.")
    int replicas;

    QueueStore open(String path) throws InterruptedException {
        if (redis != null) {
            return openRedis(redis);
        } else if (cluster || masterName != null || replicas != 0) {
            throw Failure.usage("--redis-cluster, --redis-master and --redis-replicas need --redis URI");
        }
        Paths.checked(path);
        return new QueueStore.OnZooKeeper(connection.open());
    }

    private QueueStore openRedis(String uris) throws InterruptedException {
        if (connection.hosts != null) {
            throw Failure.usage("--connect names ZooKeeper and --redis names Redis. Give one of the two");
        } else if (cluster && masterName != null) {
            throw Failure.usage("A cluster has no sentinels. Give either --redis-cluster or --redis-master");
        }
        RedisStore.Builder builder = masterName != null
                ? RedisStore.sentinel(masterName, uris)
                : cluster ? RedisStore.cluster(uris) : RedisStore.server(uris);
        connection.secure(builder, uris.strip().toLowerCase(Locale.ROOT).startsWith("rediss:"));
        Duration claimTimeout = Objects.requireNonNullElse(connection.sessionTimeout, CLAIM_TIMEOUT);
        RedisStore store =
                builder.claimTimeout(claimTimeout).waitForReplicas(replicas).build();
        try {
            store.awaitConnected(connection.connectTimeout);
            return new QueueStore.OnRedis(store, claimTimeout);
        } catch (BatonException e) {
            store.close();
            throw notConnected(e);
        }
    }

    private static Failure notConnected(BatonException error) {
        String text = String.valueOf(error.getMessage());
        if (error instanceof AccessDeniedException) {
            return new Failure(Exit.DENIED, text)
                    .then("Log in with BATON_REDIS_USER and BATON_REDIS_PASSWORD, or --credentials");
        }
        return error instanceof DeadlineExceededException
                ? new Failure(Exit.UNREACHABLE, text).then("Check --redis")
                : Failure.of(error);
    }
}
