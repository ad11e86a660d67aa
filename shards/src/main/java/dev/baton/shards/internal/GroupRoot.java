package dev.baton.shards.internal;

import static java.util.Objects.requireNonNull;

import dev.baton.session.BatonException;
import dev.baton.session.IncompatibleException;
import dev.baton.session.internal.client.Call;
import dev.baton.session.internal.client.Session;
import dev.baton.session.internal.recipe.Parents;
import dev.baton.session.internal.runtime.Scope;
import dev.baton.session.internal.wire.Errors;
import dev.baton.session.internal.wire.Op;
import dev.baton.session.internal.wire.Paths;
import dev.baton.session.internal.wire.Request;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException.Code;
import org.jspecify.annotations.Nullable;

/**
 * Checks a group's count against a member's, and makes whatever is missing of the count and the folders. The count is the
 * data of the root itself, which cannot be deleted while any member or owner has a node below it.
 */
final class GroupRoot {
    private final Session session;
    private final GroupNodes nodes;
    private final int count;
    private final Scope scope;
    private final Consumer<BatonException> onError;
    private final IntConsumer onOpen;

    /** {@code onOpen} hears how many members there are. Nothing is reported once the scope is reset or the session ends. */
    GroupRoot(Member member, Session session, Scope scope, Consumer<BatonException> onError, IntConsumer onOpen) {
        this.session = session;
        this.nodes = member.nodes();
        this.count = member.settings().count();
        this.scope = scope;
        this.onOpen = onOpen;
        this.onError = scope.untilReset(cause -> {
            if (!session.hasEnded()) {
                onError.accept(cause);
            }
        });
    }

    void open() {
        // Without the sync, a server that lags could refuse this member for a count that has been replaced.
        session.read(scope, new Request.Sync("/"), onError, synced -> read());
    }

    private void read() {
        List<String> paths = new ArrayList<>(nodes.folders());
        paths.add(0, nodes.path());
        GroupNodes.readTogether(session, scope, paths, onError, found -> {
            List<Op> missing = storeCount(found.get(nodes.path()), found.size() > 1);
            nodes.folders().stream()
                    .filter(folder -> !found.containsKey(folder))
                    .forEach(folder -> missing.add(create(folder)));
            if (missing.isEmpty()) {
                onOpen.accept(requireNonNull(found.get(nodes.members())).stat().getNumChildren());
            } else {
                write(new Request.Write(missing));
            }
        });
    }

    /** What it takes to store the count. A root without one was made by an operator, or as a missing parent. */
    private List<Op> storeCount(Request.@Nullable Node root, boolean hasFolders) {
        List<Op> ops = new ArrayList<>();
        int stored = nodes.parseCount(root);
        if (root == null) {
            // In two steps, so that a root at version 0 never has a count for a late write to replace.
            ops.add(create(nodes.path()));
        } else if (stored == 0 && root.stat().getNumChildren() > 0 && !hasFolders) {
            throw new IncompatibleException(
                    nodes.path() + " has children and is no group of shards; is the path used for something else?");
        }
        if (stored == 0) {
            int version = root == null ? 0 : root.stat().getVersion();
            ops.add(Op.setData(nodes.path(), GroupNodes.rootRecord(count), version));
        } else if (stored != count) {
            throw new IncompatibleException(nodes.path() + " has " + stored + " shards, not " + count
                    + "; to change the count, stop its members and delete it, or use another path");
        }
        return ops;
    }

    private void write(Request.Write request) {
        Consumer<Runnable> inScope = scope.untilReset(Runnable::run);
        Call<?> call = session.retrying(request, scope.untilReset(result -> {
            if (result.is(Code.NONODE) && request.path().equals(nodes.path())) {
                Parents.ensure(session, Paths.parent(nodes.path()), () -> inScope.accept(this::read), onError);
            } else if (result.isOk() || Errors.isConflict(result.code())) {
                read();
            } else {
                onError.accept(session.core().error(request, result));
            }
        }));
        scope.hold(call::cancel);
    }

    private static Op create(String path) {
        return Op.create(path, Op.NO_DATA, CreateMode.PERSISTENT);
    }
}
