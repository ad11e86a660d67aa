package dev.baton.session;

import dev.baton.session.internal.runtime.Threads;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.UnknownHostException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** Finds out why the configured servers cannot be reached. ZooKeeper's client only logs that. */
record ServerProbe(ConnectString connectString, boolean tls) {
    private static final int CONNECT_MILLIS = 2_000;

    /** Tries each server in the background. The result tells, without waiting, what is known so far. */
    Supplier<String> start() {
        Map<ConnectString.Server, String> findings = new ConcurrentHashMap<>();
        for (ConnectString.Server server : connectString.servers()) {
            Threads.named("probe")
                    .newThread(() -> findings.put(server, examine(server)))
                    .start();
        }
        return () -> connectString.servers().stream()
                .map(server -> server + " " + findings.getOrDefault(server, "does not answer"))
                .collect(Collectors.joining("; "));
    }

    private String examine(ConnectString.Server server) {
        try (Socket socket = new Socket()) {
            socket.connect(new InetSocketAddress(server.host(), server.port()), CONNECT_MILLIS);
            return "accepts connections but gives no session (no quorum, too many connections, not ZooKeeper, or "
                    + (tls ? "a failed TLS handshake)" : "a TLS port)");
        } catch (UnknownHostException e) {
            return "is an unknown host";
        } catch (ConnectException e) {
            return "refuses the connection (is the server running?)";
        } catch (IOException e) {
            return "cannot be reached (" + e.getMessage() + ")";
        }
    }
}
