package dev.baton.queues.internal.zk.store;

import static dev.baton.queues.internal.zk.store.Steps.atOnce;
import static dev.baton.queues.internal.zk.store.Steps.done;

import dev.baton.session.internal.client.Core;
import dev.baton.session.internal.client.Session;
import dev.baton.session.internal.runtime.Futures;
import dev.baton.session.internal.wire.Op;
import dev.baton.session.internal.wire.Request;
import dev.baton.session.internal.wire.Result;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.data.Stat;

/**
 * One queue's nodes as one session sees them, with requests as futures that complete on the loop.
 *
 * @param unwanted turns true when whoever asked has given up, and then no more is sent
 */
public record QueueNodes(Session session, Layout layout, BooleanSupplier unwanted) {
    /** More than any of the queue's records takes, other than an item, a dead letter or a client's name. */
    public static final int SMALL_RECORD = 64;

    /** The size up to which a transaction is filled, which leaves room for a few operations more. */
    public static final int WRITE_BYTES = 900_000;

    /** What a reply holds for each node beside its data. */
    private static final int REPLY_OVERHEAD = 90;

    public QueueNodes(Session session, Layout layout) {
        this(session, layout, () -> false);
    }

    /**
     * Runs the work on the current session, and again on the next if that one ends first. Cancelling the result stops the
     * work before its next request.
     */
    public static <R> CompletableFuture<R> onAnySession(
            Core core, Layout layout, Function<QueueNodes, CompletableFuture<R>> work) {
        return onAnySession(core, layout, work, () -> true);
    }

    /** As above, for work that is not always safe to repeat. */
    public static <R> CompletableFuture<R> onAnySession(
            Core core, Layout layout, Function<QueueNodes, CompletableFuture<R>> work, BooleanSupplier mayRepeat) {
        CompletableFuture<R> result = new CompletableFuture<>();
        runInto(result, core, layout, work, mayRepeat);
        return result;
    }

    private static <R> void runInto(
            CompletableFuture<R> result,
            Core core,
            Layout layout,
            Function<QueueNodes, CompletableFuture<R>> work,
            BooleanSupplier mayRepeat) {
        if (!core.isOpen()) {
            result.completeExceptionally(core.whyNotOpen());
            return;
        }
        Session session = core.session();
        Futures.onDone(work.apply(new QueueNodes(session, layout, result::isCancelled)), result::complete, error -> {
            if (session.hasEnded() && mayRepeat.getAsBoolean()) {
                runInto(result, core, layout, work, mayRepeat);
            } else {
                result.completeExceptionally(error);
            }
        });
    }

    public Core core() {
        return session.core();
    }

    /** Repeats the request across lost connections. */
    public <T> CompletableFuture<Result<T>> ask(Request<T> request) {
        return unlessUnwanted(onResult -> session.retrying(request, onResult));
    }

    /** May give CONNECTIONLOSS. */
    public <T> CompletableFuture<Result<T>> askOnce(Request<T> request) {
        return unlessUnwanted(onResult -> session.send(request, onResult));
    }

    private <R> CompletableFuture<R> unlessUnwanted(Consumer<Consumer<R>> send) {
        if (unwanted.getAsBoolean()) {
            return CompletableFuture.failedFuture(new CancellationException());
        }
        CompletableFuture<R> result = new CompletableFuture<>();
        send.accept(result::complete);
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

    /** A few small nodes, all read at one moment. */
    public CompletableFuture<List<Optional<Request.Node>>> snapshot(List<String> paths) {
        if (paths.isEmpty()) {
            return done(List.of());
        }
        Request.GetMany request = new Request.GetMany(paths);
        return ask(request).thenApply(result -> nodesIn(request, result));
    }

    private List<Optional<Request.Node>> nodesIn(Request.GetMany request, Result<List<Result<Request.Node>>> results) {
        List<Optional<Request.Node>> nodes = new ArrayList<>(request.paths().size());
        for (Result<Request.Node> result : needed(request, results)) {
            nodes.add(core().found(new Request.GetData(request.paths().get(nodes.size()), false), result));
        }
        return nodes;
    }

    /** A {@link #snapshot} of nodes that every queue of its kind has. */
    public CompletableFuture<List<Request.Node>> fixedNodes(List<String> paths) {
        return snapshot(paths)
                .thenApply(nodes -> IntStream.range(0, paths.size())
                        .mapToObj(i -> nodes.get(i).orElseThrow(() -> layout.missing(paths.get(i))))
                        .toList());
    }

    /** Nodes of at most the given size, in as many reads as the link calls for. The caller bounds their total. */
    public CompletableFuture<List<Optional<Request.Node>>> nodes(List<String> paths, int bytesEach) {
        return read(paths, path -> path, path -> bytesEach);
    }

    /** The nodes of an index's entries, as above. */
    public CompletableFuture<List<Optional<Request.Node>>> nodes(List<TimeIndex.Entry> entries) {
        return read(entries, TimeIndex.Entry::path, TimeIndex.Entry::bytes);
    }

    private <A> CompletableFuture<List<Optional<Request.Node>>> read(
            List<A> wanted, Function<A, String> pathOf, ToIntFunction<A> bytesOf) {
        return atOnce(inReads(wanted, bytesOf), part -> {
                    boolean small = part.stream().allMatch(each -> bytesOf.applyAsInt(each) <= SMALL_RECORD);
                    long mostBytes = small
                            ? 0
                            : part.stream().mapToLong(bytesOf::applyAsInt).sum();
                    Request.GetMany request =
                            new Request.GetMany(part.stream().map(pathOf).toList(), mostBytes);
                    // The reply may have been too long for the link, so a lost read is planned afresh.
                    return askOnce(request)
                            .thenCompose(result -> result.is(Code.CONNECTIONLOSS)
                                    ? read(part, pathOf, bytesOf)
                                    : done(nodesIn(request, result)));
                })
                .thenApply(parts -> parts.stream().flatMap(List::stream).toList());
    }

    /** Splits nodes into lists that each fit one request, and the session's present budget for a reply. */
    public <A> List<List<A>> inReads(List<A> nodes, ToIntFunction<A> bytesOf) {
        return Steps.inParts(nodes, node -> bytesOf.applyAsInt(node) + REPLY_OVERHEAD, session.replyBudget()).stream()
                .flatMap(part -> Steps.inParts(part, ItemRange.MAX_ITEMS).stream())
                .toList();
    }

    public int nodesPerRead(int bytesEach) {
        return Math.min(ItemRange.MAX_ITEMS, session.nodesPerRead(bytesEach + REPLY_OVERHEAD));
    }

    /** How many items one transaction may deal with, if each takes so many operations with no data. */
    public int itemsPerWrite(int opsEach) {
        long bytesEach = opsEach * core().sizeOf(layout.longestPath(), 0);
        return (int) Math.max(1, Math.min(ItemRange.MAX_ITEMS, WRITE_BYTES / bytesEach));
    }

    /** Deletes a node at the version, unless it has children. It is only tidying, so no answer is awaited. */
    public void deleteIfEmpty(String path, int version) {
        session.cleanUp(Request.write(Op.delete(path, version)));
    }

    public static Op create(String path, byte[] data) {
        return Op.create(path, data, CreateMode.PERSISTENT);
    }
}
