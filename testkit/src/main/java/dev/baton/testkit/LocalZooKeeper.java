package dev.baton.testkit;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.CuratorFrameworkFactory;
import org.apache.curator.framework.imps.CuratorFrameworkState;
import org.apache.curator.retry.RetryUntilElapsed;
import org.apache.zookeeper.server.quorum.QuorumPeer.QuorumServer;
import org.jspecify.annotations.Nullable;

/**
 * A real ZooKeeper server or ensemble inside this JVM, listening on loopback only.
 *
 * <p>Servers are numbered from 0 and keep their ports across restarts. Each method returns once its effect can be seen
 * on every serving server, or throws {@link IllegalStateException} after 60 s. A fatal server error is logged and does
 * not end the JVM.
 *
 * <p>Thread-safe. Tests that run at the same time can share one instance if they break only their own {@link Link}.
 */
public final class LocalZooKeeper implements AutoCloseable {
    private final List<Server> servers = new ArrayList<>();
    private final Ensemble ensemble;
    private final Set<Link> links = ConcurrentHashMap.newKeySet();
    private final Path directory;
    private final boolean keepDirectory;
    private final boolean ttlNodes;
    private final boolean tls;
    private @Nullable CuratorFramework client;
    private boolean closed;

    private LocalZooKeeper(Builder options, Path directory) {
        this.directory = directory;
        keepDirectory = options.dataDirectory != null;
        ttlNodes = options.ttlNodes;
        tls = options.tls != null;
        Map<Long, QuorumServer> peers = new HashMap<>();
        for (long id = 1; options.servers > 1 && id <= options.servers; id++) {
            // No client address is published, or Curator's ensemble tracker would route around a link.
            peers.put(id, new QuorumServer(id, Ports.address(Ports.free()), Ports.address(Ports.free())));
        }
        boolean fsync = Objects.requireNonNullElse(options.fsync, keepDirectory);
        Server.Settings settings = new Server.Settings(options.tickMillis, options.maxSessionMillis, fsync, tls, peers);
        for (int i = 0; i < options.servers; i++) {
            int port = options.port == 0 ? Ports.free() : options.port + i;
            servers.add(new Server(i, port, directory.resolve("server-" + i), settings));
        }
        ensemble = new Ensemble(List.copyOf(servers));
    }

    /** Starts one stand-alone server with the default settings. */
    public static LocalZooKeeper start() {
        return builder().start();
    }

    /** Starts an ensemble with the default settings. */
    public static LocalZooKeeper ensemble(int servers) {
        return builder().servers(servers).start();
    }

    /** Returns a builder with the default settings. */
    public static Builder builder() {
        return new Builder();
    }

    /**
     * Returns a loopback port that is free now, for {@link Builder#port} or a server of your own. It is not reserved,
     * but lies below the range that outgoing connections take, so none of them takes it while the server is down.
     */
    public static int freePort() {
        return Ports.free();
    }

    /** Returns the plain-text addresses of all servers, in the order of their numbers. */
    public String connectString() {
        return Ports.connectString(servers.stream().map(server -> server.port).toList());
    }

    /** Returns the TLS addresses of all servers; see {@link Builder#tls}. */
    public String secureConnectString() {
        if (!tls) {
            throw new IllegalStateException("There is no TLS port: call tls(...) on the builder");
        }
        return Ports.connectString(
                servers.stream().map(server -> server.securePort).toList());
    }

    /**
     * Returns a started client for looking at and editing nodes from outside. It is shared, connects directly, and is
     * closed by {@link #close} and {@link #wipe}.
     */
    public synchronized CuratorFramework client() {
        checkOpen();
        if (client == null || client.getState() == CuratorFrameworkState.STOPPED) {
            client = CuratorFrameworkFactory.builder()
                    .connectString(connectString())
                    .retryPolicy(new RetryUntilElapsed(30_000, 100))
                    .ensembleTracker(false)
                    .defaultData(new byte[0])
                    .build();
            client.start();
        }
        return client;
    }

