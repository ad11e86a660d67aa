package dev.baton.session.internal.wire;

import static java.util.Objects.requireNonNull;

import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.data.Stat;
import org.jspecify.annotations.Nullable;

/** One step of a write. Paths are below the chroot, and new nodes get the session's ACL. */
@SuppressWarnings("ArrayRecordComponent") // Data is passed on as it is, never compared.
public sealed interface Op {
    byte[] NO_DATA = {};
    int ANY_VERSION = -1;

    String path();

    default byte[] data() {
        return NO_DATA;
    }

    static Create create(String path, byte[] data, CreateMode mode) {
        return new Create(path, data, mode, -1);
    }

    static Op setData(String path, byte[] data, int version) {
        return new SetData(path, data, version);
    }

    static Op delete(String path) {
        return new Delete(path, ANY_VERSION);
    }

    static Op delete(String path, int version) {
        return new Delete(path, version);
    }

    /** Requires that the node exists. */
    static Op check(String path) {
        return new Check(path, ANY_VERSION);
    }

    static Op check(String path, int version) {
        return new Check(path, version);
    }

    /** The time to live is -1 unless the mode has one. */
    record Create(String path, byte[] data, CreateMode mode, long ttlMillis) implements Op {}

    record SetData(String path, byte[] data, int version) implements Op {}

    record Delete(String path, int version) implements Op {}

    record Check(String path, int version) implements Op {}

    /**
     * What one operation did. The path includes any sequence number. Only a data write, a container's create and a create
     * sent alone have a stat. Its mzxid is also the czxid of all the nodes that its transaction created.
     */
    record Applied(String path, @Nullable Stat stat) {
        /** For a create that has a stat. */
        public long czxid() {
            return requireNonNull(stat).getCzxid();
        }
    }
}
