package dev.baton.redis.internal;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.baton.queues.ItemState;
import dev.baton.queues.internal.EngineControl;
import dev.baton.queues.internal.Item;
import dev.baton.queues.internal.ItemFormat;
import dev.baton.queues.internal.ItemIds;
import dev.baton.queues.internal.PeekedItem;
import dev.baton.queues.internal.Settings;
import dev.baton.queues.internal.StoredConsumer;
import dev.baton.session.IncompatibleException;
import dev.baton.session.internal.runtime.Text;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * An operator's calls on Redis. No script spans partitions, so each call goes through them in steps of bounded size. A call that
 * is cut short leaves some partitions done, and repeating it does the rest. Used on the loop.
 */
final class RedisControl implements EngineControl {
    /** How long a deleted queue is told from one that Redis has lost, which consumers make again. */
    private static final Duration DELETION_NOTE_LIFE = Duration.ofDays(1);
    /** Short, since there is one for each cancel. Without it a repeat only answers that the item may run. */
    private static final Duration REMOVAL_RECEIPT_LIFE = Duration.ofMinutes(5);

    private static final int VALUES_PER_PEEKED_ITEM = 6;

    private final StoreContext store;
    private final QueueOpener opener;
    private final String path;

    RedisControl(StoreContext store, QueueOpener opener, String path) {
        this.store = store;
        this.opener = opener;
        this.path = path;
    }

    private <R> CompletableFuture<R> start(Function<ControlCall, CompletableFuture<R>> steps) {
        return ControlCall.start(store.wakeUps.newName(), opener, steps);
    }

    /** An id does not tell its partition, so all are asked. */
    @Override
    public CompletableFuture<Boolean> cancel(String id) {
        return start(call -> call.any(partition -> search(call, partition, id, "due", ItemIds.dueAt(id))));
    }

    @Override
    public CompletableFuture<Boolean> remove(String id) {
        return start(call -> call.fold(
                false, (found, partition) -> found ? completedFuture(true) : search(call, partition, id, 0, 0)));
    }

    private static CompletableFuture<Boolean> search(
            ControlCall call, Partition partition, String id, Object place, Object from) {
        return call.run(
                        partition,
                        Script.REMOVE,
                        HexFormat.of().parseHex(id),
                        REMOVAL_RECEIPT_LIFE.toMillis(),
                        place,
                        from)
                .thenCompose(reply -> reply.size() == 1
                        ? completedFuture(reply.number(0) == 1)
                        : search(call, partition, id, reply.number(1), reply.bytes(2)));
    }

    @Override
    public CompletableFuture<Long> purge() {
        return start(call ->
                call.fold(0L, (before, partition) -> purge(call, partition).thenApply(count -> before + count)));
    }

    private static CompletableFuture<Long> purge(ControlCall call, Partition partition) {
        return call.run(partition, Script.PURGE, Partition.RECEIPT_LIFE.toMillis())
                .thenCompose(reply -> reply.number(1) == 1 ? purge(call, partition) : completedFuture(reply.number(0)));
    }

    @Override
    public CompletableFuture<?> setPaused(boolean paused) {
        return start(call -> paused
                ? call.step(opener::tryOpen)
                        .thenCompose(open -> refuseOldConsumers(call, "a pause"))
                        .thenCompose(none -> announce(call, "pause"))
                : announce(call, "resume"));
    }

    /** The partitions are told even if nothing changes, in case an earlier call stored the settings and got no further. */
    @Override
    public CompletableFuture<Settings> updateSettings(UnaryOperator<Settings> update) {
        return start(call -> refuseOldConsumers(call, "new settings")
                .thenCompose(none -> replaceSettings(call, update))
                .thenCompose(stored -> call.step(() -> opener.readSettings(false))
                        .thenCompose(known -> announce(call, "settings"))
                        .thenApply(told -> stored)));
    }

    private CompletableFuture<Settings> replaceSettings(ControlCall call, UnaryOperator<Settings> update) {
        return call.step(() -> opener.readRecord(false)).thenCompose(record -> {
            Settings wanted = QueueOpener.checked(update.apply(Settings.parse(path, record)));
            return call.step(() -> opener.run(Script.REPLACE_SETTINGS, List.of(record, wanted.toRecord())))
                    .thenCompose(
                            reply -> reply.number(0) == 1 ? completedFuture(wanted) : replaceSettings(call, update));
        });
    }

