package dev.baton.testkit;

import java.io.IOException;
import java.net.DatagramSocket;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;

/**
 * Loopback ports that can be closed and bound again. They lie below the range that the system gives to outgoing
 * connections, one of which could otherwise take a port while its server is down.
 */
final class Ports {
    private static final String HOST = "127.0.0.1";
    private static final int FIRST = 10_000;
    private static final int COUNT = 22_000;
    private static final int BACKLOG = 1024;

    private static final int BLOCK = 100;
    private static final int BLOCKS_KEPT = 20;

    /** A UDP socket on a block's first port keeps other JVMs out of the block, even while our servers in it are down. */
    private static final Deque<DatagramSocket> claims = new ArrayDeque<>();

    /** Counting up keeps a JVM from reusing a port soon. */
    private static int next = BLOCK * ThreadLocalRandom.current().nextInt(COUNT / BLOCK);

    private Ports() {}

    @SuppressWarnings("AddressSelection") // The host is a literal address.
    static InetSocketAddress address(int port) {
        return new InetSocketAddress(HOST, port);
    }

    static String connectString(List<Integer> ports) {
        return ports.stream().map(port -> HOST + ":" + port).collect(Collectors.joining(","));
    }

    static synchronized int free() {
        for (int attempt = 0; attempt < COUNT; attempt++) {
            int port = FIRST + next;
            boolean ours = next % BLOCK != 0 || claimBlock(port);
            next = (next + (ours ? 1 : BLOCK)) % COUNT;
            if (ours && isFree(port)) {
                return port;
            }
        }
        throw new IllegalStateException("Found no free port on " + HOST);
    }

    private static boolean claimBlock(int firstPort) {
        try {
            claims.add(new DatagramSocket(address(firstPort)));
        } catch (SocketException taken) {
            return false;
        }
        if (claims.size() > BLOCKS_KEPT) {
            claims.remove().close();
        }
        return true;
    }

    /** Waits briefly for a port that was just closed: a process being started holds our sockets for a moment. */
    static void awaitRelease(int port) {
        for (int attempt = 0; attempt < 100 && !isFree(port); attempt++) {
            LockSupport.parkNanos(10_000_000);
        }
    }

    /** The probe never listens, so a lingering copy of it blocks nobody. */
    private static boolean isFree(int port) {
        try (Socket probe = new Socket()) {
            probe.setReuseAddress(true);
            probe.bind(address(port));
            return true;
        } catch (IOException e) {
            return false;
        }
    }

    static ServerSocket listen(int port) throws IOException {
        awaitRelease(port);
        ServerSocket socket = new ServerSocket();
        try {
            socket.bind(address(port), BACKLOG);
            return socket;
        } catch (IOException e) {
            socket.close();
            throw e;
        }
    }
}
