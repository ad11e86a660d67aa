package dev.baton.integration.simulation;

import dev.baton.session.internal.wire.Op;
import dev.baton.session.internal.wire.Result;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;
import org.apache.zookeeper.KeeperException.Code;

/** One server's time as leader: it orders writes, pings its followers, and alone expires sessions. */
final class Reign {
    /** The connection to one follower. */
    final class Tie {
        final Server follower;
        final Channel down;
        final Channel up;
        long leaderHeardAt = world.now();
        long followerHeardAt = world.now();

        Tie(Server follower) {
            this.follower = follower;
            LongSupplier cutUntil = () -> Math.max(leader.cutUntil(), follower.cutUntil());
            this.down = new Channel(world, cutUntil);
            this.up = new Channel(world, cutUntil);
        }

        Reign reign() {
            return Reign.this;
        }

        void close() {
            down.close();
            up.close();
        }
    }

    private record AwaitedSync(long zxid, Tie tie, Runnable answer) {}

    final Server leader;

    private final Ensemble ensemble;
    private final World world;
    private final Map<String, Znode> proposed;
    private final Deque<Txn> outstanding = new ArrayDeque<>();
    private final Deque<AwaitedSync> syncs = new ArrayDeque<>();
    private final List<Tie> ties = new ArrayList<>();
    private final Map<Long, Long> touchedAt = new LinkedHashMap<>();
    private final Map<Long, Server> servedBy = new HashMap<>();
    private final Channel disk;
    private long zxid;
    private boolean over;

    Reign(Ensemble ensemble, Server leader, long epoch) {
        this.ensemble = ensemble;
        this.world = ensemble.world;
        this.leader = leader;
        this.zxid = epoch << 32;
        this.proposed = new HashMap<>(ensemble.tree());
        this.disk = new Channel(world, () -> 0);
        ensemble.sessions().forEach(session -> touchedAt.put(session, world.now()));
    }

    boolean isOver() {
        return over;
    }

    Collection<Txn> outstanding() {
        return outstanding;
    }

    Znode proposed(String path) {
        return proposed.get(path);
    }

    void admit(Server follower) {
        ties.removeIf(old -> old.follower.equals(follower));
        Tie tie = new Tie(follower);
        ties.add(tie);
        follower.follow(tie);
        outstanding.forEach(txn -> offer(tie, txn));
    }

    /** Followers that are not cut off see their sockets close. */
    void end() {
        over = true;
        disk.close();
        ties.forEach(this::dismiss);
    }

    /** Every half tick. */
    void beat(boolean wholeTick) {
        for (Tie tie : List.copyOf(ties)) {
            if (world.now() - tie.followerHeardAt > ensemble.settings.syncTimeout()) {
                ties.remove(tie);
                dismiss(tie);
            } else {
                tie.down.send(() -> ping(tie));
            }
        }
        if (ties.size() < ensemble.servers.size() / 2) {
            leader.stopServing();
        } else if (wholeTick) {
            for (long session : List.copyOf(touchedAt.keySet())) {
                if (world.now() - touchedAt.get(session) >= ensemble.settings.sessionTimeout()) {
                    endSession(session, Txn.SERVER);
                }
            }
        }
    }

    /** The only way in which a follower's clients keep their sessions alive. */
    private void ping(Tie tie) {
        tie.leaderHeardAt = world.now();
        List<Long> touched = tie.follower.takeTouches();
        tie.up.send(() -> {
            tie.followerHeardAt = world.now();
            touched.forEach(this::touch);
        });
    }

    private void dismiss(Tie tie) {
        tie.down.send(() -> tie.follower.stopServing());
        tie.up.close();
    }

    boolean touch(long session) {
        return touchedAt.replace(session, world.now()) != null;
    }

    void openSession(Socket socket) {
        Txn txn = draft(Txn.SERVER);
        txn.openedSession = socket.session;
        txn.origin = socket;
        touchedAt.put(socket.session, world.now());
        servedBy.put(socket.session, socket.server);
        propose(txn);
    }

    /** From now on, writes that come through any other server are refused. */
    boolean resumeSession(Socket socket) {
        servedBy.put(socket.session, socket.server);
        return touch(socket.session);
    }

    void endSession(long session, long author) {
        if (!over && touchedAt.remove(session) != null) {
            propose(draft(author).closeSession(session));
        }
    }

    /** Checks the session without touching it. A refusal takes a zxid too. */
    void write(Socket socket, List<Op> ops) {
        Txn txn = draft(socket.session);
        txn.origin = socket;
        if (!touchedAt.containsKey(socket.session)) {
            txn.result = Result.failed(Code.SESSIONEXPIRED);
        } else if (!socket.server.equals(servedBy.get(socket.session))) {
            world.count("late writes refused");
            txn.result = Result.failed(Code.SESSIONMOVED);
        } else {
            txn.write(ops);
            if (socket.isAbandoned() && !txn.changes.isEmpty()) {
                world.count("late writes applied");
            }
        }
        propose(txn);
    }

    void write(long author, List<Op> ops) {
        if (!over) {
            propose(draft(author).write(ops));
        }
    }

    /** Answered behind what has been proposed so far, with no quorum and no look at the session. */
    void sync(Tie tie, Runnable answer) {
        if (outstanding.isEmpty()) {
            tie.down.send(answer);
        } else {
            syncs.add(new AwaitedSync(zxid, tie, answer));
        }
    }

    private Txn draft(long author) {
        return new Txn(++zxid, world.wallMillis(), author, proposed);
    }

    private void propose(Txn txn) {
        txn.applyTo(proposed);
        outstanding.add(txn);
        leader.accept(txn);
        if (ensemble.servers.size() == 1) {
            disk.send(() -> commitUpTo(txn.zxid));
        }
        for (Tie tie : ties) {
            offer(tie, txn);
        }
    }

    /** Of three servers, the leader and any one follower are a quorum. */
    private void offer(Tie tie, Txn txn) {
        tie.down.send(() -> {
            tie.follower.accept(txn);
            if (!outstanding.isEmpty()) {
                tie.up.send(() -> commitUpTo(txn.zxid));
            }
        });
    }

    private void commitUpTo(long acknowledged) {
        while (!outstanding.isEmpty() && outstanding.element().zxid <= acknowledged) {
            Txn txn = outstanding.remove();
            ensemble.commit(txn);
            leader.learn(txn);
            for (Tie tie : ties) {
                tie.down.send(() -> tie.follower.learn(txn));
            }
            while (!syncs.isEmpty() && syncs.element().zxid() <= txn.zxid) {
                AwaitedSync sync = syncs.remove();
                sync.tie().down.send(sync.answer());
            }
        }
    }
}