    /** Opens a proxy to all servers for one client. It is closed with this object at the latest. */
    public synchronized Link newLink() {
        checkOpen();
        Link link = new Link(servers.stream().map(server -> server.port).toList(), this::expire, links::remove);
        links.add(link);
        return link;
    }

    /** Stops a server, if it runs. Its data stays. */
    public synchronized void stop(int server) {
        server(server).stop();
    }

    /** Starts a server, if it is stopped. If that makes a majority, waits until all started servers serve. */
    public synchronized void start(int server) {
        checkOpen();
        server(server).start();
        ensemble.awaitServing();
    }

    /** Stops a server and starts it again. */
    public synchronized void restart(int server) {
        stop(server);
        start(server);
    }

    /** Stops every server. */
    public synchronized void stopAll() {
        servers.forEach(Server::stop);
    }

    /** Starts every stopped server and waits until all serve. */
    public synchronized void startAll() {
        checkOpen();
        servers.forEach(Server::start);
        ensemble.awaitServing();
    }

    /**
     * Restarts every server with no data, on the same ports. As after a real rebuild, the servers refuse a client that
     * has seen a later transaction than theirs.
     */
    public synchronized void wipe() {
        checkOpen();
        closeClient();
        stopAll();
        servers.forEach(server -> delete(server.directory));
        startAll();
    }

    /** Returns the number of the leader, waiting for an election if need be. A stand-alone server is its own leader. */
    public int leader() {
        return ensemble.leader();
    }

    /** Returns the number of the server that a session is connected to, waiting if it is between servers. */
    public int serverOf(long sessionId) {
        return ensemble.serverOf(sessionId);
    }

    /**
     * Expires a session on the server, as its timeout would: its ephemeral nodes are gone when this returns, and its
     * client finds out when it next connects. Does nothing to a session that has already ended.
     */
    public void expire(long sessionId) {
        require(sessionId != 0, "Session id 0 belongs to a client that has not connected yet");
        ensemble.expire(sessionId);
    }

    /**
     * Sweeps once for emptied containers and lapsed TTL nodes, as the server otherwise does each minute. A container
     * that this sweep empties goes in the next.
     */
    public void reapContainers() {
        ensemble.reapContainers();
    }

    /**
     * Returns the number of watches on all servers: one for each connection, path and kind (data or children). A
     * persistent watch is of both kinds.
     */
    public int watchCount() {
        return ensemble.watchCount();
    }

    /**
     * Raises the number that the next sequential child of {@code path} gets. Call it while all servers run and nobody
     * writes under the path. The change survives a restart only once a child has been created.
     */
    public void setNextSequence(String path, int next) {
        ensemble.setNextSequence(path, next);
    }

    /** Closes the client and all links, stops the servers and removes a temporary data directory. Safe to repeat. */
    @Override
    public synchronized void close() {
        if (closed) {
            return;
        }
        closed = true;
        closeClient();
        links.forEach(Link::close);
        stopAll();
        if (!ttlNodes) {
            JvmSettings.ttlNodes(true);
        }
        if (!keepDirectory) {
            delete(directory);
        }
    }

    private Server server(int number) {
        require(number >= 0 && number < servers.size(), "No server " + number + " in 0 to " + (servers.size() - 1));
        return servers.get(number);
    }

    private void closeClient() {
        if (client != null) {
            client.close();
        }
    }

    private void checkOpen() {
        if (closed) {
            throw new IllegalStateException("This LocalZooKeeper is closed");
        }
    }

