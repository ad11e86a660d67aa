package dev.baton.testkit;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The network between one client and the servers of a {@link LocalZooKeeper}: a loopback proxy that can break, and
 * that counts what passes. Give the client {@link #connectString} in place of the servers' own.
 *
 * <p>It reads ZooKeeper's protocol, so it carries no TLS. A stopped server shows through it as a connection that is
 * accepted and then closed.
 *
 * <p>Thread-safe. Predicates, and stages added to the futures returned here, run on the link's threads and must not
 * block.
 */
public final class Link implements AutoCloseable {
    private record Listener(ServerSocket socket, Thread acceptor) {}

    private final List<Integer> serverPorts;
    private final List<Integer> ports;
    private final LongConsumer expire;
    private final Consumer<Link> onClose;
    private final Traffic traffic = new Traffic();
    private final Set<LinkConnection> connections = ConcurrentHashMap.newKeySet();
    private final Set<Integer> blackholed = ConcurrentHashMap.newKeySet();
    private final Queue<Loss> losses = new ConcurrentLinkedQueue<>();
    private volatile boolean repliesHeld;
    private volatile long oneWayNanos;
    private volatile long bitsPerSecond;
    private volatile long sessionId;

    // Guarded by this. There are no listeners while the link is cut.
    private final List<Listener> listeners = new ArrayList<>();
    private long cuts;
    private boolean closed;

    Link(List<Integer> serverPorts, LongConsumer expire, Consumer<Link> onClose) {
        this.serverPorts = serverPorts;
        this.ports = serverPorts.stream().map(server -> Ports.free()).toList();
        this.expire = expire;
        this.onClose = onClose;
        heal();
    }

    /**
     * Opens a link to servers that you run yourself, on these plain-text client ports of 127.0.0.1. It can do all but
     * {@link #expireSession}. For a {@link LocalZooKeeper}, use its {@link LocalZooKeeper#newLink newLink}.
     */
    public static Link toPorts(List<Integer> serverPorts) {
        if (serverPorts.isEmpty() || serverPorts.stream().anyMatch(port -> port < 1 || port > 65_535)) {
            throw new IllegalArgumentException("Need one or more ports from 1 to 65535, not " + serverPorts);
        }
        LongConsumer cannotExpire = session -> {
            throw new IllegalStateException("Only a link from LocalZooKeeper.newLink() can expire its session");
        };
        return new Link(List.copyOf(serverPorts), cannotExpire, link -> {});
    }

    /** Returns the link's addresses, one for each server, in the order of their numbers. */
    public String connectString() {
        return Ports.connectString(ports);
    }

    /** Returns the id of the session last granted through this link, or 0 if there has been none. */
    public long sessionId() {
        return sessionId;
    }

    /** Expires {@link #sessionId} on the server, whatever state the link is in; see {@link LocalZooKeeper#expire}. */
    public void expireSession() {
        if (sessionId == 0) {
            throw new IllegalStateException("No client has connected through this link yet");
        }
        expire.accept(sessionId);
    }

    /**
     * Stops forwarding, silently. Sockets stay open, and new connections are accepted but stall. What was sent
     * meanwhile arrives after {@link #heal}, as with TCP.
     */
    public void blackhole() {
        for (int server = 0; server < ports.size(); server++) {
            blackhole(server);
        }
    }

    /** Like {@link #blackhole()}, for the way to one server alone. */
    public void blackhole(int server) {
        if (server < 0 || server >= ports.size()) {
            throw new IllegalArgumentException("No server " + server + " in 0 to " + (ports.size() - 1));
        }
        blackholed.add(server);
    }

    /** Lets requests through, but holds replies and watch events until {@link #heal}. */
    public void holdReplies() {
        repliesHeld = true;
    }

    /** Closes the current connections, once. The client may reconnect straight away. */
    public void drop() {
        connections.forEach(LinkConnection::close);
    }

    /** Closes the current connections and refuses new ones until {@link #heal}. */
    public synchronized void cut() {
        cuts++;
        listeners.forEach(listener -> LinkConnection.closeQuietly(listener.socket()));
        // A port stays bound, and can still take a connection, until its acceptor has returned.
        TestThreads.await(
                "the link to stop listening",
                () -> listeners.stream()
                        .noneMatch(listener -> listener.acceptor().isAlive()));
        listeners.clear();
        drop();
    }

    /** Cuts the link and returns. It heals by itself after {@code length}, unless it is cut or healed before then. */
    public synchronized void blip(Duration length) {
        long nanos = nanos("length", length);
        cut();
        long thisCut = cuts;
        CompletableFuture.delayedExecutor(nanos, TimeUnit.NANOSECONDS, Runnable::run)
                .execute(() -> endBlip(thisCut));
    }

    /** Ends any blackhole, cut or holding of replies. Delay, bandwidth and losses that are yet to come stay. */
    public synchronized void heal() {
        blackholed.clear();
        repliesHeld = false;
        connections.forEach(LinkConnection::wake);
        if (!closed && listeners.isEmpty()) {
            for (int server = 0; server < ports.size(); server++) {
                listen(server);
            }
        }
    }

    /** Adds latency from now on, half in each direction, without limiting throughput. Zero removes it. */
    public void delay(Duration roundTrip) {
        oneWayNanos = nanos("roundTrip", roundTrip) / 2;
    }

    /**
     * Limits each direction of each connection to so many bits a second, from now on. A message arrives once its last byte
     * would have. Zero removes the limit.
     */
    public void limitBandwidth(long bitsPerSecond) {
        if (bitsPerSecond < 0) {
            throw new IllegalArgumentException("bitsPerSecond must not be negative, but is " + bitsPerSecond);
        }
        this.bitsPerSecond = bitsPerSecond;
    }

    /**
     * Forwards the next matching request, discards its reply and drops the connection. Requests sent behind it may be
     * applied too, and their replies are lost as well.
     *
     * @return the request, once the connection has been dropped; cancel it to call off a loss that has not begun
     */
    public CompletableFuture<SeenRequest> loseReply(Predicate<SeenRequest> which) {
        return lose(which, /* reachesServer= */ true, /* thenCut= */ false);
    }

    /** Like {@link #loseReply}, and the link then stays {@link #cut} until {@link #heal}. */
    public CompletableFuture<SeenRequest> loseReplyAndCut(Predicate<SeenRequest> which) {
        return lose(which, /* reachesServer= */ true, /* thenCut= */ true);
    }

    /**
     * Drops the connection in place of forwarding the next matching request. The server sees neither it nor those
     * behind it, and requests before it that are still unanswered may or may not be applied.
     *
     * @return the request, once the connection has been dropped; cancel it to call off a loss that has not begun
     */
    public CompletableFuture<SeenRequest> loseRequest(Predicate<SeenRequest> which) {
        return lose(which, /* reachesServer= */ false, /* thenCut= */ false);
    }

    /** Like {@link #loseRequest}, and the link then stays {@link #cut} until {@link #heal}. */
    public CompletableFuture<SeenRequest> loseRequestAndCut(Predicate<SeenRequest> which) {
        return lose(which, /* reachesServer= */ false, /* thenCut= */ true);
    }

    /** Returns the latest 10,000 requests that the client sent, oldest first, without pings and handshakes. */
    public List<SeenRequest> requests() {
        return traffic.requests();
    }

    /** Returns the number of requests that the client sent, without pings and handshakes. A multi counts once. */
    public long requestCount() {
        return traffic.requestCount.sum();
    }

    /** Returns the number of watch events that the servers sent. */
    public long watchEventCount() {
        return traffic.watchEvents.sum();
    }

    /** Returns the bytes that the client sent, pings and handshakes included. */
    public long bytesSent() {
        return traffic.bytesSent.sum();
    }

    /** Returns the bytes that the servers sent, pings and handshakes included. */
    public long bytesReceived() {
        return traffic.bytesReceived.sum();
    }

    /** Empties {@link #requests} and sets every count to zero. */
    public void resetCounts() {
        traffic.reset();
    }

    /** Cuts the link for good and cancels the losses that have not begun. Safe to repeat. */
    @Override
    public void close() {
        synchronized (this) {
            closed = true;
            cut();
        }
        losses.forEach(loss -> loss.done().cancel(false));
        onClose.accept(this);
    }

    Traffic traffic() {
        return traffic;
    }

    long oneWayNanos() {
        return oneWayNanos;
    }

    long nanosToCarry(int bytes) {
        long limit = bitsPerSecond;
        return limit == 0 ? 0 : TimeUnit.SECONDS.toNanos(Byte.SIZE) * bytes / limit;
    }

    boolean holdsRequests(int server) {
        return blackholed.contains(server);
    }

    boolean holdsReplies(int server) {
        return repliesHeld || blackholed.contains(server);
    }

    void sawSession(long id) {
        // A server answers the handshake of an expired session with id 0.
        if (id != 0) {
            sessionId = id;
        }
    }

    @Nullable
    Loss takeLossFor(SeenRequest request) {
        return losses.stream()
                .filter(loss -> loss.matches(request))
                .findFirst()
                .filter(losses::remove)
                .orElse(null);
    }

    void forget(LinkConnection connection) {
        connections.remove(connection);
    }

    private CompletableFuture<SeenRequest> lose(Predicate<SeenRequest> which, boolean reachesServer, boolean thenCut) {
        Loss loss = new Loss(Objects.requireNonNull(which, "which"), reachesServer, thenCut, new CompletableFuture<>());
        losses.add(loss);
        return loss.done();
    }

    private synchronized void endBlip(long cut) {
        if (cut == cuts && listeners.isEmpty()) {
            heal();
        }
    }

    private void listen(int server) {
        try {
            ServerSocket socket = Ports.listen(ports.get(server));
            listeners.add(new Listener(socket, TestThreads.start("link-accept", () -> accept(socket, server))));
        } catch (IOException e) {
            cut();
            throw new UncheckedIOException("The link cannot listen on port " + ports.get(server), e);
        }
    }

    private void accept(ServerSocket socket, int server) {
        try {
            while (true) {
                Socket client = socket.accept();
                LinkConnection connection = new LinkConnection(this, client, server, serverPorts.get(server));
                connections.add(connection);
                connection.start();
            }
        } catch (IOException e) {
            // The link was cut.
        }
    }

    private static long nanos(String name, Duration value) {
        if (value.isNegative()) {
            throw new IllegalArgumentException(name + " must not be negative, but is " + value);
        }
        return value.toNanos();
    }
}
