package dev.baton.queues.internal.zk.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.baton.session.internal.wire.Op;
import dev.baton.session.internal.wire.Paths;
import dev.baton.session.internal.wire.Request;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/**
 * The rules of de-duplication markers. A marker is named for the hash of a de-duplication id, holds the id of its item, and
 * is written in the transaction that stores that item. It counts until the window has passed since then, by the
 * ensemble's clock.
 *
 * <p>A marker that is deleted and made again starts at the same version, so its version cannot show that it is still the
 * one that was read. Therefore every delete also writes the marker's folder, and whoever deletes or replaces a marker
 * requires the folder's version that was read before the marker.
 */
public final class Markers {
    private static final int FOLDERS = 64;
    private static final int HASH_BYTES = 16;

    /** A marker as it was read, with its folder as that was just before. */
    public record Marker(String path, Request.Node node, Request.Node folder) {
        public String itemId() {
            return Records.marker(path, node.data());
        }

        public long writtenAt() {
            return node.stat().getMtime();
        }

        public boolean hasExpired(Duration window, long ensembleTime) {
            return ensembleTime - writtenAt() > window.toMillis();
        }
    }

    private Markers() {}

    static List<String> folders(Layout layout) {
        return IntStream.range(0, FOLDERS)
                .mapToObj(folder -> layout.markers() + "/" + folder)
                .toList();
    }

    public static String path(Layout layout, String deduplicationId) {
        byte[] hash;
        try {
            hash = MessageDigest.getInstance("SHA-256").digest(deduplicationId.getBytes(UTF_8));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("Every JDK has SHA-256", e);
        }
        return layout.markers() + "/" + Math.floorMod(hash[0], FOLDERS) + "/"
                + HexFormat.of().formatHex(hash, 0, HASH_BYTES);
    }

    /** The ensemble's time. It comes from a write, so later reads also see all that was stored before it. */
    public static CompletableFuture<Long> now(QueueNodes queue) {
        return queue.need(Request.write(Layout.touch(queue.layout().markers())))
                .thenApply(applied -> requireNonNull(applied.get(0).stat()).getMtime());
    }

    /** Those of the markers that exist, by path. */
    public static CompletableFuture<Map<String, Marker>> read(QueueNodes queue, List<String> paths) {
        List<String> folders = paths.stream().map(Paths::parent).distinct().toList();
        return queue.fixedNodes(folders)
                .thenCompose(folderNodes -> queue.nodes(paths, QueueNodes.SMALL_RECORD)
                        .thenApply(nodes -> {
                            Map<String, Marker> found = new LinkedHashMap<>();
                            for (int i = 0; i < paths.size(); i++) {
                                String path = paths.get(i);
                                nodes.get(i).ifPresent(node -> {
                                    Request.Node folder = folderNodes.get(folders.indexOf(Paths.parent(path)));
                                    found.put(path, new Marker(path, node, folder));
                                });
                            }
                            return found;
                        }));
    }

    /** Gives an expired marker to a new item. */
    public static List<Op> replace(Marker marker, String itemId) {
        return List.of(
                Op.check(Paths.parent(marker.path()), marker.folder().stat().getVersion()),
                Op.setData(
                        marker.path(),
                        Records.marker(itemId),
                        marker.node().stat().getVersion()));
    }

    public static List<Op> delete(List<Marker> markers) {
        List<Op> ops = new ArrayList<>();
        Set<String> written = new HashSet<>();
        for (Marker marker : markers) {
            String folder = Paths.parent(marker.path());
            if (written.add(folder)) {
                ops.add(Op.setData(
                        folder, marker.folder().data(), marker.folder().stat().getVersion()));
            }
            ops.add(Op.delete(marker.path(), marker.node().stat().getVersion()));
        }
        return ops;
    }

    /** Whether an operation is on a marker or on a folder of markers. */
    public static boolean concerns(Layout layout, Op op) {
        return op.path().startsWith(layout.markers() + "/");
    }
}
