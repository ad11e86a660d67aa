package dev.baton.queues.internal.zk.store;

import static dev.baton.queues.internal.zk.store.Steps.done;
import static dev.baton.queues.internal.zk.store.Steps.oneByOne;
import static dev.baton.queues.internal.zk.store.Steps.until;

import dev.baton.session.internal.wire.Errors;
import dev.baton.session.internal.wire.Op;
import dev.baton.session.internal.wire.Request;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/**
 * Counts a queue's {@link Markers} and deletes those that have expired. Producers and one consumer all sweep, since either
 * kind may be absent, and any number can do so at once.
 *
 * <p>A sweep reads every marker of a folder, and then notes there a time before which none of the rest was written. The
 * folder is left alone until a good part of its markers can have expired, so each is read only a few times. On the loop.
 */
public final class MarkerSweep {
    private static final long LEAST_SLACK_MILLIS = 1_000;

    /** A folder that holds markers. */
    public record Folder(String path, int markers, long oldest) {}

    /** The folders that hold markers, at a time on the ensemble's clock. */
    public record Survey(long now, List<Folder> folders) {
        public long markers() {
            return folders.stream().mapToLong(Folder::markers).sum();
        }
    }

    private final QueueNodes queue;
    private final Duration window;

    public MarkerSweep(QueueNodes queue, Duration window) {
        this.queue = queue;
        this.window = window;
    }

    /** How long after its window a marker may stay before its folder is due for a sweep. */
    public long slackMillis() {
        return Math.max(LEAST_SLACK_MILLIS, window.toMillis() / 2);
    }

    public CompletableFuture<Survey> survey() {
        return Markers.now(queue).thenCombine(folders(), Survey::new);
    }

    /** Those that hold markers. */
    public CompletableFuture<List<Folder>> folders() {
        return folders(Markers.folders(queue.layout()));
    }

    private CompletableFuture<List<Folder>> folders(List<String> paths) {
        return queue.fixedNodes(paths)
                .thenApply(nodes -> IntStream.range(0, paths.size())
                        .mapToObj(i -> folder(paths.get(i), nodes.get(i)))
                        .filter(folder -> folder.markers() > 0)
                        .toList());
    }

    private static Folder folder(String path, Request.Node node) {
        long oldest = node.data().length == 0 ? node.stat().getCtime() : Records.oldestMarker(path, node.data());
        return new Folder(path, node.stat().getNumChildren(), oldest);
    }

    public CompletableFuture<?> sweepDue(Survey survey) {
        return oneByOne(shuffled(survey), folder -> sweepIfDue(folder, survey.now(), slackMillis()));
    }

    /** Sweeps with no slack, until it has deleted that many markers or no expired one is left. */
    public CompletableFuture<?> free(Survey survey, long markers) {
        long[] left = {markers};
        return until(
                shuffled(survey),
                folder -> sweepIfDue(folder, survey.now(), 0).thenApply(deleted -> (left[0] -= deleted) <= 0));
    }

    /** Each client starts at another folder. */
    private List<Folder> shuffled(Survey survey) {
        List<Folder> folders = new ArrayList<>(survey.folders());
        Collections.rotate(folders, queue.core().random().nextInt(folders.size() + 1));
        return folders;
    }

    private CompletableFuture<Integer> sweepIfDue(Folder surveyed, long now, long slack) {
        Predicate<Folder> isDue = folder -> now - folder.oldest() > window.toMillis() + slack;
        if (!isDue.test(surveyed)) {
            return done(0);
        }
        // Another client may have swept it since the survey.
        return folders(List.of(surveyed.path()))
                .thenCompose(current ->
                        current.stream().anyMatch(isDue) ? new FolderSweep(surveyed.path(), now).run() : done(0));
    }

    private final class FolderSweep {
        private final String folder;
        private final long now;
        private long oldest;
        private int deleted;

        FolderSweep(String folder, long now) {
            this.folder = folder;
            this.now = now;
            this.oldest = now;
        }

        CompletableFuture<Integer> run() {
            return queue.children(folder)
                    .thenCompose(names -> oneByOne(Steps.inParts(names, queue.itemsPerWrite(1)), this::deleteExpired))
                    .thenCompose(swept ->
                            queue.need(Request.write(Op.setData(folder, Records.oldestMarker(oldest), Op.ANY_VERSION))))
                    .thenApply(noted -> deleted);
        }

        private CompletableFuture<?> deleteExpired(List<String> names) {
            List<String> paths = names.stream().map(name -> folder + "/" + name).toList();
            return Markers.read(queue, paths).thenCompose(markers -> {
                List<Markers.Marker> expired = new ArrayList<>();
                for (Markers.Marker marker : markers.values()) {
                    if (!marker.hasExpired(window, now)) {
                        oldest = Math.min(oldest, marker.writtenAt());
                    } else if (marker.node().stat().getNumChildren() == 0) {
                        expired.add(marker);
                    }
                }
                return expired.isEmpty() ? done(true) : delete(expired, names);
            });
        }

        private CompletableFuture<Boolean> delete(List<Markers.Marker> expired, List<String> names) {
            Request.Write write = new Request.Write(Markers.delete(expired));
            return queue.ask(write).thenCompose(result -> {
                if (Errors.isConflict(result.code())) {
                    return deleteExpired(names).thenApply(again -> true);
                }
                queue.needed(write, result);
                deleted += expired.size();
                return done(true);
            });
        }
    }
}
