package dev.baton.integration.torture;

import dev.baton.testkit.internal.ServerProcess;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** The way from one server to another's quorum port. A testkit link cannot serve, since it reads the clients' protocol. */
final class Relay implements AutoCloseable {
    private final ServerSocket listener = new ServerSocket(0, 50, loopback());
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private volatile CompletableFuture<Void> open = CompletableFuture.completedFuture(null);

    Relay(int target) throws IOException {
        threads.submit(() -> {
            while (true) {
                Socket from = listener.accept();
                threads.submit(() -> join(from, target));
            }
        });
    }

    int port() {
        return listener.getLocalPort();
    }

    /** Forwards nothing until {@link #heal}, not even the end of a connection. */
    void blackhole() {
        open = new CompletableFuture<>();
    }

    void heal() {
        open.complete(null);
    }

    @Override
    public void close() throws IOException {
        heal();
        listener.close();
        threads.shutdownNow();
    }

    private Void join(Socket from, int target) throws Exception {
        try (from;
                Socket to = connect(target)) {
            threads.submit(() -> copy(to, from));
            return copy(from, to);
        }
    }

    /** A follower tries again when its leader does not listen yet. It cannot see that through a relay, so this does. */
    private static Socket connect(int target) throws IOException, InterruptedException {
        Patience patience = new Patience(Duration.ofSeconds(2));
        while (true) {
            try {
                return new Socket(loopback(), target);
            } catch (ConnectException e) {
                if (!patience.waitAMoment()) {
                    throw e;
                }
            }
        }
    }

    private static InetAddress loopback() throws IOException {
        return InetAddress.getAllByName(ServerProcess.HOST)[0];
    }

    private Void copy(Socket from, Socket to) throws IOException {
        try (to) {
            to.setTcpNoDelay(true);
            byte[] buffer = new byte[16_384];
            while (true) {
                int count = from.getInputStream().read(buffer);
                open.join();
                if (count < 0) {
                    return null;
                }
                to.getOutputStream().write(buffer, 0, count);
            }
        }
    }
}