    private static void delete(Path root) {
        try (Stream<Path> files = Files.walk(root)) {
            for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                Files.delete(file);
            }
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot remove " + root, e);
        }
    }

    private static void require(boolean condition, String message) {
        if (!condition) {
            throw new IllegalArgumentException(message);
        }
    }

    /** Settings for a {@link LocalZooKeeper}. Not thread-safe; it can start any number of them. */
    public static final class Builder {
        private record Tls(Path keyStore, Path trustStore, String password) {}

        private int servers = 1;
        private int tickMillis = 200;
        private int maxSessionMillis = 60_000;
        private int port;
        private boolean ttlNodes = true;
        private @Nullable Path dataDirectory;
        private @Nullable Boolean fsync;
        private @Nullable Tls tls;

        private Builder() {}

        /** Sets the number of servers, from 1 (the default, a stand-alone server) to 9. */
        public Builder servers(int servers) {
            require(servers >= 1 && servers <= 9, "servers must be from 1 to 9, not " + servers);
            this.servers = servers;
            return this;
        }

        /** Sets the tick, 200 ms by default. Sessions last at least two ticks and expire up to one tick late. */
        public Builder tick(Duration tick) {
            tickMillis = millis("tick", tick);
            return this;
        }

        /** Sets the longest session timeout that is granted, 60 s by default. */
        public Builder maxSessionTimeout(Duration timeout) {
            maxSessionMillis = millis("maxSessionTimeout", timeout);
            return this;
        }

        /** Sets the client port of server 0; the others take the ports after it. The default, 0, picks free ones. */
        public Builder port(int port) {
            require(port >= 0 && port <= 65_535, "port must be from 0 to 65535, not " + port);
            this.port = port;
            return this;
        }

        /** Keeps the data in this directory, made if absent. By default it is temporary, and removed on close. */
        public Builder dataDirectory(Path directory) {
            dataDirectory = Objects.requireNonNull(directory, "directory");
            return this;
        }

        /** Sets whether each write is forced to disk. By default it is only with a {@link #dataDirectory}. */
        public Builder fsync(boolean fsync) {
            this.fsync = fsync;
            return this;
        }

        /**
         * Sets whether TTL nodes can be created, as they can by default. ZooKeeper has one such switch for the whole
         * JVM, so a test that turns it off must run alone. Closing turns it back on.
         */
        public Builder ttlNodes(boolean enabled) {
            ttlNodes = enabled;
            return this;
        }

        /**
         * Adds a TLS port to each server, at {@link LocalZooKeeper#secureConnectString}. Clients must present a
         * certificate that the trust store accepts. ZooKeeper holds one pair of stores for the whole JVM: the pair
         * that was started last. {@link SelfSignedStore} makes a file that serves as both.
         *
         * @param keyStore the server's key, in a {@code .p12} or {@code .jks} file
         * @param trustStore the certificates to trust, likewise
         * @param password the password of both
         */
        public Builder tls(Path keyStore, Path trustStore, String password) {
            require(Files.isReadable(keyStore), "Cannot read the key store " + keyStore);
            require(Files.isReadable(trustStore), "Cannot read the trust store " + trustStore);
            tls = new Tls(keyStore, trustStore, Objects.requireNonNull(password, "password"));
            return this;
        }

        /**
         * Starts the servers and waits until they serve.
         *
         * @throws UncheckedIOException if a port is taken, or the data directory or a TLS store cannot be used
         */
        public LocalZooKeeper start() {
            require(maxSessionMillis >= 2 * tickMillis, "maxSessionTimeout must be at least two ticks");
            require(port + servers <= 65_536, "There are not " + servers + " ports from " + port + " on");
            LocalZooKeeper zooKeeper;
            try {
                if (tls != null) {
                    JvmSettings.useTls(tls.keyStore(), tls.trustStore(), tls.password());
                }
                zooKeeper = new LocalZooKeeper(
                        this, dataDirectory != null ? dataDirectory : Files.createTempDirectory("baton-zookeeper-"));
            } catch (IOException e) {
                throw new UncheckedIOException(e.getMessage(), e);
            }
            try {
                JvmSettings.prepare(ttlNodes);
                zooKeeper.startAll();
                return zooKeeper;
            } catch (RuntimeException e) {
                zooKeeper.close();
                throw e;
            }
        }

        private static int millis(String name, Duration value) {
            require(
                    value.compareTo(Duration.ofMillis(1)) >= 0 && value.compareTo(Duration.ofDays(1)) <= 0,
                    name + " must be from 1 ms to 1 day, not " + value);
            return (int) value.toMillis();
        }
    }
}
