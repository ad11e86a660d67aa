package dev.baton.registry.internal.table;

import static dev.baton.registry.internal.table.PendingReads.take;
import static java.util.Objects.requireNonNull;

import dev.baton.registry.internal.model.Json;
import dev.baton.session.BatonException;
import dev.baton.session.internal.client.Call;
import dev.baton.session.internal.client.Core;
import dev.baton.session.internal.runtime.Backoff;
import dev.baton.session.internal.runtime.Retry;
import dev.baton.session.internal.runtime.Scope;
import dev.baton.session.internal.wire.Paths;
import dev.baton.session.internal.wire.Request;
import dev.baton.session.internal.wire.Result;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.data.Stat;
import org.jspecify.annotations.Nullable;

/**
 * Does a {@link TableFollower}'s reads for as long as no event can have been missed. It first compares every service's
 * folder with what is known of it and reads what differs. From then on it reads the nodes that events name.
 *
 * <pre>
 * FINDING_SERVICES -- services known --> CATCHING_UP -- backlog read --> CURRENT
 * CURRENT -- time to try what an ACL hid --> CATCHING_UP;  any -- connection or reply lost, or refused --> ENDED
 * </pre>
 *
 * Answers go to {@link KnownNodes} in the order that the server gave them, so the table never moves backwards. On the loop.
 */
final class NodeFetcher {
    /** Keeps a reply under the client's limit even if others have made every node as large as a node can be. */
    private static final int MOST_NODES_PER_READ = 60;

    /** How many are handed to the session at once. It sends fewer on a slow link. */
    private static final int READS_IN_FLIGHT = 16;

    /** Beyond so many, the events of a burst wait until they fill a read. */
    private static final int SHORT_READS_IN_FLIGHT = 4;

    /** A paced fetcher reads at most 6,000 nodes a second. */
    private static final long PAUSE_PER_NODE = TimeUnit.SECONDS.toNanos(1) / 6_000;

    private static final long FOLDER_DELAY = TimeUnit.MILLISECONDS.toNanos(200);

    /** A lost reply or a refusal must end the fetcher. */
    interface Listener {
        void caughtUp();

        void replyLost();

        void refused(BatonException error);
    }

    private enum Phase {
        FINDING_SERVICES,
        CATCHING_UP,
        CURRENT,
        ENDED
    }

    private final Core core;
    private final WatchedServices watched;
    private final PendingReads pending;
    private final KnownNodes knownNodes;
    private final Listener listener;
    private final Retry deniedRetry;
    private final Scope untilEnd = new Scope();
    private final List<List<String>> unanswered = new ArrayList<>();
    private final Set<Call<?>> calls = new LinkedHashSet<>();
    private Phase phase = Phase.FINDING_SERVICES;
    private boolean paced;
    private int announcedReads;
    private int backlogReads;
    private boolean foldersDue;
    private boolean retryDue;

    /** A first load runs at full speed. Later ones are paced, since every reader may be at it at once. */
    NodeFetcher(
            Core core,
            WatchedServices watched,
            PendingReads pending,
            KnownNodes knownNodes,
            Listener listener,
            boolean paced) {
        this.core = core;
        this.watched = watched;
        this.pending = pending;
        this.knownNodes = knownNodes;
        this.listener = listener;
        this.paced = paced;
        this.deniedRetry = core.newRetry(Backoff.REPAIR);
    }

    void startAfter(long nanos) {
        later(nanos, this::start);
    }

    /** Each fetcher arms the watches, since a server that refuses them says nothing when a reconnect restores them. */
    void start() {
        for (String root : watched.roots()) {
            Request.WatchTree watch = new Request.WatchTree(root);
            send(watch, armed -> {
                if (!armed.isOk()) {
                    throw core.error(watch, armed);
                }
            });
        }
        Request.Sync sync = new Request.Sync(watched.base());
        send(sync, synced -> {
            List<String> chosen = watched.chosen();
            if (!synced.isOk()) {
                throw core.error(sync, synced);
            } else if (chosen != null) {
                compare(chosen);
            } else {
                Request.GetChildren list = new Request.GetChildren(watched.base(), false);
                send(list, result -> compare(children(list, result)));
            }
        });
    }

    /** Unsent reads, later answers and timers are dropped. */
    void end() {
        phase = Phase.ENDED;
        untilEnd.reset();
        calls.forEach(Call::cancel);
        unanswered.forEach(pending.backlog::addAll);
    }

    private void compare(List<String> folders) {
        pending.backlog.addAll(folders);
        pending.backlog.addAll(knownNodes.folders());
        catchUp();
    }

    private void catchUp() {
        phase = Phase.CATCHING_UP;
        sendDueReads();
    }

    /** Sends the reads that are due, as far as there is room. */
    void sendDueReads() {
        while (!pending.announced.isEmpty()
                && announcedReads
                        < (pending.announced.size() < nodesPerRead() ? SHORT_READS_IN_FLIGHT : READS_IN_FLIGHT)) {
            announcedReads++;
            read(take(pending.announced, nodesPerRead()), () -> announcedReads--);
        }
        if (phase == Phase.CATCHING_UP) {
            sendBacklogReads();
        }
        if (phase == Phase.CURRENT) {
            scheduleChangedFolders();
            scheduleDenied();
        }
    }

