package dev.baton.integration.torture;

import dev.baton.integration.torture.Event.WatchesLeft;
import dev.baton.testkit.ChildJvm;
import dev.baton.testkit.LocalZooKeeper;
import dev.baton.testkit.internal.ServerProcess;
import dev.baton.testkit.internal.ServerProcess.Peer;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** Three servers, each in its own process. One thread at a time may use it. */
final class Ensemble implements AutoCloseable {
    static final int SIZE = 3;

    // A follower serves for 7 s without its leader, which outlasts the shorter sessions. The kernel keeps what a killed
    // server wrote, so there is no need to wait for the disk.
    private static final Map<String, String> SETTINGS = Map.of(
            "tickTime", "500", "syncLimit", "14", "forceSync", "no", "snapCount", "20000", "preAllocSize", "4096");
    private static final List<String> OPTIONS =
            List.of("-Dznode.container.checkIntervalMs=1000", "-Dzookeeper.jmx.log4j.disable=true");

    private final Path directory;
    private final List<Integer> ports = freePorts();
    private final List<Path> configs = new ArrayList<>();
    private final List<List<Relay>> relays = new ArrayList<>();
    private final ChildJvm[] servers = new ChildJvm[SIZE];
    private int starts;

    Ensemble(Path directory) throws IOException {
        this.directory = directory;
        List<Integer> quorumPorts = freePorts();
        List<Integer> electionPorts = freePorts();
        for (int server = 0; server < SIZE; server++) {
            List<Peer> peers = new ArrayList<>();
            relays.add(new ArrayList<>());
            for (int peer = 0; peer < SIZE; peer++) {
                int port = quorumPorts.get(peer);
                if (peer != server) {
                    Relay relay = new Relay(port);
                    relays.get(server).add(relay);
                    port = relay.port();
                }
                peers.add(new Peer(port, electionPorts.get(peer)));
            }
            configs.add(ServerProcess.configure(
                    directory.resolve("server-" + server), server, ports.get(server), peers, SETTINGS));
        }
    }

    List<Integer> ports() {
        return ports;
    }

    ChildJvm process(int server) {
        return servers[server];
    }

    /** The ways on which this server, as a follower, reaches its leader. */
    List<Relay> waysOut(int server) {
        return relays.get(server);
    }

    /** Starts the servers that are down, waits until all serve, and returns the leader. */
    int awaitWhole() throws Exception {
        int[] leader = new int[1];
        Patience.await("the ensemble to be whole", () -> {
            List<String> modes = new ArrayList<>();
            for (int server = 0; server < SIZE; server++) {
                if (servers[server] == null || !servers[server].isAlive()) {
                    Path log = directory.resolve("server-" + server + "." + starts++ + ".log");
                    servers[server] = Jvms.start(
                            log,
                            OPTIONS,
                            ServerProcess.class,
                            configs.get(server).toString());
                }
                modes.add(reading(server, "srvr", "Mode:").orElse(""));
            }
            leader[0] = modes.indexOf("leader");
            return leader[0] >= 0 && Collections.frequency(modes, "follower") == SIZE - 1;
        });
        return leader[0];
    }

    boolean hasClients(int server) {
        // The question itself is one connection.
        return reading(server, "srvr", "Connections:").map(Integer::parseInt).orElse(0) > 1;
    }

    /** A count of -1 means that the server did not answer. */
    WatchesLeft watches(int server) {
        return new WatchesLeft(
                server,
                reading(server, "mntr", "zk_watch_count").map(Integer::parseInt).orElse(-1),
                ServerProcess.ask(ports.get(server), "wchp")
                        .lines()
                        .filter(line -> line.startsWith("/"))
                        .toList());
    }

    @Override
    public void close() throws IOException {
        Arrays.stream(servers).filter(Objects::nonNull).forEach(ChildJvm::close);
        for (Relay relay : relays.stream().flatMap(List::stream).toList()) {
            relay.close();
        }
    }

    private Optional<String> reading(int server, String command, String name) {
        return ServerProcess.ask(ports.get(server), command)
                .lines()
                .filter(line -> line.startsWith(name))
                .map(line -> line.substring(name.length()).strip())
                .findFirst();
    }

    private static List<Integer> freePorts() {
        return Stream.generate(LocalZooKeeper::freePort).limit(SIZE).toList();
    }
}
