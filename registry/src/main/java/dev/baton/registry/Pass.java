package dev.baton.registry;

import dev.baton.session.internal.runtime.Retry;
import dev.baton.session.internal.runtime.Scope;
import static dev.baton.registry.Unread.take;

import dev.baton.session.BatonException;
import dev.baton.session.internal.client.Core;
import dev.baton.session.internal.runtime.Backoff;
import dev.baton.session.internal.wire.Paths;
import dev.baton.session.internal.wire.Request;
import dev.baton.session.internal.wire.Result;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.data.Stat;

/**
 * A {@link Reader}'s reads during one unbroken stretch of connection. It compares every service's folder with the last
 * sight of it, reads what differs, and from then on what events name. On the loop.
 *
 * <pre>
 * SURVEYING -- services known --> CATCHING_UP -- backlog read --> CURRENT
 * CURRENT -- time to try what an ACL hid --> CATCHING_UP;  any -- connection or reply lost, or refused --> ENDED
 * </pre>
 *
 * Answers come in the server's order and go to the {@link Mirror} in it, so the table never moves backwards.
 */
final class Pass {
    /** Keeps a reply under the client's limit even if every node is as large as a node can be. */
    private static final int NODES_PER_READ = 60;

    private static final int READS_IN_FLIGHT = 8;
    private static final long PAUSE_BETWEEN_READS = TimeUnit.MILLISECONDS.toNanos(10);
    private static final long FOLDER_DELAY = TimeUnit.MILLISECONDS.toNanos(200);

    /** A lost reply or a refusal must end the pass. */
    interface Listener {
        void caughtUp();

        void replyLost();

        void refused(BatonException error);
    }

    private enum Phase {
        SURVEYING,
        CATCHING_UP,
        CURRENT,
        ENDED
    }

    private final Core core;
    private final Watched watched;
    private final Unread unread;
    private final Mirror mirror;
    private final Listener listener;
private final Retry deniedRetry;
private final Scope untilEnd = new Scope();
    private final List<List<String>> unanswered = new ArrayList<>();
    private Phase phase = Phase.SURVEYING;
    private boolean paced;
    private int announcedReads;
    private int backlogReads;
    private boolean foldersDue;
    private boolean retryDue;
    

    /** A first load runs at full speed. Later ones are paced, since every reader may be at it at once. */
    Pass(Core core, Watched watched, Unread unread, Mirror mirror, Listener listener, boolean paced) {
        this.core = core;
        this.watched = watched;
        this.unread = unread;
        this.mirror = mirror;
        this.listener = listener;
        this.paced = paced;
this.deniedRetry = core.newRetry(Backoff.REPAIR);
    }

    void surveyAfter(long nanos) {
        later(nanos, this::survey);
    }

    void survey() {
        Request.Sync sync = new Request.Sync(watched.base());
        send(sync, synced -> {
            List<String> chosen = watched.chosen();
            if (!synced.isOk()) { throw core.error(sync, synced); } else if (chosen != null) {
                compare(chosen);
            } else {
                listServices();
            }
        });
    }

    /** Later answers and timers are dropped. */
    void end() {
        phase = Phase.ENDED;
untilEnd.reset();
        unanswered.forEach(unread.backlog::addAll);
    }

    private void listServices() {
        Request.GetChildren list = new Request.GetChildren(watched.base(), false);
        send(list, result -> compare(children(list, result)));
    }

    private void compare(List<String> folders) {
        unread.backlog.addAll(folders);
        unread.backlog.addAll(mirror.folders());
        catchUp();
    }

    private void catchUp() {
        phase = Phase.CATCHING_UP;
        pump();
    }

    /** Sends the reads that are due, as far as there is room. */
    void pump() {
        while (!unread.announced.isEmpty() && announcedReads < READS_IN_FLIGHT) {
            announcedReads++;
            read(take(unread.announced, NODES_PER_READ), () -> announcedReads--);
        }
        if (phase == Phase.CATCHING_UP) {
            pumpBacklog();
        }
        if (phase == Phase.CURRENT) {
            scheduleMovedFolders();
            scheduleDenied();
        }
    }

