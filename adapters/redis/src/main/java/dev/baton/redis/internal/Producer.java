package dev.baton.redis.internal;

import dev.baton.queues.internal.Outbox;
import dev.baton.queues.internal.Put;
import dev.baton.queues.internal.Settings;
import dev.baton.session.ClosedException;
import dev.baton.session.InvalidInputException;
import dev.baton.session.internal.runtime.Futures;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Moves one queue instance's puts from the outbox to their partitions. It takes them in batches, and sends each batch as
 * one {@link PutRequest} for each partition. Up to four batches are under way at once.
 *
 * <p>It first opens the queue. From then on it is sending, or it is blocked on the partition of the next put, because that
 * is full or has not answered since the last disconnect. While blocked it probes the partition with empty requests, and the
 * puts stay in the outbox, where their callers can still withdraw them.
 *
 * <p>Invariant: each partition stores its puts in the outbox's order, and batches are reported in that order. Used on the
 * loop.
 */
final class Producer {
    private static final int BATCHES_UNDER_WAY = 4;
    private static final int BATCH_ITEMS = 1_000;
    private static final int BATCH_BYTES = 1 << 20;

    /**
     * A batch may fall short if Redis might store only part of it: the queue has a capacity, or a dead letter to requeue
     * may be gone. Redis remembers such details for a producer's latest request only, so the next batch has to wait.
     */
    private record Batch(List<Put> puts, List<PutRequest> requests, boolean mayFallShort) {
        boolean isSettled() {
            return requests.stream().allMatch(request -> request.settled.isDone());
        }
    }

    private final StoreContext store;
    private final QueueOpener opener;
    private final Outbox outbox;
    private final String path;
    private final Deque<Batch> batches = new ArrayDeque<>();
    private List<PutTarget> targets = List.of();
    private @Nullable Settings settings;
    private @Nullable PutTarget blockedOn;
    private boolean opening;

    Producer(StoreContext store, QueueOpener opener, Outbox outbox, String path) {
        this.store = store;
        this.opener = opener;
        this.outbox = outbox;
        this.path = path;
    }

    void sendWaiting() {
        if (settings == null) {
            if (!outbox.rest() && !opening) {
                open();
            }
            return;
        }
        do {
            blockedOn = null;
            for (List<Put> puts = take(settings); !puts.isEmpty(); puts = take(settings)) {
                send(puts, settings);
            }
        } while (batches.isEmpty() && blockedOn == null && !outbox.rest());
        PutTarget blocked = blockedOn;
        boolean reached = blocked != null && blocked.disconnectsAtProbe == store.scripts.disconnects();
        outbox.setFull(reached);
        if (blocked != null && batches.isEmpty()) {
            targets.stream()
                    .filter(target -> target.equals(blocked)
                            || (!reached && target.disconnectsAtProbe != store.scripts.disconnects()))
                    .forEach(this::probe);
        }
    }

    private void open() {
        opening = true;
        Futures.onDone(
                opener.open(),
                queue -> {
                    String name = store.wakeUps.newName();
                    targets = queue.partitions().stream()
                            .map(partition -> new PutTarget(partition, name, store.scripts.newRetry()))
                            .toList();
                    settings = queue.settings();
                    store.loop.execute(this::sendWaiting);
                },
                error -> {
                    opening = false;
                    outbox.failWaiting(RedisErrors.fatal(error));
                    store.loop.execute(this::sendWaiting);
                });
    }

    private List<Put> take(Settings known) {
        if (batches.size() >= BATCHES_UNDER_WAY
                || batches.stream()
                        .anyMatch(batch -> batch.mayFallShort()
                                || batch.requests().stream().anyMatch(PutRequest::isFailing))) {
            return List.of();
        }
        long disconnects = store.scripts.disconnects();
        boolean bounded = known.capacity().isPresent();
        int[] taken = new int[targets.size()];
        int[] total = {0};
        return outbox.take(BATCH_ITEMS, BATCH_BYTES, 0, put -> {
            int index = put.item().partition(targets.size());
            PutTarget target = targets.get(index);
            if (target.disconnectsAtProbe != disconnects || taken[index] >= target.room) {
                blockedOn = target;
                return false;
            }
            // One call's items without a key, or its dead letters, spread over partitions, and none of them may be
            // stored
            // after an earlier one found no room. So with a capacity they join only a batch that has one partition.
            return taken[index]++ == total[0]++ || !bounded || (put.item().key() != null && put.source() == null);
        });
    }

