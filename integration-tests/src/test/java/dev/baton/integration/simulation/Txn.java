package dev.baton.integration.simulation;

import dev.baton.session.internal.wire.Op;
import dev.baton.session.internal.wire.Paths;
import dev.baton.session.internal.wire.Result;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.Watcher.Event.EventType;
import org.apache.zookeeper.data.Stat;

/** One transaction: drafted against the leader's tree, then applied as it is to every server's. */
final class Txn {
    /** Who deletes and rewrites nodes by hand. Any other author is {@link #SERVER} or a session's id. */
    static final long OUTSIDER = -1;

    /** The author of expiries and sweeps. */
    static final long SERVER = -2;

    /** The node is as the change left it, or as it was when it was deleted. */
    record Change(EventType type, String path, Znode node) {
        boolean created() {
            return type == EventType.NodeCreated;
        }

        boolean deleted() {
            return type == EventType.NodeDeleted;
        }
    }

    final long zxid;
    final long author;
    final List<Change> changes = new ArrayList<>(2);
    Result<List<Op.Applied>> result = Result.ok(List.of());
    long openedSession;
    long closedSession;

    /** Where the answer goes, if anywhere. */
    Socket origin;

    private final long time;
    private final Map<String, Znode> base;

    /** A deleted node maps to null. */
    private final Map<String, Znode> written = new HashMap<>(4);

    Txn(long zxid, long time, long author, Map<String, Znode> base) {
        this.zxid = zxid;
        this.time = time;
        this.author = author;
        this.base = base;
    }

    static Map<String, Znode> emptyTree() {
        Map<String, Znode> tree = new HashMap<>();
        tree.put("/", Znode.born(new Znode.Birth(0, 0, CreateMode.PERSISTENT, 0, -1), Op.NO_DATA));
        return tree;
    }

    void applyTo(Map<String, Znode> tree) {
        if (!changes.isEmpty()) {
            written.forEach((path, node) -> {
                if (node == null) {
                    tree.remove(path);
                } else {
                    tree.put(path, node);
                }
            });
        }
    }

    /** All of the operations, or none. */
    Txn write(List<Op> ops) {
        List<Op.Applied> applied = new ArrayList<>(ops.size());
        for (Op op : ops) {
            Code code = op instanceof Op.Create create ? create(create, ops.size() == 1, applied) : alter(op, applied);
            if (code != Code.OK) {
                changes.clear();
                result = Result.failedAt(applied.size(), code);
                return this;
            }
        }
        result = Result.ok(applied);
        return this;
    }

    Txn closeSession(long id) {
        closedSession = id;
        base.forEach((path, node) -> {
            if (node.owner() == id) {
                remove(path, node);
            }
        });
        return this;
    }

    private Code create(Op.Create create, boolean alone, List<Op.Applied> applied) {
        String parentPath = Paths.parent(create.path());
        Znode parent = find(parentPath);
        if (parent == null) {
            return Code.NONODE;
        }
        String path = create.path();
        if (create.mode().isSequential()) {
            String number = Integer.toString(parent.brood().creates());
            path += "0".repeat(10 - number.length()) + number;
        }
        if (find(path) != null) {
            return Code.NODEEXISTS;
        }
        if (parent.owner() != 0) {
            return Code.NOCHILDRENFOREPHEMERALS;
        }
        long owner = create.mode().isEphemeral() ? author : 0;
        Znode node = Znode.born(new Znode.Birth(zxid, time, create.mode(), owner, create.ttlMillis()), create.data());
        written.put(path, node);
        written.put(parentPath, parent.withChild(Paths.name(path), zxid));
        changes.add(new Change(EventType.NodeCreated, path, node));
        applied.add(new Op.Applied(path, alone || create.mode().isContainer() ? node.stat() : null));
        return Code.OK;
    }

    private Code alter(Op op, List<Op.Applied> applied) {
        Znode node = find(op.path());
        if (node == null) {
            return Code.NONODE;
        }
        int version = op instanceof Op.SetData set
                ? set.version()
                : op instanceof Op.Delete delete ? delete.version() : ((Op.Check) op).version();
        if (version != Op.ANY_VERSION && version != node.version()) {
            return Code.BADVERSION;
        }
        Stat stat = null;
        if (op instanceof Op.SetData) {
            Znode next = node.withData(op.data(), zxid, time);
            written.put(op.path(), next);
            changes.add(new Change(EventType.NodeDataChanged, op.path(), next));
            stat = next.stat();
        } else if (op instanceof Op.Delete) {
            if (!node.children().isEmpty()) {
                return Code.NOTEMPTY;
            }
            remove(op.path(), node);
        }
        applied.add(new Op.Applied(op.path(), stat));
        return Code.OK;
    }

    private void remove(String path, Znode node) {
        String parent = Paths.parent(path);
        written.put(parent, find(parent).withoutChild(Paths.name(path), zxid));
        written.put(path, null);
        changes.add(new Change(EventType.NodeDeleted, path, node));
    }

    private Znode find(String path) {
        return written.containsKey(path) ? written.get(path) : base.get(path);
    }

    @Override
    public String toString() {
        String by = author == OUTSIDER ? "an outsider" : author == SERVER ? "the server" : "session " + author;
        return "zxid " + zxid + " by " + by + (closedSession == 0 ? "" : ", ending session " + closedSession) + ": "
                + changes.stream()
                        .map(change -> change.type() + " " + change.path())
                        .toList();
    }
}