    private void sendBacklogReads() {
        while (backlogReads < (paced ? 1 : READS_IN_FLIGHT)
                && !(pending.toList.isEmpty() && pending.backlog.isEmpty())) {
            backlogReads++;
            if (!pending.toList.isEmpty()) {
                list(take(pending.toList, 1));
            } else if (paced) {
                List<String> paths = take(pending.backlog, nodesPerRead());
                read(paths, () -> later(paths.size() * PAUSE_PER_NODE, this::backlogReadDone));
            } else {
                read(take(pending.backlog, nodesPerRead()), () -> backlogReads--);
            }
        }
        if (backlogReads == 0) {
            phase = Phase.CURRENT;
            paced = true;
            listener.caughtUp();
        }
    }

    private void backlogReadDone() {
        backlogReads--;
        sendDueReads();
    }

    /** Reads changed folders' revisions a little later, so that it delays no change and a burst costs one read. */
    private void scheduleChangedFolders() {
        if (!pending.changedFolders.isEmpty() && !foldersDue) {
            foldersDue = true;
            later(FOLDER_DELAY, () -> {
                foldersDue = false;
                pending.announced.addAll(pending.changedFolders);
                pending.changedFolders.clear();
                sendDueReads();
            });
        }
    }

    private void scheduleDenied() {
        if (pending.denied.isEmpty()) {
            deniedRetry.succeeded();
        } else if (!retryDue) {
            retryDue = true;
            later(deniedRetry.nextDelay(), () -> {
                retryDue = false;
                pending.backlog.addAll(pending.denied);
                catchUp();
            });
        }
    }

    /** A reply stays within the session's budget at worst, and within a quarter of it for records like the latest. */
    private int nodesPerRead() {
        int planned = Math.max(Json.RECORD_BYTES, 4 * pending.recordBytes);
        return Math.min(MOST_NODES_PER_READ, core.session().nodesPerRead(planned));
    }

    private void read(List<String> paths, Runnable onApplied) {
        Request.GetMany read = new Request.GetMany(paths, (long) paths.size() * Json.RECORD_BYTES);
        unanswered.add(paths);
        send(read, result -> {
            if (!result.isOk()) {
                throw core.error(read, result);
            }
            for (int i = 0; i < paths.size(); i++) {
                if (watched.isFolder(paths.get(i))) {
                    sawFolder(paths.get(i), result.value().get(i));
                } else {
                    sawInstance(paths.get(i), result.value().get(i));
                }
            }
            knownNodes.publish();
            unanswered.remove(paths);
            onApplied.run();
            sendDueReads();
        });
    }

    private void sawInstance(String path, Result<Request.Node> result) {
        if (result.is(Code.NOAUTH)) {
            pending.denied.add(path);
        } else {
            pending.denied.remove(path);
        }
        if (result.isOk()) {
            pending.sawRecordOf(result.value().data().length);
        }
        knownNodes.saw(path, result);
    }

    private void sawFolder(String folder, Result<Request.Node> result) {
        Stat stat = result.isOk() ? result.value().stat() : null;
        if (phase == Phase.CURRENT) {
            if (result.is(Code.NOAUTH)) {
                deny(folder);
            }
            // The server sent every event up to this revision ahead of this answer, so those changes are read or
            // queued. That does not hold for a folder that an ACL kept from being listed.
            knownNodes.noteRevision(folder, pending.denied.contains(folder) ? null : stat);
        } else if (stat != null && knownNodes.isUnchanged(folder, stat)) {
            pending.backlog.addAll(knownNodes.changingUnseen(folder));
        } else {
            pending.toList.add(folder);
        }
    }

    private void list(List<String> one) {
        String folder = one.get(0);
        Request.GetChildren list = new Request.GetChildren(folder, false);
        unanswered.add(one);
        send(list, result -> {
            if (result.is(Code.NOAUTH) && watched.chosen() == null) {
                deny(folder);
            } else {
                pending.backlog.addAll(children(list, result));
                pending.denied.remove(folder);
            }
            // Queued behind what is there, so that the route does not pass through empty.
            pending.backlog.addAll(knownNodes.nodes(folder));
            knownNodes.noteRevision(folder, result.isOk() ? result.value().stat() : null);
            unanswered.remove(one);
            backlogReadDone();
        });
    }

    private void deny(String folder) {
        if (pending.denied.add(folder)) {
            knownNodes.skip(folder, "Its ACL denies reading it");
        }
    }

    /** Unlike {@code Session.read}, this never sends again: after a lost reply, events may have been lost too. */
    private <T> void send(Request<T> request, Consumer<Result<T>> onResult) {
        AtomicReference<@Nullable Call<?>> call = new AtomicReference<>();
        call.set(core.session().send(request, untilEnd.untilReset(result -> {
            calls.remove(call.get());
            try {
                if (result.is(Code.CONNECTIONLOSS)) {
                    listener.replyLost();
                } else if (!result.is(Code.SESSIONEXPIRED)) {
                    onResult.accept(result);
                }
            } catch (BatonException refusal) {
                listener.refused(refusal);
            }
        })));
        calls.add(requireNonNull(call.get()));
    }

    private void later(long nanos, Runnable action) {
        Consumer<Runnable> unlessEnded = untilEnd.untilReset(Runnable::run);
        core.loop().schedule(nanos, () -> unlessEnded.accept(action));
    }

    private List<String> children(Request.GetChildren list, Result<Request.Children> result) {
        List<String> names =
                core.found(list, result).map(Request.Children::names).orElse(List.of());
        return names.stream().map(name -> Paths.child(list.path(), name)).toList();
    }
}
