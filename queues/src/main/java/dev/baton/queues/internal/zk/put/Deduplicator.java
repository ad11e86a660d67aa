package dev.baton.queues.internal.zk.put;

import static dev.baton.queues.internal.zk.store.Steps.done;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.baton.queues.internal.Outbox;
import dev.baton.queues.internal.Put;
import dev.baton.queues.internal.Settings;
import dev.baton.queues.internal.zk.store.Layout;
import dev.baton.queues.internal.zk.store.MarkerSweep;
import dev.baton.queues.internal.zk.store.Markers;
import dev.baton.queues.internal.zk.store.QueueNodes;
import dev.baton.queues.internal.zk.store.Records;
import dev.baton.queues.internal.zk.store.WriterNode;
import dev.baton.session.internal.runtime.Futures;
import dev.baton.session.internal.runtime.Scope;
import dev.baton.session.internal.wire.Op;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiFunction;
import org.apache.zookeeper.KeeperException.Code;
import org.jspecify.annotations.Nullable;

/**
 * Sorts a producer's batch into new puts and repeats, and gives the operations that write the new ones' {@link Markers}.
 *
 * <p>While repeats are rare it reads nothing: a marker that exists fails the transaction, and only then are the batch's
 * markers read. After a batch that met any, the next is read first. It also keeps count of the markers, and sweeps them.
 * On the loop.
 */
final class Deduplicator {
    /** It counts all markers again after making this many, so each producer can pass the limit by little. */
    private static final int MARKERS_PER_SURVEY = 4_096;

    private final QueueNodes queue;
    private final Settings settings;
    private final Duration window;
    private final Outbox outbox;
    private final MarkerSweep sweep;

    private boolean readsFirst;
    private long markers;
    private int madeSinceSurvey = MARKERS_PER_SURVEY;
    private long nextSurvey;
    private boolean sweeping;

    /** A sweep stops when the scope is reset. */
    Deduplicator(QueueNodes queue, Settings settings, Outbox outbox, Scope whileOpen) {
        this.queue = queue;
        this.settings = settings;
        this.window = settings.deduplicationWindow().orElseThrow();
        this.outbox = outbox;
        AtomicBoolean closed = new AtomicBoolean();
        whileOpen.hold(() -> closed.set(true));
        this.sweep = new MarkerSweep(new QueueNodes(queue.session(), queue.layout(), closed::get), window);
    }

    /** Reports the repeats of stored items, and the puts that the limit refuses. */
    CompletableFuture<Batch> sort(List<Put> taken) {
        Map<Put, String> paths = markerPaths(taken);
        if (paths.isEmpty()) {
            return done(sort(taken, paths, Map.of(), 0));
        }
        return makeRoom(paths.size()).thenCompose(counted -> {
            // A repeat must be answered even when no new marker may be made.
            if (!readsFirst && paths.size() <= room()) {
                return done(sort(taken, paths, Map.of(), 0));
            }
            return read(paths, (found, now) -> sort(taken, paths, found, now));
        });
    }

    /** Reports those of these waiting puts that are repeats, and leaves the others waiting. */
    CompletableFuture<?> reportRepeats(List<Put> puts) {
        Map<Put, String> paths = markerPaths(puts);
        return read(paths, (found, now) -> {
            paths.forEach((put, path) -> {
                Markers.Marker marker = found.get(path);
                if (marker != null && !marker.hasExpired(window, now)) {
                    outbox.repeated(put, marker.itemId());
                }
            });
            return true;
        });
    }

    private Map<Put, String> markerPaths(List<Put> puts) {
        Map<Put, String> paths = new LinkedHashMap<>();
        for (Put put : puts) {
            String id = put.deduplicationId();
            if (id != null) {
                paths.put(put, Markers.path(queue.layout(), id));
            }
        }
        return paths;
    }

