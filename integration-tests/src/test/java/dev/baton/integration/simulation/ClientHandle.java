package dev.baton.integration.simulation;

import dev.baton.session.Subscription;
import dev.baton.session.internal.wire.Request;
import dev.baton.session.internal.wire.Result;
import dev.baton.session.internal.wire.WatchKind;
import dev.baton.session.internal.wire.Wire;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.Consumer;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.WatchedEvent;

/** ZooKeeper's client for one session, as Baton's real wire presents it. */
final class ClientHandle implements Wire {
    private record Packet(Request<?> request, Consumer<Result<?>> onResult) {}

    private final World world;
    private final Ensemble ensemble;
    private final Host host;
    private final long timeout;
    private final List<Server> servers;
    private final Deque<Packet> unsent = new ArrayDeque<>();
    private final Deque<Packet> unanswered = new ArrayDeque<>();
    private final WatchTable watches = new WatchTable();
    private final Channel eventThread;
    private Listener listener;
    private Runnable onExpired;
    private Socket socket;
    private Subscription timer = () -> {};
    private boolean connected;
    private boolean usable;
    private boolean ended;
    private int attempts;
    private int attemptsSinceConnected;
    private long session;
    private long lastZxid;
    private long heardAt;
    private long suspendedAt;

    ClientHandle(Ensemble ensemble, Host host) {
        this.world = ensemble.world;
        this.ensemble = ensemble;
        this.host = host;
        this.timeout = ensemble.settings.sessionTimeout();
        this.servers = world.shuffled(ensemble.servers);
        this.eventThread = new Channel(world, host::pausedUntil);
    }

    void start(Listener listener, Runnable onExpired) {
        this.listener = listener;
        this.onExpired = onExpired;
        timer = host.after(0, this::connect);
    }

    long session() {
        return session;
    }

    /** Null between two attempts to connect. */
    Socket socket() {
        return socket;
    }

    /** Replies and events then reach the session late, while its requests still go out. */
    void stallEventsUntil(long time) {
        eventThread.stallUntil(time);
    }

    @Override
    @SuppressWarnings("unchecked") // Each request type fixes its T.
    public <T> void send(Request<T> request, Consumer<Result<T>> onResult) {
        Packet packet = new Packet(request, result -> onResult.accept((Result<T>) result));
        if (ended) {
            finish(packet, Result.failed(Code.SESSIONEXPIRED));
        } else if (connected) {
            transmit(packet);
        } else {
            unsent.add(packet);
        }
    }

    @Override
    public void dropConnection() {
        Socket dropped = socket;
        host.after(0, () -> {
            if (dropped != null && dropped.equals(socket)) {
                connectionLost();
            }
        });
    }

    @Override
    public long lastZxid() {
        return lastZxid;
    }

    private void transmit(Packet packet) {
        Socket via = socket;
        Request<?> request = packet.request();
        world.note(request.path().hashCode());
        world.trace(() -> host + " > " + via.server + " " + Traces.of(request));
        unanswered.add(packet);
        via.up.send(host.timeToCarry(request), () -> via.server.receive(via, request));
        host.sent(request);
    }

    private void connect() {
        Socket fresh = new Socket(world, host, this, servers.get(attempts++ % servers.size()), session);
        socket = fresh;
        long zxidSeen = lastZxid;
        if (host.isRefused()) {
            fresh.closedByServer();
        } else {
            fresh.up.send(() -> fresh.server.handshake(fresh, zxidSeen));
        }
        timer = host.after(timeout / servers.size(), this::connectionLost);
    }

    void welcomed(long id) {
        Socket via = socket;
        world.trace(() -> host + " has session " + id + " on " + via.server);
        session = id;
        connected = true;
        attemptsSinceConnected = 0;
        heardAt = world.now();
        watchForSilence();
        WatchTable wanted = watches.copy();
        long zxidSeen = lastZxid;
        via.up.send(() -> via.restoreWatches(wanted, zxidSeen));
        while (!unsent.isEmpty()) {
            transmit(unsent.remove());
        }
        eventThread.pass(this::announce);
    }

    /** As on the real wire, a new session counts as connected after one round trip. */
    private void announce() {
        if (usable) {
            listener.connected(session, Duration.ofNanos(timeout));
            return;
        }
        send(new Request.Sync("/"), result -> {
            if (result.isOk()) {
                usable = true;
                announce();
            }
        });
    }

    private void watchForSilence() {
        timer.close();
        long left = heardAt + timeout * 2 / 3 - world.now();
        if (left > 0) {
            timer = host.after(left, this::watchForSilence);
        } else {
            connectionLost();
        }
    }

    void replied(Result<?> result, long zxid) {
        heardAt = world.now();
        lastZxid = zxid;
        Packet packet = unanswered.remove();
        watches.arm(packet.request(), result);
        finish(packet, result);
    }

    /** Each kind has its own watcher, and the client calls them in no order. An event does not advance the last zxid. */
    void notified(WatchedEvent event) {
        heardAt = world.now();
        for (WatchKind kind : world.shuffled(watches.trigger(event.getType(), event.getPath()))) {
            eventThread.pass(() -> {
                world.trace(() -> host + " < " + kind + " watch: " + event.getType() + " " + event.getPath() + " at "
                        + event.getZxid());
                listener.nodeChanged(kind, event);
            });
        }
    }

    private void finish(Packet packet, Result<?> result) {
        if (packet.request() instanceof Request.Unwatch) {
            watches.remove(packet.request().path());
        }
        eventThread.pass(() -> {
            world.trace(() -> host + " < " + Traces.of(result) + " for " + Traces.of(packet.request()));
            packet.onResult().accept(result);
        });
    }

    /** Fails what was sent or queued. What is sent from now on uses the next connection, which leaves a hole. */
    void connectionLost() {
        if (socket == null) {
            return;
        }
        world.trace(() -> host + " loses its connection");
        boolean wasConnected = connected;
        if (wasConnected) {
            suspendedAt = world.now();
        }
        hangUp(Code.CONNECTIONLOSS);
        if (wasConnected) {
            eventThread.pass(listener::disconnected);
        }
        // Curator gives a session up after T without a connection, and ZooKeeper's client after 4T/3 of silence.
        if (session != 0 && (world.now() - suspendedAt >= timeout || world.now() - heardAt >= timeout * 4 / 3)) {
            expire();
        } else {
            boolean triedAll = ++attemptsSinceConnected % servers.size() == 0;
            timer = host.after(world.upTo(World.SECOND) + (triedAll ? World.SECOND : 0), this::connect);
        }
    }

    /** Ends the handle and tells no server, so the session's nodes may stay for a while. */
    void expire() {
        if (ended) {
            return;
        }
        world.trace(() -> host + " gives up session " + session);
        if (ensemble.sessions().contains(session)) {
            world.count("ghost sessions");
        }
        ended = true;
        hangUp(Code.SESSIONEXPIRED);
        eventThread.pass(() -> {
            listener.ended();
            onExpired.run();
        });
    }

    /** Asks the server to end the session, if it can be reached. */
    void close() {
        Socket via = socket;
        if (connected) {
            via.up.send(() -> via.server.closeSession(via));
        }
        ended = true;
        hangUp(Code.SESSIONEXPIRED);
    }

    private void hangUp(Code why) {
        timer.close();
        if (socket != null) {
            socket.closedByClient();
        }
        socket = null;
        connected = false;
        List<Packet> failed = new ArrayList<>(unanswered);
        failed.addAll(unsent);
        unanswered.clear();
        unsent.clear();
        failed.forEach(packet -> finish(packet, Result.failed(why)));
    }
}
