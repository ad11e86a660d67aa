package dev.baton.queues.internal.zk;

import dev.baton.queues.internal.BlockingRead;
import dev.baton.queues.internal.EngineDeadLetters;
import dev.baton.queues.internal.Outbox;
import dev.baton.queues.internal.Put;
import dev.baton.queues.internal.QueueRuntime;
import dev.baton.queues.internal.StoredDeadLetter;
import dev.baton.queues.internal.zk.store.BucketReader;
import dev.baton.queues.internal.zk.store.Layout;
import dev.baton.queues.internal.zk.store.QueueNodes;
import dev.baton.queues.internal.zk.store.Records;
import dev.baton.queues.internal.zk.store.Setup;
import dev.baton.queues.internal.zk.store.TimeIndex;
import dev.baton.session.internal.client.BlockingClient;
import dev.baton.session.internal.client.Core;
import dev.baton.session.internal.runtime.Deadline;
import dev.baton.session.internal.wire.Op;
import dev.baton.session.internal.wire.Paths;
import dev.baton.session.internal.wire.Request;
import dev.baton.session.internal.wire.Result;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The dead letters on ZooKeeper. */
final class ZooKeeperDeadLetters extends EngineDeadLetters<TimeIndex.Entry> {
    private final Core core;
    private final Layout layout;
    private final Setup setup;
    private final BucketReader reader = new BucketReader();
    private final TimeIndex index;

    ZooKeeperDeadLetters(Core core, Layout layout, Setup setup, Outbox outbox) {
        super(outbox, layout.root());
        this.core = core;
        this.layout = layout;
        this.setup = setup;
        this.index = TimeIndex.dead(layout);
    }

    @Override
    protected List<StoredDeadLetter> oldest(int limit, Deadline deadline) throws InterruptedException {
        List<StoredDeadLetter> letters = new ArrayList<>();
        for (List<TimeIndex.Folder> period : periods(deadline)) {
            for (List<TimeIndex.Entry> some : inReads(entries(period, null, limit - letters.size(), deadline))) {
                letters(some, deadline).forEach(letter -> letters.add(letter.getValue()));
            }
            if (letters.size() == limit) {
                break;
            }
        }
        return letters;
    }

    @Override
    protected void find(@Nullable String id, Visitor<TimeIndex.Entry> visitor, Deadline deadline)
            throws InterruptedException {
        List<List<TimeIndex.Folder>> periods = periods(deadline);
        int last = periods.size() - 1;
        // The newest period is listed first. A letter that this call requeues may die again and land there, and must
        // not be visited twice.
        List<TimeIndex.Entry> newest =
                last < 0 ? List.of() : entries(periods.get(last), id, Integer.MAX_VALUE, deadline);
        for (int i = 0; i <= last; i++) {
            List<TimeIndex.Entry> entries =
                    i == last ? newest : entries(periods.get(i), id, Integer.MAX_VALUE, deadline);
            for (List<TimeIndex.Entry> some : inReads(entries)) {
                visitor.visit(some);
            }
            if (id == null || !entries.isEmpty()) {
                removeEmpty(periods.get(i));
            }
        }
    }

    private void removeEmpty(List<TimeIndex.Folder> buckets) {
        core.loop().execute(() -> {
            QueueNodes queue = new QueueNodes(core.session(), layout);
            buckets.forEach(bucket -> queue.deleteIfEmpty(bucket.path(), Op.ANY_VERSION));
            queue.deleteIfEmpty(Paths.parent(buckets.get(0).path()), Op.ANY_VERSION);
        });
    }

    @Override
    protected List<Put> moves(List<TimeIndex.Entry> entries, Deadline deadline) throws InterruptedException {
        return letters(entries, deadline).stream()
                .map(letter -> moveBack(letter.getValue(), letter.getKey()))
                .toList();
    }

    @Override
    protected long delete(List<TimeIndex.Entry> entries, Deadline deadline) throws InterruptedException {
        List<Op> deletes = new ArrayList<>();
        entries.forEach(entry -> deletes.add(Op.delete(entry.path())));
        while (!deletes.isEmpty()) {
            Result<?> result = new BlockingClient(core, deadline).write(new Request.Write(List.copyOf(deletes)));
            if (result.isOk()) {
                break;
            }
            deletes.remove(result.failedOp());
        }
        return deletes.size();
    }

    /** Those that are still there, each with its path. */
    private List<Map.Entry<String, StoredDeadLetter>> letters(List<TimeIndex.Entry> entries, Deadline deadline)
            throws InterruptedException {
        List<Optional<Request.Node>> nodes = read(queue -> queue.nodes(entries), deadline);
        List<Map.Entry<String, StoredDeadLetter>> letters = new ArrayList<>();
        for (int i = 0; i < entries.size(); i++) {
            TimeIndex.Entry entry = entries.get(i);
            Request.Node node = nodes.get(i).orElse(null);
            if (node != null) {
                letters.add(Map.entry(
                        entry.path(), Records.letter(entry.path(), node, Instant.ofEpochMilli(entry.time()))));
            }
        }
        return letters;
    }

    /** The earliest entries that have the id, or any id if none is given. */
    private List<TimeIndex.Entry> entries(
            List<TimeIndex.Folder> buckets, @Nullable String id, int most, Deadline deadline)
            throws InterruptedException {
        return read(
                queue -> reader.earliest(queue, buckets, entry -> id == null || id.equals(entry.id()), most), deadline);
    }

    private List<List<TimeIndex.Folder>> periods(Deadline deadline) throws InterruptedException {
        // Below a queue that has yet to be created, there are no buckets.
        return index.byPeriod(read(queue -> setup.find(queue).thenCompose(state -> index.buckets(queue)), deadline));
    }

    private List<List<TimeIndex.Entry>> inReads(List<TimeIndex.Entry> entries) {
        return new QueueNodes(core.session(), layout).inReads(entries, TimeIndex.Entry::bytes);
    }

    private <R> R read(Function<QueueNodes, CompletableFuture<R>> work, Deadline deadline) throws InterruptedException {
        BlockingRead read = new BlockingRead(QueueRuntime.of(core), layout.root(), deadline);
        read.await(core.whenConnected());
        return read.run(() -> QueueNodes.onAnySession(core, layout, work));
    }
}
