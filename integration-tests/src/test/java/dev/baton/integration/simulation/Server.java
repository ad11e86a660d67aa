package dev.baton.integration.simulation;

import dev.baton.session.internal.wire.Request;
import dev.baton.session.internal.wire.Result;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.WatchedEvent;

/** One server: its own copy of the tree, its clients' sockets, and its part as leader or follower. */
final class Server {
    final Map<String, Znode> tree = Txn.emptyTree();

    private final Ensemble ensemble;
    private final World world;
    private final String name;
    private final List<Socket> sockets = new ArrayList<>();
    private final Set<Long> touched = new LinkedHashSet<>();
    private Reign reign;
    private Reign.Tie tie;
    private Channel commits;
    private int applied;
    private long lastZxid;
    private long accepted;
    private long downUntil;
    private long cutUntil;
    private long lagUntil;

    Server(Ensemble ensemble, String name) {
        this.ensemble = ensemble;
        this.world = ensemble.world;
        this.name = name;
    }

    boolean isServing() {
        return reign != null || tie != null;
    }

    boolean canVote() {
        return !isServing() && !isCutOff() && downUntil <= world.now();
    }

    boolean isCutOff() {
        return cutUntil > world.now();
    }

    long cutUntil() {
        return cutUntil;
    }

    long lastZxid() {
        return lastZxid;
    }

    long accepted() {
        return accepted;
    }

    /** Cuts it from the other servers. Its clients notice nothing, and it serves them until its own timeout. */
    void cutOffUntil(long time) {
        cutUntil = Math.max(cutUntil, time);
        world.at(time, ensemble::regroupSoon);
    }

    /** It goes on answering reads and its leader, but applies no commits. */
    void lagUntil(long time) {
        lagUntil = Math.max(lagUntil, time);
    }

    void stopUntil(long time) {
        downUntil = Math.max(downUntil, time);
        stopServing();
        world.at(time, ensemble::regroupSoon);
    }

    void lead(Reign own) {
        reign = own;
        catchUp();
    }

    void follow(Reign.Tie toLeader) {
        tie = toLeader;
        catchUp();
    }

    private void catchUp() {
        commits = new Channel(world, () -> tie == null ? 0 : lagUntil);
        while (applied < ensemble.history().size()) {
            apply(ensemble.history().get(applied));
        }
    }

    void stopServing() {
        if (!isServing()) {
            return;
        }
        world.trace(() -> name + " stops serving");
        if (reign != null) {
            reign.end();
        } else {
            tie.close();
        }
        reign = null;
        tie = null;
        commits.close();
        touched.clear();
        List.copyOf(sockets).forEach(this::hangUp);
        ensemble.regroupSoon();
    }

    void beat(boolean wholeTick) {
        if (reign != null) {
            reign.beat(wholeTick);
        } else if (tie != null && world.now() - tie.leaderHeardAt > ensemble.settings.syncTimeout()) {
            stopServing();
        }
    }

    List<Long> takeTouches() {
        List<Long> taken = List.copyOf(touched);
        touched.clear();
        return taken;
    }

    void accept(Txn proposal) {
        accepted = proposal.zxid;
    }

    void learn(Txn committed) {
        commits.pass(() -> apply(committed));
    }

    private void apply(Txn txn) {
        applied++;
        lastZxid = txn.zxid;
        txn.applyTo(tree);
        long eventZxid = ensemble.settings.eventsHaveZxids() ? txn.zxid : WatchedEvent.NO_ZXID;
        for (Txn.Change change : txn.changes) {
            sockets.forEach(socket -> socket.fireWatches(change, eventZxid));
        }
        if (txn.closedSession != 0) {
            hangUpOn(txn.closedSession);
        }
        if (!sockets.contains(txn.origin)) {
            return;
        }
        if (txn.openedSession != 0) {
            txn.origin.welcome(true);
        } else if (txn.result.is(Code.SESSIONMOVED)) {
            hangUp(txn.origin);
        } else {
            txn.origin.answer(txn.result);
        }
    }

    /** It need only be as current as the last reply that the client saw. */
    void handshake(Socket socket, long zxidSeen) {
        if (!isServing() || zxidSeen > lastZxid) {
            hangUp(socket);
            return;
        }
        boolean isNew = socket.session == 0;
        if (isNew) {
            socket.session = ensemble.newSessionId();
        }
        hangUpOn(socket.session);
        sockets.add(socket);
        Reign.Tie via = tie;
        toLeader(leader -> {
            if (isNew) {
                leader.openSession(socket);
                return;
            }
            boolean alive = leader.resumeSession(socket);
            if (via == null) {
                socket.welcome(alive);
            } else {
                via.down.send(() -> socket.welcome(alive));
            }
        });
    }

    void receive(Socket socket, Request<?> request) {
        if (!sockets.contains(socket)) {
            return;
        }
        if (reign != null) {
            reign.touch(socket.session);
        } else {
            touched.add(socket.session);
        }
        Reign.Tie via = tie;
        if (request instanceof Request.Write write) {
            socket.awaitLeader(request);
            toLeader(leader -> leader.write(socket, write.ops()));
        } else if (request instanceof Request.Sync && via != null) {
            socket.awaitLeader(request);
            toLeader(leader -> leader.sync(via, () -> commits.pass(() -> socket.answer(Result.ok(true)))));
        } else {
            socket.readInTurn(request);
        }
    }

    void closeSession(Socket socket) {
        if (sockets.contains(socket)) {
            toLeader(leader -> leader.endSession(socket.session, socket.session));
        }
    }

    private void toLeader(Consumer<Reign> message) {
        if (reign != null) {
            message.accept(reign);
        } else {
            Reign leader = tie.reign();
            tie.up.send(() -> message.accept(leader));
        }
    }

    private void hangUpOn(long session) {
        sockets.stream().filter(socket -> socket.session == session).toList().forEach(this::hangUp);
    }

    void hangUp(Socket socket) {
        sockets.remove(socket);
        socket.closedByServer();
    }

    @Override
    public String toString() {
        return name;
    }
}
