package dev.baton.redis.internal;

import dev.baton.queues.internal.Outbox;
import dev.baton.queues.internal.Put;
import dev.baton.queues.internal.Settings;
import dev.baton.session.BatonException;
import dev.baton.session.ClosedException;
import dev.baton.session.internal.runtime.Futures;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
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
    /** A partition that is in use is probed this often, in case the server has been told to evict keys. */
    private static final long PROBE_PERIOD = TimeUnit.SECONDS.toNanos(1);

    /**
     * A batch may fall short if Redis might store only part of it: the queue has a capacity, a put may be a repeat, or a
     * dead letter to requeue may be gone. Redis remembers such details for a producer's latest request only, so the next batch has to wait.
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
    private @Nullable PutTarget blockedOn;
    private boolean opening;
    private final EvictionCheck evictions;

    Producer(StoreContext store, QueueOpener opener, Outbox outbox, String path) {
        this.store = store;
        this.opener = opener;
        this.outbox = outbox;
        this.path = path;
        this.evictions = new EvictionCheck(path);
    }

    void sendWaiting() {
        if (targets.isEmpty()) {
            if (!outbox.rest() && !opening) {
                open();
            }
            return;
        }
        do {
            blockedOn = null;
            for (List<Put> puts = take(opener.settings()); !puts.isEmpty(); puts = take(opener.settings())) {
                send(puts, opener.settings());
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
                partitions -> {
                    String name = store.wakeUps.newName();
                    targets = partitions.stream()
                            .map(partition -> new PutTarget(partition, name, store.scripts.newRetry()))
                            .toList();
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
            if (target.disconnectsAtProbe != disconnects
                    || (taken[index] >= target.room && !mayBeRepeat(put, target))) {
                blockedOn = target;
                return false;
            }
            // One call's items without a key, or its dead letters, spread over partitions, and none of them may be
            // stored after an earlier one found no room. So with a capacity they join only a batch that has one
            // partition.
            return taken[index]++ == total[0]++ || !bounded || (put.item().key() != null && put.source() == null);
        });
    }

    /** A repeat needs no room, so a put with a de-duplication id is sent once even when there is none. */
    private static boolean mayBeRepeat(Put put, PutTarget target) {
        Put last = target.sentWhenFull;
        if (put.deduplicationId() == null || (last != null && !last.result().isDone())) {
            return false;
        }
        target.sentWhenFull = put;
        return true;
    }

    private void send(List<Put> puts, Settings known) {
        Map<PutTarget, List<Put>> byTarget = new LinkedHashMap<>();
        List<Put> sent = new ArrayList<>(puts.size());
        Map<Put, BatonException> refused = new LinkedHashMap<>();
        boolean mayFallShort = known.capacity().isPresent();
        for (Put put : puts) {
            BatonException refusal = known.refusalOf(path, put);
            if (put.result().isDone()) {
                // Cancelled while it was under way, and then put back.
                outbox.skipped(put);
            } else if (refusal != null) {
                refused.put(put, refusal);
            } else {
                byTarget.computeIfAbsent(targets.get(put.item().partition(targets.size())), target -> new ArrayList<>())
                        .add(put);
                sent.add(put);
                mayFallShort |= put.source() != null || put.deduplicationId() != null;
            }
        }
        refused.forEach((put, why) -> outbox.fail(List.of(put), why));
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
        byTarget.keySet().stream()
                .filter(target -> store.loop.now() - target.probedAt > PROBE_PERIOD)
                .forEach(this::probe);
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
        outbox.stored(
                batch.puts().stream().filter(put -> !reasons.containsKey(put)).toList());
        List<Put> withoutRoom = new ArrayList<>();
        for (Put put : batch.puts()) {
            PutRequest.NotStored reason = reasons.get(put);
            if (reason instanceof PutRequest.NotStored.Repeats repeat) {
                outbox.repeated(put, repeat.firstId());
            } else if (reason == PutRequest.NotStored.Because.SOURCE_GONE) {
                outbox.skipped(put);
            } else if (reason == PutRequest.NotStored.Because.TOO_MANY_IDS) {
                outbox.fail(List.of(put), opener.settings().tooManyIds(path));
            } else if (reason == PutRequest.NotStored.Because.NO_ROOM) {
                withoutRoom.add(put);
            }
        }
        outbox.putBack(withoutRoom);
    }

    private void probe(PutTarget target) {
        if (target.probing) {
            return;
        }
        target.probing = true;
        target.probedAt = store.loop.now();
        long disconnects = store.scripts.disconnects();
        Futures.onDone(
                PutRequest.probe(target).thenApply(reply -> {
                    evictions.check(reply.text(1));
                    return reply.number(0);
                }),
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
