package dev.baton.benchmarks;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.baton.testkit.ChildJvm;
import dev.baton.testkit.internal.ServerProcess;
import dev.baton.testkit.internal.ServerProcess.Peer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeoutException;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.CuratorFrameworkFactory;
import org.apache.curator.retry.RetryNTimes;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.client.ZKClientConfig;

/** ZooKeeper as in production: each server in its own process, forcing every write to disk. */
final class Servers implements AutoCloseable {
    static final Duration TICK = Duration.ofMillis(500);
    static final Path DEFAULT_DATA = Path.of(System.getProperty("benchmarks.data", "."));

    private static final String HOST = ServerProcess.HOST;
    private static final List<String> JVM_OPTIONS = List.of("-Xms512m", "-Xmx2g");
    private static final int DELETE_BATCH = 1000;

    private final Path directory;
    private final List<Integer> ports;
    private final List<ChildJvm> processes = new ArrayList<>();
    private final CuratorFramework client;

    private Servers(Path directory, List<Integer> ports) {
        this.directory = directory;
        this.ports = ports;
        // Cleaning up means listing more children than fit in a usual reply.
        ZKClientConfig config = new ZKClientConfig();
        config.setProperty(ZKClientConfig.JUTE_MAXBUFFER, Integer.toString(256 << 20));
        client = curator(connectString()).zkClientConfig(config).build();
    }

    /** Starts servers with empty data, which they keep in a new directory under {@code parent} until closed. */
    static Servers start(int count, Path parent) throws IOException, InterruptedException {
        List<Integer> free = freePorts(3 * count);
        Servers servers = new Servers(Files.createTempDirectory(parent, "zookeeper-"), free.subList(0, count));
        try {
            for (int i = 0; i < count; i++) {
                servers.launch(i, free.subList(count, free.size()));
            }
            for (int port : servers.ports) {
                connect(curator(HOST + ":" + port).build()).close();
            }
            connect(servers.client);
            return servers;
        } catch (IOException | InterruptedException | RuntimeException e) {
            servers.close();
            throw e;
        }
    }

    /** Curator as a service would set it up, except that it may not route around a proxy. */
    static CuratorFrameworkFactory.Builder curator(String connectString) {
        return CuratorFrameworkFactory.builder()
                .connectString(connectString)
                .retryPolicy(new RetryNTimes(3, 100))
                .ensembleTracker(false);
    }

    static CuratorFramework connect(CuratorFramework client) throws InterruptedException {
        client.start();
        if (!client.blockUntilConnected(60, SECONDS)) {
            client.close();
            throw new IllegalStateException("ZooKeeper did not answer within 60 s");
        }
        return client;
    }

    /** Deleted with the servers. */
    Path directory() {
        return directory;
    }

    List<Integer> ports() {
        return ports;
    }

    String connectString() {
        return ports.stream().map(port -> HOST + ":" + port).collect(Collectors.joining(","));
    }

    /** A direct client for setting up and checking. Its traffic is never counted. */
    CuratorFramework client() {
        return client;
    }

    /** The bytes of heap that the first server uses after a full collection. */
    long usedHeap() throws InterruptedException, TimeoutException {
        processes.get(0).writeLine("heap");
        return Long.parseLong(processes.get(0).readLine(Duration.ofMinutes(1)));
    }

    /** Deletes in batches, since a round may leave a million nodes. */
    void deleteTree(String path) throws Exception {
        ZooKeeper zooKeeper = client.getZookeeperClient().getZooKeeper();
        try {
            List<String> children = zooKeeper.getChildren(path, false);
            for (int from = 0; from < children.size(); from += DELETE_BATCH) {
                List<Op> deletes = children.subList(from, Math.min(from + DELETE_BATCH, children.size())).stream()
                        .map(child -> Op.delete(path + "/" + child, -1))
                        .toList();
                try {
                    zooKeeper.multi(deletes);
                } catch (KeeperException.NotEmptyException | KeeperException.NoNodeException e) {
                    for (Op delete : deletes) {
                        deleteTree(delete.getPath());
                    }
                }
            }
            zooKeeper.delete(path, -1);
        } catch (KeeperException.NoNodeException e) {
            // It was never made, or was a container that the server has removed.
        }
    }

    @Override
    public void close() throws IOException {
        client.close();
        processes.forEach(ChildJvm::close);
        try (Stream<Path> files = Files.walk(directory)) {
            for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                Files.delete(file);
            }
        }
    }

    private void launch(int index, List<Integer> peerPorts) throws IOException {
        List<Peer> peers = IntStream.range(0, ports.size())
                .mapToObj(peer -> new Peer(peerPorts.get(2 * peer), peerPorts.get(2 * peer + 1)))
                .toList();
        Map<String, String> settings = Map.of(
                "tickTime", Long.toString(TICK.toMillis()),
                "syncLimit", "20",
                "forceSync", "yes",
                "extendedTypesEnabled", "true");
        Path file =
                ServerProcess.configure(directory.resolve("server-" + index), index, ports.get(index), peers, settings);
        processes.add(ChildJvm.start(JVM_OPTIONS, ServerMain.class, file.toString()));
    }

    private static List<Integer> freePorts(int count) throws IOException {
        List<ServerSocket> sockets = new ArrayList<>();
        try {
            while (sockets.size() < count) {
                sockets.add(new ServerSocket(0, 1, InetAddress.getLoopbackAddress()));
            }
            return sockets.stream().map(ServerSocket::getLocalPort).toList();
        } finally {
            for (ServerSocket socket : sockets) {
                socket.close();
            }
        }
    }
}
