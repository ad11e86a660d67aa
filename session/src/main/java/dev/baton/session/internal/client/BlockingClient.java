package dev.baton.session.internal.client;

import dev.baton.session.OutcomeUnknownException;
import dev.baton.session.internal.runtime.Deadline;
import dev.baton.session.internal.wire.Errors;
import dev.baton.session.internal.wire.Op;
import dev.baton.session.internal.wire.Request;
import dev.baton.session.internal.wire.Result;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.zookeeper.KeeperException.Code;

/**
 * Blocking requests under one deadline, for listings and operators' commands that need no state machine. Use it on the
 * caller's thread, never on the loop. It follows the manager from one session to the next.
 */
public final class BlockingClient {
    /** What Baton writes for a contender, a candidate or a member is no larger. */
    private static final int SMALL_NODE = 16 << 10;

    /** Keeps a reply under the client's limit even if others have made each node as large as a node can be. */
    private static final int MOST_NODES_PER_READ = 60;

    private final Core core;
    private final Deadline deadline;

    public BlockingClient(Core core, Deadline deadline) {
        this.core = core;
        this.deadline = deadline;
    }

    /** Makes the reads that follow see every write that has been acknowledged to anyone. */
    public BlockingClient synced() throws InterruptedException {
        read(new Request.Sync("/"));
        return this;
    }

    /** The answer, or empty if there is no such node. */
    public <T> Optional<T> read(Request<T> request) throws InterruptedException {
        return core.found(request, exchange(request));
    }

    /** The names of a node's children in no order, or none if there is no such node. */
    public List<String> children(String path) throws InterruptedException {
        return read(new Request.GetChildren(path, false))
                .map(Request.Children::names)
                .orElse(List.of());
    }

    /** Those of the nodes that exist, in the order given. For nodes of up to 16 KiB. */
    public Map<String, Request.Node> nodes(List<String> paths) throws InterruptedException {
        return nodes(paths, SMALL_NODE);
    }

    /** Those of the nodes that exist, in the order given. Each read is sized for nodes of up to so many bytes. */
    public Map<String, Request.Node> nodes(List<String> paths, int largestNode) throws InterruptedException {
        Map<String, Request.Node> nodes = new LinkedHashMap<>();
        int from = 0;
        while (from < paths.size()) {
            int count = Math.min(MOST_NODES_PER_READ, core.session().nodesPerRead(largestNode));
            List<String> some = paths.subList(from, Math.min(paths.size(), from + count));
            from += some.size();
            List<Result<Request.Node>> results = read(new Request.GetMany(some, (long) some.size() * largestNode))
                    .orElseThrow();
            for (int i = 0; i < some.size(); i++) {
                String path = some.get(i);
                core.found(new Request.GetData(path, false), results.get(i)).ifPresent(node -> nodes.put(path, node));
            }
        }
        return nodes;
    }

    /**
     * Sends a write once. The result is OK, NONODE, NODEEXISTS, BADVERSION or NOTEMPTY; anything else is thrown, a lost
     * reply as {@link OutcomeUnknownException}.
     */
    public Result<List<Op.Applied>> write(Request.Write request) throws InterruptedException {
        Result<List<Op.Applied>> result = exchange(request);
        if (!result.isOk() && !Errors.isConflict(result.code())) {
            throw core.error(request, result);
        }
        return result;
    }

    private <T> Result<T> exchange(Request<T> request) throws InterruptedException {
        boolean isWrite = request instanceof Request.Write;
        while (true) {
            core.checkOpen();
            BlockingCall<Result<T>> pending = new BlockingCall<>(isWrite);
            pending.admit(core, request, deadline);
            pending.start(core.loop(), () -> core.session().send(request, pending.result()::complete));
            Result<T> result = pending.await(deadline, (isWrite ? "The write to " : "The read of ") + request.path());
            boolean interrupted = result.is(Code.CONNECTIONLOSS) || result.is(Code.SESSIONEXPIRED);
            if (!interrupted || (isWrite && result.inDoubt())) {
                return result;
            }
        }
    }
}