    private <R> CompletableFuture<R> read(
            Map<Put, String> paths, BiFunction<Map<String, Markers.Marker>, Long, R> use) {
        return Markers.now(queue)
                .thenCompose(now -> Markers.read(
                                queue, paths.values().stream().distinct().toList())
                        .thenApply(found -> use.apply(found, now)));
    }

    private Batch sort(List<Put> taken, Map<Put, String> paths, Map<String, Markers.Marker> found, long now) {
        Batch batch = new Batch(taken, new ArrayList<>());
        Map<String, Put> firsts = new HashMap<>();
        for (Put put : taken) {
            String path = paths.get(put);
            if (path == null) {
                batch.puts.add(put);
                continue;
            }
            Put first = firsts.get(path);
            Markers.Marker marker = found.get(path);
            if (first != null) {
                batch.twins.put(put, first);
            } else if (marker != null && !marker.hasExpired(window, now)) {
                outbox.repeated(put, marker.itemId());
            } else if (marker == null && batch.newMarkers >= room()) {
                outbox.fail(List.of(put), settings.tooManyIds(queue.layout().root()));
            } else {
                firsts.put(path, put);
                addNew(batch, put, path, marker);
            }
        }
        if (!paths.isEmpty()) {
            readsFirst = !found.isEmpty();
        }
        if (batch.newMarkers > 0) {
            batch.markers.add(Layout.touch(queue.layout().markers()));
        }
        return batch;
    }

    private static void addNew(Batch batch, Put put, String path, Markers.@Nullable Marker expired) {
        batch.puts.add(put);
        if (expired != null) {
            batch.markers.addAll(Markers.replace(expired, put.item().id()));
        } else {
            batch.markers.add(QueueNodes.create(path, Records.marker(put.item().id())));
            batch.newMarkers++;
        }
    }

    /** The transaction with these markers has applied. */
    void stored(Batch batch) {
        markers += batch.newMarkers;
        madeSinceSurvey += batch.newMarkers;
        batch.twins.forEach((twin, first) -> outbox.repeated(twin, first.item().id()));
    }

    /** Whether the transaction failed because a marker was not as expected. The next try then reads them. */
    boolean metMarker(WriterNode.Refused refused) {
        boolean changed = refused.op() instanceof Op.Create ? refused.code() == Code.NODEEXISTS : refused.isStale();
        boolean met = changed && Markers.concerns(queue.layout(), refused.op());
        readsFirst |= met;
        return met;
    }

    private long room() {
        return settings.deduplicationLimit() - markers;
    }

    /** Brings the count up to date if it is old or near the limit, and at the limit deletes expired markers first. */
    private CompletableFuture<?> makeRoom(int wanted) {
        boolean isRecent =
                madeSinceSurvey < MARKERS_PER_SURVEY && queue.core().loop().now() - nextSurvey < 0;
        if (isRecent && room() > MARKERS_PER_SURVEY) {
            return done(true);
        }
        return survey().thenCompose(survey -> {
            if (wanted > room()) {
                return sweep.free(survey, wanted - room()).thenCompose(freed -> survey());
            }
            sweepInBackground(survey);
            return done(survey);
        });
    }

    private CompletableFuture<MarkerSweep.Survey> survey() {
        return sweep.survey().thenApply(survey -> {
            markers = survey.markers();
            madeSinceSurvey = 0;
            nextSurvey = queue.core().loop().now() + MILLISECONDS.toNanos(sweep.slackMillis());
            return survey;
        });
    }

    private void sweepInBackground(MarkerSweep.Survey survey) {
        if (sweeping) {
            return;
        }
        sweeping = true;
        Futures.onDone(sweep.sweepDue(survey), swept -> sweeping = false, error -> {
            sweeping = false;
            if (!(error instanceof CancellationException) && !queue.session().hasEnded()) {
                queue.core()
                        .log(Deduplicator.class)
                        .warn(
                                "Expired markers of {} stay for now: {}",
                                queue.layout().root(),
                                error.getMessage());
            }
        });
    }
}
