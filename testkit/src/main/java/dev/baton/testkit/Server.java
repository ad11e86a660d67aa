package dev.baton.testkit;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.zookeeper.server.NIOServerCnxnFactory;
import org.apache.zookeeper.server.NettyServerCnxnFactory;
import org.apache.zookeeper.server.ServerCnxn;
import org.apache.zookeeper.server.ServerCnxnFactory;
import org.apache.zookeeper.server.ZKDatabase;
import org.apache.zookeeper.server.ZooKeeperServer;
import org.apache.zookeeper.server.persistence.FileTxnSnapLog;
import org.apache.zookeeper.server.quorum.FollowerZooKeeperServer;
import org.apache.zookeeper.server.quorum.QuorumPeer;
import org.apache.zookeeper.server.quorum.QuorumPeer.QuorumServer;
import org.jspecify.annotations.Nullable;

/** One ZooKeeper server, alone or in an ensemble, that can be stopped and started on the same ports and data. */
final class Server {
    /** What the servers of an ensemble share. {@code peers} is empty for a stand-alone server. */
    record Settings(int tickMillis, int maxSessionMillis, boolean fsync, boolean tls, Map<Long, QuorumServer> peers) {}

    private static final int NO_CONNECTION_LIMIT = 0;
    private static final int BACKLOG = 1024;
    private static final int FAST_LEADER_ELECTION = 3;

    final int index;
    final int port;
    final int securePort;
    final Path directory;
    private final Settings settings;
    private final Deque<AutoCloseable> parts = new ArrayDeque<>();

    // Null while stopped. A peer makes a new ZooKeeperServer after each election, and has none during one.
    private volatile @Nullable Supplier<Optional<ZooKeeperServer>> current;

    Server(int index, int port, Path directory, Settings settings) {
        this.index = index;
        this.port = port;
        this.securePort = settings.tls() ? Ports.free() : 0;
        this.directory = directory;
        this.settings = settings;
    }

    boolean isStarted() {
        return current != null;
    }

    Optional<ZooKeeperServer> serving() {
        Supplier<Optional<ZooKeeperServer>> server = current;
        return server == null ? Optional.empty() : server.get().filter(ZooKeeperServer::isRunning);
    }

    Optional<ZooKeeperServer> leading() {
        return serving().filter(server -> !(server instanceof FollowerZooKeeperServer));
    }

    boolean hasConnection(long sessionId) {
        return connections(sessionId).findAny().isPresent();
    }

    void forgetWatches(long sessionId) {
        serving().ifPresent(server -> connections(sessionId).forEach(server.getZKDatabase()::removeCnxn));
    }

    private Stream<ServerCnxn> connections(long sessionId) {
        return serving().stream()
                .flatMap(server -> Stream.concat(
                        Stream.ofNullable(server.getServerCnxnFactory()),
                        Stream.ofNullable(server.getSecureServerCnxnFactory())))
                .flatMap(
                        clients -> StreamSupport.stream(clients.getConnections().spliterator(), false))
                .filter(connection -> connection.getSessionId() == sessionId);
    }

    synchronized void start() {
        if (isStarted()) {
            return;
        }
        try {
            File data = Files.createDirectories(directory).toFile();
            ServerCnxnFactory plain = listen(new NIOServerCnxnFactory(), port, false);
            ServerCnxnFactory secure = settings.tls() ? listen(nettyFactory(), securePort, true) : null;
            if (settings.peers().isEmpty()) {
                startAlone(data, plain, secure);
            } else {
                startPeer(data, plain, secure);
            }
        } catch (IOException e) {
            stop();
            throw new UncheckedIOException("Cannot start ZooKeeper on port " + port + ": " + e.getMessage(), e);
        } catch (InterruptedException e) {
            stop();
            Thread.currentThread().interrupt();
            throw new IllegalStateException("Interrupted while starting ZooKeeper on port " + port, e);
        }
    }

    synchronized void stop() {
        current = null;
        // ZooKeeper skips waiting for its threads if ours is interrupted, which would leave the ports bound.
        boolean interrupted = Thread.interrupted();
        try {
            while (!parts.isEmpty()) {
                parts.pop().close();
            }
        } catch (Exception e) {
            throw new IllegalStateException("Cannot stop ZooKeeper on port " + port, e);
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private void startAlone(File data, ServerCnxnFactory plain, @Nullable ServerCnxnFactory secure)
            throws IOException, InterruptedException {
        FileTxnSnapLog log = JvmSettings.with(properties(), () -> new FileTxnSnapLog(data, data));
        parts.addLast(log::close);
        int tick = settings.tickMillis();
        ZooKeeperServer server =
                new ZooKeeperServer(log, tick, 2 * tick, settings.maxSessionMillis(), BACKLOG, new ZKDatabase(log), "");
        plain.startup(server);
        if (secure != null) {
            secure.startup(server, false);
        }
        ContainerReaper reaper = new ContainerReaper(server);
        parts.push(reaper::stop);
        reaper.start();
        current = () -> Optional.of(server);
    }

    private void startPeer(File data, ServerCnxnFactory plain, @Nullable ServerCnxnFactory secure) throws IOException {
        int tick = settings.tickMillis();
        // Limits in seconds rather than ticks, so that a busy machine does not cause elections.
        int initLimit = Math.max(10, 15_000 / tick);
        int syncLimit = Math.max(5, 10_000 / tick);
        QuorumPeer peer = JvmSettings.with(
                properties(),
                () -> new QuorumPeer(
                        settings.peers(),
                        data,
                        data,
                        FAST_LEADER_ELECTION,
                        index + 1L,
                        tick,
                        initLimit,
                        syncLimit,
                        0,
                        plain));
        parts.push(() -> TestThreads.await("server " + index + " to stop", () -> {
            // A peer that is just taking up a role misses the first call.
            peer.shutdown();
            return !peer.isAlive();
        }));
        peer.setSecureCnxnFactory(secure);
        peer.setMinSessionTimeout(2 * tick);
        peer.setMaxSessionTimeout(settings.maxSessionMillis());
        peer.initConfigInZKDatabase();
        peer.initialize();
        peer.start();
        current = () -> Optional.ofNullable(peer.getActiveServer());
    }

    private Map<String, String> properties() {
        return Map.of("zookeeper.forceSync", settings.fsync() ? "yes" : "no", "zookeeper.admin.enableServer", "false");
    }

    private ServerCnxnFactory listen(ServerCnxnFactory clients, int clientPort, boolean secure) throws IOException {
        parts.push(clients::shutdown);
        Ports.awaitRelease(clientPort);
        clients.configure(Ports.address(clientPort), NO_CONNECTION_LIMIT, BACKLOG, secure);
        return clients;
    }

    private static ServerCnxnFactory nettyFactory() throws IOException {
        return JvmSettings.with(
                Map.of(ServerCnxnFactory.ZOOKEEPER_SERVER_CNXN_FACTORY, NettyServerCnxnFactory.class.getName()),
                ServerCnxnFactory::createFactory);
    }
}
