package dev.baton.spring.internal.config;

import dev.baton.session.internal.runtime.Deadline;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * The {@code baton.*} properties. Their descriptions here become the IDE's help.
 *
 * <p>Boot prints the value of a property that it cannot bind. So secrets are plain strings, which always bind, and
 * unknown keys, of which one may be a misspelt password, are not made an error.
 *
 * @param enabled Whether to configure Baton at all.
 * @param connectString ZooKeeper servers with optional ports and an optional chroot, such as zk1:2181,zk2/shop.
 * @param sessionTimeout How long a silent application keeps its nodes. The server may grant more or less.
 * @param connectTimeout How long start-up waits for a connection before it fails. When unset, it does not wait.
 * @param user User of the digest login. New nodes are then open to this user alone.
 * @param password Password of the digest login.
 * @param name Value of the meters' session tag.
 * @param clientName What others see for this application. Defaults to pid@host.
 * @param queues Store and settings of each queue, by its name.
 */
@ConfigurationProperties("baton")
public record BatonProperties(
        @DefaultValue("true") boolean enabled,
        @DefaultValue List<String> connectString,
        @DefaultValue("20s") Duration sessionTimeout,
        @Nullable Duration connectTimeout,
        @Nullable String user,
        @Nullable String password,
        @DefaultValue("default") String name,
        @Nullable String clientName,
        @DefaultValue Tls tls,
        @DefaultValue Embedded embedded,
        @DefaultValue Curator curator,
        @DefaultValue Paths paths,
        @DefaultValue Background background,
        @DefaultValue Map<String, Queue> queues,
        @DefaultValue Redis redis,
        @DefaultValue Discovery discovery,
        @DefaultValue Election election,
        @DefaultValue Registry registry,
        @DefaultValue Route route) {

    @Override
    public String toString() {
        return "BatonProperties[secrets hidden]";
    }

    /**
     * The connection's TLS.
     *
     * @param enabled Whether to connect over TLS. Defaults to true if any other TLS property is set.
     * @param trustStore File (.p12, .jks or .pem) of trusted certificates. Defaults to those that the JVM trusts.
     * @param trustStorePassword Password of the trust store.
     * @param keyStore File (.p12, .jks or .pem) with the client's key and certificate.
     * @param keyStorePassword Password of the key store.
     */
    public record Tls(
            @Nullable Boolean enabled,
            @Nullable String trustStore,
            @Nullable String trustStorePassword,
            @Nullable String keyStore,
            @Nullable String keyStorePassword) {

        @Override
        public String toString() {
            return "Tls[secrets hidden]";
        }
    }

    /**
     * A server inside the application, for tests and trials.
     *
     * @param enabled Whether to start a ZooKeeper server and use it in place of the connect string. Needs baton-testkit.
     * @param port Its port on 127.0.0.1, for other instances to connect to. Defaults to a free one.
     */
    public record Embedded(
            @DefaultValue("false") boolean enabled,
            @DefaultValue("0") int port) {}

    /**
     * For code that uses Curator.
     *
     * @param enabled Whether the session's CuratorFramework is a bean.
     */
    public record Curator(@DefaultValue("false") boolean enabled) {}

    /**
     * Where the recipes that are known by name have their nodes. All who use the same path and name work together.
     *
     * @param locks Parent node of the locks of Locked methods.
     * @param queues Parent node of the queues.
     * @param schedules Parent node of the schedules of ClusterScheduled methods.
     * @param shards Parent node of the groups of ShardWorker methods.
     */
    public record Paths(
            @DefaultValue("/locks") String locks,
            @DefaultValue("/queues") String queues,
            @DefaultValue("/schedules") String schedules,
            @DefaultValue("/shards") String shards) {}

    /**
     * The QueueListener, ClusterScheduled and ShardWorker methods.
     *
     * @param enabled Whether this instance runs listeners, schedules and shard workers.
     * @param shutdownGrace How long running listeners and scheduled methods may go on at shutdown before they are interrupted.
     */
    public record Background(
            @DefaultValue("true") boolean enabled,
            @DefaultValue("10s") Duration shutdownGrace) {
        public Background {
            Deadline.checkedNanos("baton.background.shutdown-grace", shutdownGrace);
        }
    }

    /** One queue. Its builder explains the settings, and one that is unset is left to it. */
    public record Queue(
            @DefaultValue("zookeeper") Store store,
            @Nullable String path,
            @Nullable Integer partitions,
            @Nullable Integer priorities,
            @Nullable Integer capacity,
            @Nullable Integer maxAttempts,
            @Nullable Duration firstBackoff,
            @Nullable Duration longestBackoff,
            @Nullable Duration deadLetterRetention,
            @Nullable Duration deduplicationWindow,
            @Nullable Integer deduplicationLimit,
            @Nullable Duration handlingLimit,
            @DefaultValue("false") boolean mustExist,
            @DefaultValue("false") boolean acceptStoredSettings,
            @DefaultValue("false") boolean traceHeaders) {}

    public enum Store {
        ZOOKEEPER,
        REDIS
    }

    /**
     * The store of the queues that are on Redis.
     *
     * @param uri Redis server, such as redis://host:6379 or rediss:// for TLS. Or one or more cluster nodes or sentinels.
     * @param cluster Whether the URIs are nodes of a Redis cluster.
     * @param sentinelMaster Name of the master, if the URIs are sentinels.
     * @param waitForReplicas How many replicas must have a put before it returns. Defaults to 0.
     * @param user ACL user, in place of any in the URI.
     * @param password Password, in place of any in the URI.
     * @param claimTimeout How long after a consumer was last heard from its items go to others. Defaults to 20s.
     */
    public record Redis(
            @DefaultValue List<String> uri,
            @DefaultValue("false") boolean cluster,
            @Nullable String sentinelMaster,
            @Nullable Integer waitForReplicas,
            @Nullable String user,
            @Nullable String password,
            @Nullable Duration claimTimeout) {

        @Override
        public String toString() {
            return "Redis[secrets hidden]";
        }
    }

    /**
     * Calling services by name, with Spring Cloud.
     *
     * @param enabled Whether Spring Cloud finds services in the route table. When unset it does, but the load balancer is
     *     left alone if the application has another source of instances.
     * @param timeout How long a look-up waits for the route table's first load.
     */
    public record Discovery(
            @Nullable Boolean enabled, @DefaultValue("10s") Duration timeout) {
        public Discovery {
            Deadline.checkedNanos("baton.discovery.timeout", timeout);
        }
    }

    /**
     * The options of all of the application's elections.
     *
     * @param enabled Whether this instance stands in elections. If not, its LeaderOnly methods never run.
     * @param basePath Parent node of the elections. All who use the same path and name compete.
     * @param names Elections to stand in besides those that LeaderOnly methods name.
     * @param candidateId What others see for this candidate. Defaults to the client name.
     * @param takeoverDelay How long a winner waits before it leads, unless the last master stepped down cleanly.
     * @param rejoinDelay How long to stay out after the end of a term.
     * @param stepDownTimeout How long a master that steps down keeps others waiting for its listeners and methods.
     * @param shutdownGrace How long running LeaderOnly methods keep their term at shutdown before they are interrupted.
     * @param leaderLatches By an election's name, the path of a Curator LeaderLatch to stand in as well, during a roll-out.
     */
    public record Election(
            @DefaultValue("true") boolean enabled,
            @DefaultValue("/elections") String basePath,
            @DefaultValue List<String> names,
            @Nullable String candidateId,
            @DefaultValue("1s") Duration takeoverDelay,
            @DefaultValue("1s") Duration rejoinDelay,
            @DefaultValue("10s") Duration stepDownTimeout,
            @DefaultValue("10s") Duration shutdownGrace,
            @DefaultValue Map<String, String> leaderLatches) {

        public Election {
            Deadline.checkedNanos("baton.election.shutdown-grace", shutdownGrace);
        }
    }

    /**
     * The registry bean.
     *
     * @param basePath Parent node of the services.
     * @param springCloudPayload Whether to write the payload from which Spring Cloud clients read metadata and status.
     */
    public record Registry(
            @DefaultValue("/services") String basePath,
            @DefaultValue("false") boolean springCloudPayload) {}

    /**
     * The application's own entry in the registry.
     *
     * @param enabled Whether to register this application once it is ready for traffic.
     * @param service Service id. Defaults to spring.application.name.
     * @param path Path under which gateways find the service, such as /api/orders.
     * @param accessToken Token that is stored with the service, for readers of the registry.
     * @param host Host that callers use. Defaults to server.address, or else to this machine's address.
     * @param port Port that callers use. Defaults to the web server's.
     * @param instanceId Instance id. Defaults to host:port.
     * @param secure Whether callers use TLS. Defaults to whether server.ssl is on.
     * @param weight Share of the traffic, from 0 to 1000000.
     * @param metadata Entries that are stored with the endpoint.
     * @param timeout How long start-up waits for the registration before it fails.
     * @param drainTime How long the endpoint stays, marked as draining, at shutdown.
     */
    public record Route(
            @DefaultValue("false") boolean enabled,
            @Nullable String service,
            @Nullable String path,
            @Nullable String accessToken,
            @Nullable String host,
            @Nullable Integer port,
            @Nullable String instanceId,
            @Nullable Boolean secure,
            @DefaultValue("1") int weight,
            @DefaultValue Map<String, String> metadata,
            @DefaultValue("30s") Duration timeout,
            @DefaultValue("2s") Duration drainTime) {

        public Route {
            Deadline.checkedNanos("baton.route.timeout", timeout);
            Deadline.checkedNanos("baton.route.drain-time", drainTime);
        }

        @Override
        public String toString() {
            return "Route[secrets hidden]";
        }
    }
}
