package dev.baton.redis;

import dev.baton.queues.internal.Outbox;
import dev.baton.queues.internal.Put;
import dev.baton.queues.internal.Settings;
import dev.baton.session.ClosedException;
import dev.baton.session.InvalidInputException;
import dev.baton.session.internal.runtime.Futures;
import dev.baton.session.internal.runtime.Loop;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Moves puts from the outbox to their partitions. A batch becomes one {@link Shipment} for each partition, several batches
 * are under way at once, and they are reported in order. A put stays in the outbox, where its caller can still withdraw
 * it, while its partition is known to be full or is not known to answer. Used on the loop.
 */
final class Producer {
    private static final int BATCHES_UNDER_WAY = 4;
    private static final int BATCH_ITEMS = 1_000;
    private static final int BATCH_BYTES = 1 << 20;

    /** The receipt holds the details of one shipment only, so nothing may follow a batch that can fall short. */
    private record Batch(List<Put> puts, List<Shipment> shipments, boolean mayFallShort) {
        boolean isSettled() {
            return shipments.stream().allMatch(shipment -> shipment.settled.isDone());
        }
    }

    private final Loop loop;
    private final Gateway gateway;
    private final Bell bell;
    private final Setup setup;
    private final Outbox outbox;
    private final String path;
    private final Deque<Batch> batches = new ArrayDeque<>();
    private List<Lane> lanes = List.of();
    private @Nullable Settings settings;
    private @Nullable Lane blockedOn;
    private boolean opening;

    Producer(Backend backend, Setup setup, Outbox outbox, String path) {
        this.loop = backend.host().loop();
        this.gateway = backend.gateway();
        this.bell = backend.bell();
        this.setup = setup;
        this.outbox = outbox;
        this.path = path;
    }

    void pump() {
        if (settings == null) {
            if (!outbox.rest() && !opening) {
                open();
            }
            return;
        }
        do {
            blockedOn = null;
            for (List<Put> puts = take(settings); !puts.isEmpty(); puts = take(settings)) {
                ship(puts, settings);
            }
        } while (batches.isEmpty() && blockedOn == null && !outbox.rest());
        Lane blocked = blockedOn;
        boolean reached = blocked != null && blocked.reachedIn == gateway.epoch();
        outbox.setFull(reached);
        if (blocked != null && batches.isEmpty()) {
            lanes.stream()
                    .filter(lane -> lane.equals(blocked) || (!reached && lane.reachedIn != gateway.epoch()))
                    .forEach(this::probe);
        }
    }

    private void open() {
        opening = true;
        Futures.onDone(
                setup.open(),
                layout -> {
                    String name = bell.newName();
                    lanes = layout.partitions().stream()
                            .map(partition -> new Lane(partition, name))
                            .toList();
                    settings = layout.settings();
                    loop.execute(this::pump);
                },
                error -> {
                    opening = false;
                    outbox.failWaiting(Errors.fatal(error));
                    loop.execute(this::pump);
                });
    }

    private List<Put> take(Settings known) {
        if (batches.size() >= BATCHES_UNDER_WAY
                || batches.stream()
                        .anyMatch(batch -> batch.mayFallShort()
                                || batch.shipments().stream().anyMatch(Shipment::isTroubled))) {
            return List.of();
        }
        long epoch = gateway.epoch();
        boolean bounded = known.capacity().isPresent();
        int[] taken = new int[lanes.size()];
        int[] total = {0};
        return outbox.take(BATCH_ITEMS, BATCH_BYTES, 0, put -> {
            int index = put.item().partition(lanes.size());
            Lane lane = lanes.get(index);
            if (lane.reachedIn != epoch || taken[index] >= lane.room) {
                blockedOn = lane;
                return false;
            }
            // Items without a key, and dead letters, may be of one call, which must not get past a full partition.
            return taken[index]++ == total[0]++ || !bounded || (put.item().key() != null && put.source() == null);
        });
    }

    private void ship(List<Put> puts, Settings known) {
        Map<Lane, List<Put>> byLane = new LinkedHashMap<>();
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
                byLane.computeIfAbsent(lanes.get(put.item().partition(lanes.size())), lane -> new ArrayList<>())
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
        if (byLane.isEmpty()) {
            return;
        }
        List<Shipment> shipments = new ArrayList<>();
        byLane.forEach((lane, some) -> shipments.add(new Shipment(loop, gateway, lane, some)));
        Batch batch = new Batch(sent, shipments, mayFallShort);
        batches.add(batch);
        Futures.onDone(
                CompletableFuture.allOf(
                        shipments.stream().map(shipment -> shipment.settled).toArray(CompletableFuture<?>[]::new)),
                () -> loop.execute(this::report));
        shipments.forEach(Shipment::send);
    }

    private void report() {
        List<Shipment> failed = new ArrayList<>();
        // Failing a put fails the rest of its putAll, so none of those may still be under way.
        boolean allSettled = batches.stream().allMatch(Batch::isSettled);
        while (!batches.isEmpty()
                && batches.element().isSettled()
                && (allSettled || batches.element().shipments().stream().noneMatch(Shipment::hasFailed))) {
            Batch batch = batches.remove();
            batch.shipments().stream().filter(Shipment::hasFailed).forEach(failed::add);
            reportAnswers(batch);
        }
        failed.forEach(shipment -> shipment.reportFailure(outbox));
        pump();
    }

    /** In the order of the puts, since the last of a putAll wakes its caller. */
    private void reportAnswers(Batch batch) {
        Map<Put, Shipment.Fate> fates = new HashMap<>();
        for (Shipment shipment : batch.shipments()) {
            fates.putAll(shipment.shortfall());
            shipment.leaveLane();
        }
        if (fates.isEmpty()) {
            outbox.stored(batch.puts());
            return;
        }
        for (Put put : batch.puts()) {
            Shipment.Fate fate = fates.get(put);
            if (fate == null) {
                outbox.stored(List.of(put));
            } else if (fate == Shipment.Fate.SOURCE_GONE) {
                outbox.skipped(put);
            }
        }
        outbox.putBack(batch.puts().stream()
                .filter(put -> fates.get(put) == Shipment.Fate.NO_ROOM)
                .toList());
    }

    private void probe(Lane lane) {
        if (lane.probing) {
            return;
        }
        lane.probing = true;
        long epoch = gateway.epoch();
        Futures.onDone(
                Shipment.probe(lane),
                room -> {
                    lane.reachedIn = epoch;
                    lane.room = room;
                    probed(lane, room > 0);
                },
                error -> {
                    lane.reachedIn = -1;
                    if (!(error instanceof Setback) && lane.equals(blockedOn)) {
                        outbox.failWaiting(Errors.fatal(error));
                    }
                    probed(lane, false);
                });
    }

    private void probed(Lane lane, boolean usable) {
        if (usable) {
            lane.probing = false;
            lane.fruitlessProbes = 0;
        } else {
            gateway.afterPause(++lane.fruitlessProbes, () -> {
                lane.probing = false;
                pump();
            });
        }
        loop.execute(this::pump);
    }

    /** The outbox is closed by now. */
    void close() {
        for (Batch batch : List.copyOf(batches)) {
            batch.shipments().forEach(shipment -> shipment.abandon(new ClosedException("The queue has been closed")));
        }
    }
}
