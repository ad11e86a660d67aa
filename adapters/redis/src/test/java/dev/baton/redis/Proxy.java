package dev.baton.redis;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;

/** Stands between one client and one server, and loses or repeats what a test chooses. */
final class Proxy implements AutoCloseable {
    /** Which request's reply to lose, and that request once it has been. */
    record Loss(Predicate<String> which, CompletableFuture<String> request) {}

    private static final byte[] HOST = {127, 0, 0, 1};

    final int port;
    final AtomicInteger scripts = new AtomicInteger();

    private final ServerSocket listener;
    private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
    private final Set<Socket> deaf = ConcurrentHashMap.newKeySet();
    private final AtomicReference<Loss> loss;
    private volatile boolean cut;

    Proxy(int serverPort, AtomicReference<Loss> loss) {
        this.loss = loss;
        try {
            listener = new ServerSocket(0, 50, InetAddress.getByAddress(HOST));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        port = listener.getLocalPort();
        start(() -> {
            while (true) {
                Socket client = listener.accept();
                start(() -> serve(client, serverPort));
            }
        });
    }

    private interface Task {
        void run() throws IOException;
    }

    private static void start(Task task) {
        Thread thread = new Thread(() -> {
            try {
                task.run();
            } catch (IOException closed) {
                // Each task ends this way.
            }
        });
        thread.setDaemon(true);
        thread.start();
    }

    private void serve(Socket client, int serverPort) throws IOException {
        sockets.add(client);
        try (client;
                Socket server = new Socket(InetAddress.getByAddress(HOST), serverPort)) {
            client.setTcpNoDelay(true);
            server.setTcpNoDelay(true);
            AtomicReference<Predicate<String>> losesReply = new AtomicReference<>(reply -> false);
            start(() -> copy(server, client, reply -> !losesReply.get().test(reply)));
            copy(client, server, request -> {
                scripts.addAndGet(request.split("EVALSHA", -1).length - 1);
                Loss armed = loss.get();
                if (armed != null && armed.which().test(request) && loss.compareAndSet(armed, null)) {
                    // A script's answer is an array; NOSCRIPT is not, and nothing has been applied by then.
                    losesReply.set(
                            reply -> reply.startsWith("*") && armed.request().complete(request));
                }
                return true;
            });
        } finally {
            sockets.remove(client);
        }
    }

    private void copy(Socket from, Socket to, Predicate<String> passes) throws IOException {
        try (from;
                to) {
            byte[] buffer = new byte[1 << 16];
            for (int n = from.getInputStream().read(buffer);
                    n > 0 && !cut;
                    n = from.getInputStream().read(buffer)) {
                if (!passes.test(new String(buffer, 0, n, ISO_8859_1))) {
                    return;
                }
                if (!deaf.contains(from) && !deaf.contains(to)) {
                    to.getOutputStream().write(buffer, 0, n);
                }
            }
        }
    }

    /** The connections of this moment stay open, and carry nothing any more. */
    void deafen() {
        deaf.addAll(sockets);
    }

    void cut() {
        cut = true;
        sockets.forEach(Proxy::close);
    }

    void heal() {
        cut = false;
    }

    @Override
    public void close() {
        cut();
        close(listener);
    }

    private static void close(Closeable socket) {
        try {
            socket.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