    private void pumpBacklog() {
        while (backlogReads < (paced ? 1 : READS_IN_FLIGHT) && !(unread.toList.isEmpty() && unread.backlog.isEmpty())) {
            backlogReads++;
            if (!unread.toList.isEmpty()) {
                list(take(unread.toList, 1));
            } else if (paced) {
                read(
                        take(unread.backlog, NODES_PER_READ),
                        () -> later(PAUSE_BETWEEN_READS, () -> {
                            backlogReads--;
                            pump();
                        }));
            } else {
                read(take(unread.backlog, NODES_PER_READ), () -> backlogReads--);
            }
        }
        if (backlogReads == 0) {
            phase = Phase.CURRENT;
            paced = true;
            listener.caughtUp();
        }
    }

    /** Off the path of a change, and once for a whole burst of them. */
    private void scheduleMovedFolders() {
        if (!unread.movedFolders.isEmpty() && !foldersDue) {
            foldersDue = true;
            later(FOLDER_DELAY, () -> {
                foldersDue = false;
                unread.announced.addAll(unread.movedFolders);
                unread.movedFolders.clear();
                pump();
            });
        }
    }

    private void scheduleDenied() {
        if (unread.denied.isEmpty()) {
            deniedRetry.succeeded();
        } else if (!retryDue) {
            retryDue = true;
            later(deniedRetry.nextDelay(), () -> {
                retryDue = false;
                unread.backlog.addAll(unread.denied);
                catchUp();
            });
        }
    }

    private void read(List<String> paths, Runnable onApplied) {
        Request.GetMany read = new Request.GetMany(paths);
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
            mirror.publish();
            unanswered.remove(paths);
            onApplied.run();
            pump();
        });
    }

    private void sawInstance(String path, Result<Request.Node> result) {
        if (result.is(Code.NOAUTH)) {
            unread.denied.add(path);
        } else {
            unread.denied.remove(path);
        }
        mirror.saw(path, result);
    }

    private void sawFolder(String folder, Result<Request.Node> result) {
        Stat stat = result.isOk() ? result.value().stat() : null;
        if (phase == Phase.CURRENT) {
            if (result.is(Code.NOAUTH)) {
                deny(folder);
            }
            // Every event up to this state came before this answer, so all that it covers is read or queued, unless
            // an ACL kept the folder from being listed.
            mirror.mark(folder, unread.denied.contains(folder) ? null : stat);
        } else if (stat != null && mirror.isUnmoved(folder, stat)) {
            unread.backlog.addAll(mirror.unvouched(folder));
        } else {
            unread.toList.add(folder);
        }
    }

    private void list(List<String> one) {
        String folder = one.get(0);
        Request.GetChildren list = new Request.GetChildren(folder, false);
        unanswered.add(one);
        send(list, result -> {
            if (result.is(Code.NOAUTH) && watched.chosen() == null) { deny(folder); } else {
   unread.backlog.addAll(children(list, result)); unread.denied.remove(folder); }
   // Queued behind what is there, so that the route does not pass through empty.
            unread.backlog.addAll(mirror.nodes(folder));
            mirror.mark(folder, result.isOk() ? result.value().stat() : null);
            unanswered.remove(one);
            backlogReads--;
            pump();
        });
    }

    private void deny(String folder) {
        if (unread.denied.add(folder)) {
            mirror.skip(folder, "Its ACL denies reading it");
        }
    }

    /** Unlike {@code Session.read}, this never sends again: after a lost reply, events may have been lost too. */
    private <T> void send(Request<T> request, Consumer<Result<T>> onResult) {
        core.session().send(request, untilEnd.untilReset(result -> {
            try {
                if (result.is(Code.CONNECTIONLOSS)) {
                    listener.replyLost();
                } else if (!result.is(Code.SESSIONEXPIRED)) {
                    onResult.accept(result);
                }
            } catch (BatonException refusal) {
                listener.refused(refusal);
            }
        }));
    }

    private void later(long nanos, Runnable action) {
        Consumer<Runnable> unlessEnded = untilEnd.untilReset(Runnable::run);
        core.loop().schedule(nanos, () -> unlessEnded.accept(action));
    }

    private List<String> children(Request.GetChildren list, Result<Request.Children> result) {
        List<String> names = core.found(list, result).map(Request.Children::names).orElse(List.of());
        return names.stream().map(name -> Paths.child(list.path(), name)).toList();
    }
}
