package dev.baton.integration.simulation;

import dev.baton.session.internal.wire.Op;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/** An in-memory ZooKeeper of one or three servers. It holds what is committed, and elects leaders. */
final class Ensemble {
    /** Servers before 3.9 send events with no zxid. */
    record Settings(int servers, long sessionTimeout, long tick, int syncLimit, boolean eventsHaveZxids) {
        long syncTimeout() {
            return tick * syncLimit;
        }
    }

    final World world;
    final Settings settings;
    final List<Server> servers = new ArrayList<>();

    private final List<Txn> history = new ArrayList<>();
    private final Map<String, Znode> tree = Txn.emptyTree();
    private final Set<Long> sessions = new LinkedHashSet<>();
    private final List<Consumer<Txn>> witnesses = new ArrayList<>();
    private Reign reign;
    private long epoch;
    private long lastSessionId;
    private long beats;

    Ensemble(World world, Settings settings) {
        this.world = world;
        this.settings = settings;
        for (int i = 0; i < settings.servers(); i++) {
            servers.add(new Server(this, "server" + i));
        }
        regroup();
        world.after(world.upTo(settings.tick() / 2), this::beat);
    }

    /** Everything committed, which no server need have applied yet. */
    Map<String, Znode> tree() {
        return tree;
    }

    /** The node as the leader's next write will find it, or null. */
    Znode proposed(String path) {
        return reign.proposed(path);
    }

    Set<Long> sessions() {
        return sessions;
    }

    List<Txn> history() {
        return history;
    }

    void onCommit(Consumer<Txn> witness) {
        witnesses.add(witness);
    }

    /** The latest leader, which may have fallen since. */
    Server leader() {
        return reign.leader;
    }

    /** Writes as someone with a connection of their own to the leader. Lost if there is none. */
    void writeByHand(Op... ops) {
        reign.write(Txn.OUTSIDER, List.of(ops));
    }

    void expireByHand(long session) {
        reign.endSession(session, Txn.OUTSIDER);
    }

    /** One round of the leader's sweep for empty containers and lapsed nodes. */
    void reap() {
        tree.keySet().stream()
                .filter(path -> tree.get(path).isReapable(world.wallMillis()))
                .toList()
                .forEach(path -> {
                    world.count("containers reaped");
                    reign.write(Txn.SERVER, List.of(Op.delete(path)));
                });
    }

    long newSessionId() {
        return ++lastSessionId;
    }

    void commit(Txn txn) {
        history.add(txn);
        txn.applyTo(tree);
        if (txn.openedSession != 0) {
            sessions.add(txn.openedSession);
        }
        if (txn.closedSession != 0 && sessions.remove(txn.closedSession) && txn.author == Txn.SERVER) {
            world.count("sessions expired");
        }
        if (!txn.changes.isEmpty() || txn.closedSession != 0) {
            world.trace(() -> "commit " + txn);
            witnesses.forEach(witness -> witness.accept(txn));
        }
    }

    void regroupSoon() {
        world.after(50 * World.MILLISECOND + world.upTo(400 * World.MILLISECOND), this::regroup);
    }

    private void beat() {
        world.after(settings.tick() / 2, this::beat);
        boolean wholeTick = ++beats % 2 == 0;
        boolean complete = true;
        for (Server server : servers) {
            server.beat(wholeTick);
            complete &= server.isServing();
        }
        if (!complete) {
            regroup();
        }
    }

    private void regroup() {
        List<Server> looking = servers.stream().filter(Server::canVote).toList();
        if (reign != null && !reign.isOver() && !reign.leader.isCutOff()) {
            looking.forEach(reign::admit);
        } else if (looking.size() > servers.size() / 2) {
            elect(looking);
        }
    }

    /** A proposal of the last leader survives if any elector has it, whether or not its client ever hears. */
    private void elect(List<Server> electors) {
        if (reign != null) {
            long newest = electors.stream().mapToLong(Server::accepted).max().orElseThrow();
            reign.outstanding().stream().filter(txn -> txn.zxid <= newest).forEach(this::commit);
            world.count("leaders replaced");
        }
        Server leader = world.pick(electors);
        world.trace(() -> leader + " leads");
        reign = new Reign(this, leader, ++epoch);
        leader.lead(reign);
        electors.stream().filter(Server::canVote).forEach(reign::admit);
    }
}
