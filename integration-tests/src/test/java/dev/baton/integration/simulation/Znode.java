package dev.baton.integration.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.List;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.data.Stat;

/** One state of one node. Immutable, so that every server's tree can share it. */
@SuppressWarnings("ArrayRecordComponent") // Nodes are never compared.
record Znode(Birth birth, byte[] data, int version, long mzxid, long mtime, Brood brood) {
    /** The owner is 0 unless the node is ephemeral. */
    record Birth(long zxid, long time, CreateMode mode, long owner, long ttlMillis) {}

    /** The count of creates is the next sequence number. */
    record Brood(List<String> names, int creates, long pzxid) {}

    static Znode born(Birth birth, byte[] data) {
        return new Znode(birth, data, 0, birth.zxid(), birth.time(), new Brood(List.of(), 0, birth.zxid()));
    }

    long czxid() {
        return birth.zxid();
    }

    long owner() {
        return birth.owner();
    }

    List<String> children() {
        return brood.names();
    }

    String text() {
        return new String(data, UTF_8);
    }

    Znode withData(byte[] next, long zxid, long time) {
        return new Znode(birth, next, version + 1, zxid, time, brood);
    }

    Znode withChild(String name, long zxid) {
        List<String> names = new ArrayList<>(children());
        names.add(name);
        return new Znode(birth, data, version, mzxid, mtime, new Brood(names, brood.creates() + 1, zxid));
    }

    Znode withoutChild(String name, long zxid) {
        List<String> names = new ArrayList<>(children());
        names.remove(name);
        return new Znode(birth, data, version, mzxid, mtime, new Brood(names, brood.creates(), zxid));
    }

    /** Whether the leader's sweep would remove it. */
    boolean isReapable(long wallMillis) {
        return children().isEmpty()
                && ((birth.mode().isContainer() && brood.creates() > 0)
                        || (birth.mode().isTTL() && wallMillis - mtime > birth.ttlMillis()));
    }

    Stat stat() {
        int children = children().size();
        int cversion = 2 * brood.creates() - children;
        return new Stat(
                czxid(),
                mzxid,
                birth.time(),
                mtime,
                version,
                cversion,
                0,
                owner(),
                data.length,
                children,
                brood.pzxid());
    }
}
