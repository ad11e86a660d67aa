package dev.baton.integration.simulation;

import dev.baton.session.internal.wire.Paths;
import dev.baton.session.internal.wire.Request;
import dev.baton.session.internal.wire.Result;
import java.util.ArrayDeque;
import java.util.Deque;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.WatchedEvent;
import org.apache.zookeeper.Watcher.Event.EventType;
import org.apache.zookeeper.Watcher.Event.KeeperState;

/** One connection, with what its server keeps for it: the requests that wait their turn, and the watches. */
final class Socket {
    private record Waiting(Request<?> request, boolean forLeader) {}

    final Server server;
    final Channel up;
    final Channel down;
    long session;

    private final World world;
    private final Host host;
    private final ClientHandle client;
    private final Deque<Waiting> waiting = new ArrayDeque<>();
    private final WatchTable watches = new WatchTable();
    private boolean abandoned;
    private boolean closed;

    Socket(World world, Host host, ClientHandle client, Server server, long session) {
        this.world = world;
        this.host = host;
        this.client = client;
        this.server = server;
        this.session = session;
        this.up = new Channel(world, host::muteUntil);
        this.down = new Channel(world, host::deafUntil);
    }

    /** What the client has sent may still arrive. */
    void closedByClient() {
        abandoned = true;
        down.close();
        up.send(() -> server.hangUp(this));
    }

    boolean isAbandoned() {
        return abandoned;
    }

    void closedByServer() {
        toClient(client::connectionLost);
        closed = true;
    }

    void welcome(boolean alive) {
        toClient(alive ? () -> client.welcomed(session) : client::expire);
    }

    void awaitLeader(Request<?> request) {
        waiting.add(new Waiting(request, true));
    }

    /** A read waits behind its own session's writes, and behind no others. */
    void readInTurn(Request<?> request) {
        if (waiting.isEmpty()) {
            reply(read(request));
        } else {
            waiting.add(new Waiting(request, false));
        }
    }

    /** The leader's answer to the oldest request. */
    void answer(Result<?> result) {
        waiting.remove();
        reply(result);
        while (!waiting.isEmpty() && !waiting.element().forLeader()) {
            reply(read(waiting.remove().request()));
        }
    }

    private void reply(Result<?> result) {
        long zxid = server.lastZxid();
        if (!closed) {
            down.send(host.timeToCarry(result), () -> client.replied(result, zxid));
        }
    }

    private Result<?> read(Request<?> request) {
        Result<?> result = lookUp(request);
        watches.arm(request, result);
        return result;
    }

    private Result<?> lookUp(Request<?> request) {
        if (request instanceof Request.GetMany many) {
            return Result.ok(many.paths().stream()
                    .map(path -> lookUp(new Request.GetData(path, false)))
                    .toList());
        }
        if (request instanceof Request.Unwatch) {
            watches.remove(request.path());
            return Result.ok(true);
        }
        if (request instanceof Request.Sync || request instanceof Request.WatchTree) {
            return Result.ok(true);
        }
        Znode node = server.tree.get(request.path());
        if (node == null) {
            return Result.failed(Code.NONODE);
        }
        if (request instanceof Request.GetChildren) {
            return Result.ok(new Request.Children(world.shuffled(node.children()), node.stat()));
        }
        return Result.ok(request instanceof Request.Exists ? node.stat() : new Request.Node(node.data(), node.stat()));
    }

    void fireWatches(Txn.Change change, long zxid) {
        fire(change.type(), change.path(), zxid);
        if (change.type() != EventType.NodeDataChanged && !watches.children.isEmpty()) {
            fire(EventType.NodeChildrenChanged, Paths.parent(change.path()), zxid);
        }
    }

    private void fire(EventType type, String path, long zxid) {
        if (!watches.trigger(type, path).isEmpty()) {
            tell(type, path, zxid);
        }
    }

    /** Standard watches fire, with no zxid, if the node differs from what the client last saw. Tree watches never do. */
    void restoreWatches(WatchTable wanted, long zxidSeen) {
        for (String path : wanted.data) {
            Znode node = server.tree.get(path);
            if (node != null && node.mzxid() <= zxidSeen) {
                watches.data.add(path);
            } else {
                replay(node == null ? EventType.NodeDeleted : EventType.NodeDataChanged, path);
            }
        }
        for (String path : wanted.missing) {
            if (server.tree.containsKey(path)) {
                replay(EventType.NodeCreated, path);
            } else {
                watches.missing.add(path);
            }
        }
        for (String path : wanted.children) {
            Znode node = server.tree.get(path);
            if (node != null && node.brood().pzxid() <= zxidSeen) {
                watches.children.add(path);
            } else {
                replay(node == null ? EventType.NodeDeleted : EventType.NodeChildrenChanged, path);
            }
        }
        watches.trees.addAll(wanted.trees);
    }

    private void replay(EventType type, String path) {
        world.count("watches replayed");
        tell(type, path, WatchedEvent.NO_ZXID);
    }

    private void tell(EventType type, String path, long zxid) {
        toClient(() -> client.notified(new WatchedEvent(type, KeeperState.SyncConnected, path, zxid)));
    }

    private void toClient(Runnable arrival) {
        if (!closed) {
            down.send(arrival);
        }
    }
}
