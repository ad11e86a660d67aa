package dev.baton.testkit;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.apache.jute.BinaryInputArchive;
import org.apache.zookeeper.MultiOperationRecord;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.ZooDefs.OpCode;
import org.apache.zookeeper.proto.RequestHeader;

/** A request that a client sent through a {@link Link}. It keeps no data and no credentials. Immutable. */
public final class SeenRequest {
    /** What a request, or one operation of a multi, asks for. More kinds may be split from {@link #OTHER}. */
    public enum Kind {
        /** Any create: plain, container or TTL. */
        CREATE,
        DELETE,
        SET_DATA,
        SET_ACL,
        /** A version check, found only inside a {@link #MULTI}. */
        CHECK,
        GET_DATA,
        EXISTS,
        GET_CHILDREN,
        GET_EPHEMERALS,
        SYNC,
        /** A transaction. */
        MULTI,
        /** Several reads in one request. */
        MULTI_READ,
        /** A persistent watch. */
        ADD_WATCH,
        REMOVE_WATCHES,
        /** The watches that a client sends again after it reconnects. Their paths are not listed. */
        SET_WATCHES,
        CLOSE_SESSION,
        /** Anything else, such as a login. Its paths are not listed. */
        OTHER
    }

    private static final Set<Kind> WRITES = EnumSet.of(Kind.CREATE, Kind.DELETE, Kind.SET_DATA, Kind.SET_ACL);

    private final Kind kind;
    private final List<Kind> operations;
    private final List<String> paths;

    private SeenRequest(Kind kind, List<Kind> operations, List<String> paths) {
        this.kind = kind;
        this.operations = List.copyOf(operations);
        this.paths = List.copyOf(paths);
    }

    static SeenRequest parse(byte[] frame) {
        BinaryInputArchive in = BinaryInputArchive.getArchive(new ByteArrayInputStream(frame));
        Kind kind = Kind.OTHER;
        List<Kind> operations = new ArrayList<>();
        List<String> paths = new ArrayList<>();
        try {
            RequestHeader header = new RequestHeader();
            header.deserialize(in, "header");
            kind = kindOf(header.getType());
            switch (kind) {
                case MULTI, MULTI_READ -> {
                    MultiOperationRecord multi = new MultiOperationRecord();
                    multi.deserialize(in, "request");
                    for (Op op : multi) {
                        operations.add(kindOf(op.getType()));
                        paths.add(op.getPath());
                    }
                }
                case SET_WATCHES, CLOSE_SESSION, OTHER -> {}
                default -> paths.add(in.readString("path"));
            }
            return new SeenRequest(kind, operations, paths);
        } catch (IOException | RuntimeException e) {
            // An oversized or malformed request is still forwarded: it is for the server to refuse.
            return new SeenRequest(kind, List.of(), List.of());
        }
    }

    private static Kind kindOf(int opCode) {
        return switch (opCode) {
            case OpCode.create, OpCode.create2, OpCode.createContainer, OpCode.createTTL -> Kind.CREATE;
            case OpCode.delete -> Kind.DELETE;
            case OpCode.setData -> Kind.SET_DATA;
            case OpCode.setACL -> Kind.SET_ACL;
            case OpCode.check -> Kind.CHECK;
            case OpCode.getData -> Kind.GET_DATA;
            case OpCode.exists -> Kind.EXISTS;
            case OpCode.getChildren, OpCode.getChildren2 -> Kind.GET_CHILDREN;
            case OpCode.getEphemerals -> Kind.GET_EPHEMERALS;
            case OpCode.sync -> Kind.SYNC;
            case OpCode.multi -> Kind.MULTI;
            case OpCode.multiRead -> Kind.MULTI_READ;
            case OpCode.addWatch -> Kind.ADD_WATCH;
            case OpCode.removeWatches -> Kind.REMOVE_WATCHES;
            case OpCode.setWatches, OpCode.setWatches2 -> Kind.SET_WATCHES;
            case OpCode.closeSession -> Kind.CLOSE_SESSION;
            default -> Kind.OTHER;
        };
    }

    /** Returns the kind of the request as a whole. */
    public Kind kind() {
        return kind;
    }

    /** Returns its paths as the server sees them, chroot included: one for each operation of a multi, in order. */
    public List<String> paths() {
        return paths;
    }

    /** Returns whether the request is of this kind, or is a multi with an operation of this kind. */
    public boolean contains(Kind wanted) {
        return kind == wanted || operations.contains(wanted);
    }

    /** Returns whether it asks to create, delete or change a node. A multi of checks alone does not. */
    public boolean isWrite() {
        return WRITES.stream().anyMatch(this::contains);
    }

    /** Returns whether it is a sync or a multi of checks alone, which Baton's session sends on a timer. */
    public boolean isHeartbeat() {
        return kind == Kind.SYNC
                || (!operations.isEmpty() && operations.stream().allMatch(Kind.CHECK::equals));
    }

    @Override
    public String toString() {
        return kind + (operations.isEmpty() ? "" : operations.toString()) + " " + paths;
    }
}
