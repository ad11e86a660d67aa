package dev.baton.queues.internal.zk.store;

import static dev.baton.queues.internal.zk.store.Steps.done;

import dev.baton.session.internal.client.Core;
import dev.baton.session.internal.client.Session;
import dev.baton.session.internal.wire.Op;
import dev.baton.session.internal.wire.Request;
import dev.baton.session.internal.wire.Result;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.data.Stat;

/** One queue's nodes as one session sees them, with requests as futures that complete on the loop. */
public record QueueNodes(Session session, Layout layout) {
    /** Runs the work on the current session, and again on the next if that one ends first. */
    public static <R> CompletableFuture<R> onAnySession(
            Core core, Layout layout, Function<QueueNodes, CompletableFuture<R>> work) {
        if (!core.isOpen()) {
            return CompletableFuture.failedFuture(core.whyNotOpen());
        }
        Session session = core.session();
        return work.apply(new QueueNodes(session, layout))
                .exceptionallyCompose(error ->
                        session.hasEnded() ? onAnySession(core, layout, work) : CompletableFuture.failedFuture(error));
    }

    public Core core() {
        return session.core();
    }

    /** Repeats the request across lost connections. */
    public <T> CompletableFuture<Result<T>> ask(Request<T> request) {
        CompletableFuture<Result<T>> result = new CompletableFuture<>();
        session.retrying(request, result::complete);
        return result;
    }

    /** Empty if there is no such node. */
    public <T> CompletableFuture<Optional<T>> find(Request<T> request) {
        return ask(request).thenApply(result -> core().found(request, result));
    }

    /** Empty if there is no such node. */
    public CompletableFuture<Optional<Stat>> stat(String path) {
        return find(new Request.Exists(path, false));
    }

    /** For a node that every queue has, so that its absence fails the future. */
    public <T> CompletableFuture<T> need(Request<T> request) {
        return ask(request).thenApply(result -> needed(request, result));
    }

    public <T> T needed(Request<?> request, Result<T> result) {
        return core().found(request, result).orElseThrow(() -> layout.missing(request.path()));
    }

    /** Lists a node that every queue has. */
    public CompletableFuture<List<String>> children(String path) {
        return need(new Request.GetChildren(path, false)).thenApply(Request.Children::names);
    }

    /** Lists a node that may be gone. */
    public CompletableFuture<List<String>> childrenIfAny(String path) {
        return find(new Request.GetChildren(path, false))
                .thenApply(children -> children.map(Request.Children::names).orElse(List.of()));
    }

    /** The nodes, all read at one moment. The caller bounds their number and size. */
    public CompletableFuture<List<Optional<Request.Node>>> nodes(List<String> paths) {
        if (paths.isEmpty()) {
            return done(List.of());
        }
        Request.GetMany request = new Request.GetMany(paths);
        return need(request)
                .thenApply(results -> results.stream()
                        .map(result -> core().found(request, result))
                        .toList());
    }

    /** Deletes a node at the version, unless it has children. It is only tidying, so no answer is awaited. */
    public void deleteIfEmpty(String path, int version) {
        session.retrying(Request.write(Op.delete(path, version)), result -> {});
    }

    public static Op create(String path, byte[] data) {
        return Op.create(path, data, CreateMode.PERSISTENT);
    }
}