    private void send(List<Put> puts, Settings known) {
        Map<PutTarget, List<Put>> byTarget = new LinkedHashMap<>();
        List<Put> sent = new ArrayList<>(puts.size());
        List<Put> keyed = new ArrayList<>();
        boolean mayFallShort = known.capacity().isPresent();
        for (Put put : puts) {
            if (put.result().isDone()) {
                // Cancelled while it was under way, and then put back.
                outbox.skipped(put);
            } else if (put.item().key() != null && !known.isOrdered()) {
                keyed.add(put);
            } else {
                byTarget.computeIfAbsent(targets.get(put.item().partition(targets.size())), target -> new ArrayList<>())
                        .add(put);
                sent.add(put);
                mayFallShort |= put.source() != null;
            }
        }
        if (!keyed.isEmpty()) {
            outbox.fail(
                    keyed,
                    new InvalidInputException(
                            "An item for " + path + " has a key, which needs a queue with partitions"));
        }
        if (byTarget.isEmpty()) {
            return;
        }
        List<PutRequest> requests = new ArrayList<>();
        byTarget.forEach((target, some) -> requests.add(new PutRequest(store, target, some)));
        Batch batch = new Batch(sent, requests, mayFallShort);
        batches.add(batch);
        Futures.onDone(
                Futures.allOf(requests.stream().map(request -> request.settled).toList()),
                () -> store.loop.execute(this::report));
        requests.forEach(PutRequest::send);
    }

    private void report() {
        List<PutRequest> failed = new ArrayList<>();
        // Failing a put fails the rest of its putAll, so none of those may still be under way.
        boolean allSettled = batches.stream().allMatch(Batch::isSettled);
        while (!batches.isEmpty()
                && batches.element().isSettled()
                && (allSettled || batches.element().requests().stream().noneMatch(PutRequest::hasFailed))) {
            Batch batch = batches.remove();
            batch.requests().stream().filter(PutRequest::hasFailed).forEach(failed::add);
            reportAnswers(batch);
        }
        failed.forEach(request -> request.reportFailure(outbox));
        sendWaiting();
    }

    /** In the order of the puts, since the last of a putAll wakes its caller. */
    private void reportAnswers(Batch batch) {
        Map<Put, PutRequest.NotStored> reasons = new HashMap<>();
        for (PutRequest request : batch.requests()) {
            reasons.putAll(request.notStored());
            request.markReported();
        }
        if (reasons.isEmpty()) {
            outbox.stored(batch.puts());
            return;
        }
        for (Put put : batch.puts()) {
            PutRequest.NotStored reason = reasons.get(put);
            if (reason == null) {
                outbox.stored(List.of(put));
            } else if (reason == PutRequest.NotStored.SOURCE_GONE) {
                outbox.skipped(put);
            }
        }
        outbox.putBack(batch.puts().stream()
                .filter(put -> reasons.get(put) == PutRequest.NotStored.NO_ROOM)
                .toList());
    }

    private void probe(PutTarget target) {
        if (target.probing) {
            return;
        }
        target.probing = true;
        long disconnects = store.scripts.disconnects();
        Futures.onDone(
                PutRequest.probe(target),
                room -> {
                    target.disconnectsAtProbe = disconnects;
                    target.room = room;
                    probed(target, room > 0);
                },
                error -> {
                    target.disconnectsAtProbe = -1;
                    if (!(error instanceof TransientFailure) && target.equals(blockedOn)) {
                        outbox.failWaiting(RedisErrors.fatal(error));
                    }
                    probed(target, false);
                });
    }

    private void probed(PutTarget target, boolean usable) {
        if (usable) {
            target.probing = false;
            target.probeRetry.succeeded();
        } else {
            store.scripts.retryLater(target.probeRetry, () -> {
                target.probing = false;
                sendWaiting();
            });
        }
        store.loop.execute(this::sendWaiting);
    }

    /** The outbox is closed by now. */
    void close() {
        for (Batch batch : List.copyOf(batches)) {
            batch.requests().forEach(request -> request.abandon(new ClosedException("The queue has been closed")));
        }
    }
}
