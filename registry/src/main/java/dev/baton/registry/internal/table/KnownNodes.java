package dev.baton.registry.internal.table;

import dev.baton.registry.internal.RegistryMeters;
import dev.baton.registry.internal.model.Instance;
import dev.baton.registry.internal.model.InstanceJson;
import dev.baton.session.BatonException;
import dev.baton.session.internal.runtime.RateLimitedLog;
import dev.baton.session.internal.runtime.Text;
import dev.baton.session.internal.wire.Paths;
import dev.baton.session.internal.wire.Request;
import dev.baton.session.internal.wire.Result;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.WatchedEvent;
import org.apache.zookeeper.Watcher.Event.EventType;
import org.apache.zookeeper.data.Stat;
import org.jspecify.annotations.Nullable;

/**
 * What a table last read of each service folder and instance node. Each new read is compared with that, and the
 * differences are gathered as edits until {@link #publish} applies them. A folder's revision is noted only when every
 * change up to it has been read or queued, so after a reconnect an unchanged folder need not be listed. On the loop.
 */
final class KnownNodes {
    /** Names one write. With the time in it, a zxid that a rebuilt ensemble gives out again does not match. */
    private record Revision(long zxid, long childZxid, long time) {
        static final Revision UNKNOWN = new Revision(-1, -1, -1);

        static Revision of(Stat stat) {
            return new Revision(stat.getMzxid(), stat.getPzxid(), stat.getMtime());
        }
    }

    /**
     * One instance node; the instance is null for a bad record.
     *
     * @param showsInFolder whether a live Baton provider keeps it; such a provider also writes to the folder on each change
     */
    private record Known(Revision revision, @Nullable Instance instance, boolean showsInFolder) {}

    private static final class Folder {
        final Map<String, Known> nodes = new LinkedHashMap<>();
        Revision revision = Revision.UNKNOWN;
    }

    private final LiveRouteTable table;
    final VanishedEndpoints vanished;
    private final RegistryMeters meters;
    private final RateLimitedLog log;
    private final Map<String, Folder> folders = new LinkedHashMap<>();
    private final Map<String, Map<String, @Nullable Instance>> edits = new LinkedHashMap<>();
    private final Map<String, Long> unreadWrites = new HashMap<>();
    private final Set<String> withdrawn = new HashSet<>();

    KnownNodes(LiveRouteTable table, VanishedEndpoints vanished, RegistryMeters meters, RateLimitedLog log) {
        this.log = log;
        this.table = table;
        this.vanished = vanished;
        this.meters = meters;
    }

    Set<String> folders() {
        return folders.keySet();
    }

    Set<String> nodes(String folder) {
        return folder(folder).nodes.keySet();
    }

    /** The nodes whose data can change while their folder stays as it was. */
    List<String> changingUnseen(String folder) {
        return folder(folder).nodes.entrySet().stream()
                .filter(node -> !node.getValue().showsInFolder())
                .map(Map.Entry::getKey)
                .toList();
    }

    boolean isUnchanged(String folder, Stat stat) {
        return folder(folder).revision.equals(Revision.of(stat));
    }

    /** Notes a state of the folder, or its absence, up to which every change has been read or is queued to be. */
    void noteRevision(String folder, @Nullable Stat stat) {
        folder(folder).revision = stat == null ? Revision.UNKNOWN : Revision.of(stat);
        forgetIfBlank(folder);
    }

    void forgetRevisions() {
        folders.values().forEach(folder -> folder.revision = Revision.UNKNOWN);
    }

    /** Notes a write and a delete in one transaction: that is a removal on purpose, so the endpoint is not kept. */
    void heard(WatchedEvent event) {
        String path = event.getPath();
        Long written = unreadWrites.remove(path);
        withdrawn.remove(path);
        if (event.getType() == EventType.NodeDataChanged) {
            unreadWrites.put(path, event.getZxid());
        } else if (event.getType() == EventType.NodeDeleted && written != null && written == event.getZxid()) {
            withdrawn.add(path);
        }
    }

    void saw(String path, Result<Request.Node> result) {
        unreadWrites.remove(path);
        boolean onPurpose = withdrawn.remove(path);
        String parent = Paths.parent(path);
        Map<String, Known> nodes = folder(parent).nodes;
        Known old = nodes.get(path);
        Known next = result.is(Code.NONODE) ? null : interpret(path, old, result);
        if (next == null) {
            nodes.remove(path);
            forgetIfBlank(parent);
        } else {
            nodes.put(path, next);
        }
        Instance before = old == null ? null : old.instance();
        Instance after = next == null ? null : next.instance();
        if (after != null) {
            editsOf(after).put(after.id(), after);
            vanished.present(after);
        } else if (before != null) {
            editsOf(before).put(before.id(), null);
            vanished.gone(before, onPurpose);
        }
    }

    /** Applies all that was seen since the last call, as one step for each service. */
    void publish() {
        for (String service : edits.keySet()) {
            Map<String, @Nullable Instance> ofService = edits.get(service);
            vanished.addEdits(service, ofService);
            table.apply(service, ofService);
        }
        edits.clear();
    }

    void skip(String path, @Nullable String why) {
        meters.badRecords.increment();
        log.warn("Skipping {}. {}", Text.printable(path), why);
    }

    private Known interpret(String path, @Nullable Known old, Result<Request.Node> result) {
        meters.recordsRead.increment();
        Revision revision = result.isOk() ? Revision.of(result.value().stat()) : Revision.UNKNOWN;
        if (old != null && old.revision().equals(revision)) {
            return old;
        }
        if (!result.isOk()) {
            skip(path, "ZooKeeper answered " + result.code());
            return new Known(revision, null, false);
        }
        try {
            Instance instance = InstanceJson.read(path, result.value().data())
                    .inNode(result.value().stat().getCzxid());
            boolean showsInFolder =
                    instance.describedAt() != 0 && result.value().stat().getEphemeralOwner() != 0;
            return new Known(revision, instance, showsInFolder);
        } catch (BatonException bad) {
            skip(path, bad.getMessage());
            return new Known(revision, null, false);
        }
    }

    private Map<String, @Nullable Instance> editsOf(Instance instance) {
        return edits.computeIfAbsent(instance.service(), service -> new LinkedHashMap<>());
    }

    private Folder folder(String path) {
        return folders.computeIfAbsent(path, key -> new Folder());
    }

    private void forgetIfBlank(String path) {
        Folder folder = folder(path);
        if (folder.nodes.isEmpty() && folder.revision.equals(Revision.UNKNOWN)) {
            folders.remove(path);
        }
    }
}