    private static CompletableFuture<ScriptReply> announce(ControlCall call, String change) {
        return call.fold(
                new ScriptReply(List.of()),
                (before, partition) -> call.run(partition, Script.ANNOUNCE, change, Partition.RECEIPT_LIFE.toMillis()));
    }

    private CompletableFuture<Void> refuseOldConsumers(ControlCall call, String change) {
        return consumers(call).thenAccept(consumers -> {
            for (StoredConsumer consumer : consumers) {
                if (consumer.clientName().isEmpty()) {
                    throw new IncompatibleException("The worker " + Text.quote(consumer.id()) + " of " + path
                            + " runs Baton 0.1, and would ignore " + change + "; upgrade or stop it first");
                }
            }
        });
    }

    @Override
    public CompletableFuture<List<StoredConsumer>> consumers() {
        return start(RedisControl::consumers);
    }

    private static CompletableFuture<List<StoredConsumer>> consumers(ControlCall call) {
        Set<StoredConsumer> none = new TreeSet<>(Comparator.comparing(StoredConsumer::id));
        return call.fold(
                        none,
                        (found, partition) -> call.run(partition, Script.WORKERS)
                                .thenApply(names -> {
                                    for (int at = 0; at < names.size(); at++) {
                                        found.add(WorkerName.consumerOf(names.text(at)));
                                    }
                                    return found;
                                }))
                .thenApply(List::copyOf);
    }

    @Override
    public CompletableFuture<List<PeekedItem>> peek(ItemState state, int limit) {
        return start(call -> call.fold(List.<PeekedItem>of(), (found, partition) -> {
            // Ready items are listed partition by partition, and the others are merged by their times.
            int wanted = state == ItemState.READY ? limit - found.size() : limit;
            return wanted == 0
                    ? completedFuture(found)
                    : call.run(partition, Script.PEEK, state, wanted, PEEK_BYTES)
                            .thenApply(reply ->
                                    first(limit, Stream.concat(found.stream(), peeked(partition, state, reply))));
        }));
    }

    private static Stream<PeekedItem> peeked(Partition partition, ItemState state, ScriptReply reply) {
        return IntStream.iterate(0, at -> at < reply.size(), at -> at + VALUES_PER_PEEKED_ITEM)
                .mapToObj(at -> {
                    Item stored = RedisRecords.read(partition.toString(), reply.bytes(at));
                    String errorInPlace = reply.text(at + 5);
                    Item item = stored.withAttempts(
                                    (int) (Math.max(stored.attempts(), reply.number(at + 4)) + reply.number(at + 3)))
                            .withLastError(errorInPlace.isEmpty() ? stored.lastError() : errorInPlace);
                    Instant time = Instant.ofEpochMilli(reply.number(at + 1));
                    return switch (state) {
                        case READY -> PeekedItem.ready(item);
                        case DELAYED -> PeekedItem.delayed(item, time);
                        case IN_FLIGHT -> PeekedItem.inFlight(item, WorkerName.consumerOf(reply.text(at + 2)), time);
                    };
                });
    }

    private static List<PeekedItem> first(int limit, Stream<PeekedItem> items) {
        List<PeekedItem> first = new ArrayList<>();
        long bytes = 0;
        for (PeekedItem each : items.sorted(Comparator.comparing(
                        item -> item.dueAt().or(item::heldSince).orElse(Instant.EPOCH)))
                .toList()) {
            if (first.size() < limit && bytes < PEEK_BYTES) {
                first.add(each);
                bytes += ItemFormat.sizeOf(each.item());
            }
        }
        return first;
    }

    /** It does not open the queue, which would create one that is not there. */
    @Override
    public CompletableFuture<?> delete() {
        return start(call -> call.step(() -> opener.run(Script.DELETE_QUEUE, List.of()))
                .thenCompose(begun -> {
                    CompletableFuture<ScriptReply> chain = completedFuture(begun);
                    if (!begun.isEmpty()) {
                        Settings stored = Settings.parse(path, begun.bytes(0));
                        int count = stored.partitions().orElse(1);
                        for (int index = 0; index < count; index++) {
                            byte[][] keys = Partition.encode(opener.keys.forScripts(index, count, stored.priorities()));
                            chain = chain.thenCompose(before ->
                                    call.step(() -> store.scripts.run(Script.DELETE_PARTITION, keys, new byte[0][])));
                        }
                    }
                    return chain.thenCompose(last ->
                            call.step(() -> opener.run(Script.DELETE_QUEUE, List.of(DELETION_NOTE_LIFE.toMillis()))));
                }));
    }
}
