package dev.baton.session.internal.wire;

import dev.baton.session.internal.client.Session;
import java.util.List;
import org.apache.zookeeper.data.Stat;

/** Something to ask of ZooKeeper, answered by a {@code T}. A read that watches reports to {@link Session#watch}. */
public sealed interface Request<T> {
    /** The path, or the first of several. */
    String path();

    static Write write(Op... ops) {
        return new Write(List.of(ops));
    }

    /** One transaction of one or more operations. */
    record Write(List<Op> ops) implements Request<List<Op.Applied>> {
        @Override
        public String path() {
            return ops.get(0).path();
        }

        /** The node to name in a message: the last one, since guards come first. */
        public String subject() {
            return ops.get(ops.size() - 1).path();
        }
    }

    /** Leaves no watch on a missing node. */
    record GetData(String path, boolean watch) implements Request<Node> {}

    /** Answers NONODE for a missing node, and watches it all the same. */
    record Exists(String path, boolean watch) implements Request<Stat> {}

    record GetChildren(String path, boolean watch) implements Request<Children> {}

    /**
     * One or more nodes from one state of the tree, each with its own result.
     *
     * @param mostBytes how large their data can be in all, or 0 if they are known to be small. Keep it within the session's
     *     reply budget, unless there is only one node
     */
    record GetMany(List<String> paths, long mostBytes) implements Request<List<Result<Node>>> {
        public GetMany(List<String> paths) {
            this(paths, 0);
        }

        @Override
        public String path() {
            return paths.get(0);
        }
    }

    /** Makes later reads as fresh as the leader. */
    record Sync(String path) implements Request<Boolean> {}

    /** Arms a watch on the node and all below it, which need not exist. */
    record WatchTree(String path) implements Request<Boolean> {}

    /** Removes the path's watches of every kind. Sent by the session, not by recipes. */
    record Unwatch(String path) implements Request<Boolean> {}

    @SuppressWarnings("ArrayRecordComponent") // Data is passed on as it is, never compared.
    record Node(byte[] data, Stat stat) {}

    /** The names come in no order. */
    record Children(List<String> names, Stat stat) {}
}
