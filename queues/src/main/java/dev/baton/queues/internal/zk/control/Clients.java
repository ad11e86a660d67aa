package dev.baton.queues.internal.zk.control;

import dev.baton.queues.internal.StoredConsumer;
import dev.baton.queues.internal.zk.store.QueueNodes;
import dev.baton.queues.internal.zk.store.Records;
import dev.baton.session.IncompatibleException;
import dev.baton.session.internal.wire.Limits;
import dev.baton.session.internal.wire.Paths;
import dev.baton.session.internal.wire.Request;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/** The producers and consumers that have a node in a queue now. */
final class Clients {
    private Clients() {}

    /** The oldest first. Those whose nodes are not marked have no client name. */
    static CompletableFuture<List<StoredConsumer>> in(QueueNodes queue, String folder) {
        return queue.children(folder).thenCompose(names -> {
            List<String> paths =
                    names.stream().map(name -> Paths.child(folder, name)).toList();
            return queue.nodes(paths, QueueNodes.SMALL_RECORD + Limits.LABEL_BYTES)
                    .thenApply(nodes -> IntStream.range(0, paths.size())
                            .boxed()
                            .flatMap(i -> nodes.get(i).map(node -> client(paths.get(i), node)).stream())
                            .sorted(Comparator.comparing((StoredConsumer client) ->
                                            client.joinedAt().orElseThrow())
                                    .thenComparing(StoredConsumer::id))
                            .toList());
        });
    }

    private static StoredConsumer client(String path, Request.Node node) {
        Instant since = Instant.ofEpochMilli(node.stat().getCtime());
        return new StoredConsumer(Paths.name(path), Records.client(path, node.data()), Optional.of(since));
    }

    /** Fails if the folder holds the node of a client that reads the settings only once, and knows no pause. */
    static CompletableFuture<?> requireMarked(QueueNodes queue, String folder, String change) {
        return in(queue, folder).thenAccept(clients -> {
            for (StoredConsumer client : clients) {
                if (client.clientName().isEmpty()) {
                    throw new IncompatibleException(Paths.child(folder, client.id())
                            + " belongs to a client of Baton 0.1, which would ignore " + change
                            + "; upgrade or stop that client first");
                }
            }
        });
    }
}
