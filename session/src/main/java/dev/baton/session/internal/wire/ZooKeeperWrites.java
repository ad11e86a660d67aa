package dev.baton.session.internal.wire;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.apache.curator.framework.api.ACLProvider;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.OpResult;
import org.apache.zookeeper.ZooKeeper;
import org.jspecify.annotations.Nullable;

/** Turns Baton's write operations into calls on a handle: a lone one as a plain request, several as a multi. */
record ZooKeeperWrites(ZooKeeper handle, String chroot, ACLProvider acls) {

    void createPersistent(String fullPath) {
        handle.create(
                fullPath,
                Op.NO_DATA,
                acls.getAclForPath(fullPath),
                CreateMode.PERSISTENT,
                (rc, p, c, name) -> {},
                null);
    }

    void send(List<Op> ops, Consumer<Result<?>> reply) {
        Op op = ops.get(0);
        String path = Paths.rooted(chroot, op.path());
        if (ops.size() > 1 || op instanceof Op.Check) {
            handle.multi(
                    ops.stream().map(this::translate).toList(),
                    (rc, p, c, results) -> reply.accept(multiResult(ops, rc, results)),
                    null);
        } else if (op instanceof Op.Create create) {
            handle.create(
                    path,
                    create.data(),
                    acls.getAclForPath(path),
                    create.mode(),
                    (rc, p, c, name, stat) ->
                            reply.accept(Result.of(rc, () -> List.of(new Op.Applied(Paths.below(chroot, name), stat)))),
                    null,
                    create.ttlMillis());
        } else if (op instanceof Op.SetData set) {
            handle.setData(
                    path,
                    set.data(),
                    set.version(),
                    (rc, p, c, stat) -> reply.accept(Result.of(rc, () -> List.of(new Op.Applied(op.path(), stat)))),
                    null);
        } else {
            handle.delete(
                    path,
                    ((Op.Delete) op).version(),
                    (rc, p, c) -> reply.accept(Result.of(rc, () -> List.of(new Op.Applied(op.path(), null)))),
                    null);
        }
    }

    private org.apache.zookeeper.Op translate(Op op) {
        String path = Paths.rooted(chroot, op.path());
        if (op instanceof Op.Create create) {
            return org.apache.zookeeper.Op.create(
                    path, create.data(), acls.getAclForPath(path), create.mode(), create.ttlMillis());
        } else if (op instanceof Op.SetData set) {
            return org.apache.zookeeper.Op.setData(path, set.data(), set.version());
        } else if (op instanceof Op.Delete delete) {
            return org.apache.zookeeper.Op.delete(path, delete.version());
        }
        return org.apache.zookeeper.Op.check(path, ((Op.Check) op).version());
    }

    private Result<List<Op.Applied>> multiResult(List<Op> ops, int rc, @Nullable List<OpResult> results) {
        if (results == null) {
            return Result.failed(Code.get(rc));
        }
        List<Op.Applied> applied = new ArrayList<>(ops.size());
        for (int i = 0; i < results.size(); i++) {
            OpResult result = results.get(i);
            if (result instanceof OpResult.ErrorResult error && error.getErr() != Code.OK.intValue()) {
                return Result.failedAt(i, Code.get(error.getErr()));
            }
            Op op = ops.get(i);
            if (result instanceof OpResult.CreateResult created) {
                boolean hasStat = ((Op.Create) op).mode().isContainer();
                applied.add(new Op.Applied(Paths.below(chroot, created.getPath()), hasStat ? created.getStat() : null));
            } else {
                applied.add(
                        new Op.Applied(op.path(), result instanceof OpResult.SetDataResult set ? set.getStat() : null));
            }
        }
        return Result.of(rc, () -> applied);
    }
}
