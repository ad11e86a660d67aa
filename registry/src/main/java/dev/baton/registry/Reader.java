package dev.baton.registry;

import dev.baton.session.BatonException;
import dev.baton.session.Subscription;
import dev.baton.session.internal.Backoff;
import dev.baton.session.internal.Core;
import dev.baton.session.internal.Paths;
import dev.baton.session.internal.Request;
import dev.baton.session.internal.Result;
import dev.baton.session.internal.Session;
import dev.baton.session.internal.WatchKind;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.WatchedEvent;
import org.apache.zookeeper.data.Stat;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The reader's protocol: decides which nodes to read, and hands the answers to a {@link Mirror}. On the loop.
 *
 * <pre>
 * CUT_OFF -- connected --> WAITING -- a random delay, none at first --> SURVEYING -- services known --> CATCHING_UP
 * CATCHING_UP -- backlog read --> CURRENT;  any -- connection or reply lost --> CUT_OFF;  any -- refused --> WAITING
 * </pre>
 *
 * An event only names a node to read. Answers come in the server's order and are applied in it, so the table never
 * moves backwards. Events are lost while cut off, so each connection is one pass: it compares every service's folder
 * with the last sight of it, and what an earlier pass left unread joins the backlog.
 */
final class Reader implements Core.Observer {
    private static final Logger LOG = LoggerFactory.getLogger(Reader.class);
    /** Keeps a reply under the client's limit even if every node is as large as a node can be. */
    private static final int NODES_PER_READ = 60;

    private static final int READS_IN_FLIGHT = 8;
    private static final long LONGEST_DELAY = TimeUnit.SECONDS.toNanos(1);
    private static final long PAUSE_BETWEEN_READS = TimeUnit.MILLISECONDS.toNanos(10);
    private static final long FOLDER_DELAY = TimeUnit.MILLISECONDS.toNanos(200);

    private enum Phase {
        CUT_OFF,
        WAITING,
        SURVEYING,
        CATCHING_UP,
        CURRENT,
        CLOSED
    }

    private final Core core;
    private final String base;
    /** The folders of the watched services, or null for all. */
    private final @Nullable List<String> chosen;

    private final Table table;
    private final Mirror mirror;
    private final CompletableFuture<Void> loaded = new CompletableFuture<>();
    private final List<Subscription> watches = new ArrayList<>();
    private Subscription observation = () -> {};

    private final Set<String> announced = new LinkedHashSet<>();
    private final Set<String> backlog = new LinkedHashSet<>();
    private final Set<String> toList = new LinkedHashSet<>();
    private final Set<String> movedFolders = new LinkedHashSet<>();
    private Phase phase = Phase.CUT_OFF;
    private Pass pass = new Pass();
    private int refusals;

    /** What belongs to one unbroken stretch of connection. Answers and timers of an earlier one are dropped. */
    private static final class Pass {
        final List<List<String>> unanswered = new ArrayList<>();
        int announcedReads;
        int backlogReads;
        boolean foldersDue;
    }

    Reader(Core core, String base, @Nullable List<String> chosen, Table table, Mirror mirror) {
        this.core = core;
        this.base = base;
        this.chosen = chosen;
        this.table = table;
        this.mirror = mirror;
    }

    CompletableFuture<Void> loaded() {
        return loaded;
    }

    void start() {
        observation = core.observe(this);
        if (!core.isOpen()) {
            close(core.whyNotOpen());
        } else if (core.session().isConnected()) {
            connected(core.session());
        }
    }

    void close(BatonException why) {
        if (phase != Phase.CLOSED) {
            interrupt(Phase.CLOSED);
            observation.close();
            unwatch();
            mirror.close();
            table.closed();
            loaded.completeExceptionally(why);
        }
    }

    @Override
    public void connected(Session session) {
        if (watches.isEmpty()) {
            for (String root : chosen == null ? List.of(base) : chosen) {
                watches.add(session.watch(root, WatchKind.TREE, this::nodeChanged));
            }
        }
        startOver();
    }

    @Override
    public void disconnected(Session session) {
        interrupt(Phase.CUT_OFF);
    }

    @Override
    public void ended(Session session) {
        unwatch();
        if (core.isOpen()) {
            interrupt(Phase.CUT_OFF);
        } else {
            close(core.whyNotOpen());
        }
    }

    @Override
    public void ensembleReset() {
        mirror.distrust();
        if (loaded.isDone()) {
            table.restartLog();
        }
        startOver();
    }

    private void unwatch() {
        watches.forEach(Subscription::close);
        watches.clear();
    }

    private void interrupt(Phase next) {
        pass.unanswered.forEach(backlog::addAll);
        backlog.addAll(announced);
        announced.clear();
        pass = new Pass();
        phase = next;
        table.fellBehind();
    }

    private void startOver() {
        if (!core.session().isConnected()) {
            interrupt(Phase.CUT_OFF);
        } else if (phase == Phase.CUT_OFF && !loaded.isDone()) {
            survey();
        } else {
            surveyAfter(core.random().nextLong(LONGEST_DELAY));
        }
    }

    private void surveyAfter(long nanos) {
        interrupt(Phase.WAITING);
        later(nanos, this::survey);
    }

    private void survey() {
        phase = Phase.SURVEYING;
        Request.Sync sync = new Request.Sync(base);
        send(sync, synced -> {
            if (!synced.isOk()) {
                refused(sync, synced);
            } else if (chosen != null) {
                catchUp(chosen);
            } else {
                listServices();
            }
        });
    }

    private void listServices() {
        Request.GetChildren list = new Request.GetChildren(base, false);
        send(list, result -> {
            if (result.isOk() || result.is(Code.NONODE)) {
                catchUp(children(base, result));
            } else {
                refused(list, result);
            }
        });
    }

    private void catchUp(List<String> folders) {
        phase = Phase.CATCHING_UP;
        backlog.addAll(folders);
        backlog.addAll(mirror.folders());
        pump();
    }

    private void nodeChanged(WatchedEvent event) {
        String path = event.getPath();
        if (isFolder(path)) {
            movedFolders.add(path);
        } else if (isFolder(Paths.parent(path))) {
            mirror.heard(event);
            announced.add(path);
            movedFolders.add(Paths.parent(path));
        }
        pump();
    }

    private boolean isFolder(String path) {
        return Paths.parent(path).equals(base);
    }

    private void pump() {
        while (phase != Phase.CUT_OFF && !announced.isEmpty() && pass.announcedReads < READS_IN_FLIGHT) {
            pass.announcedReads++;
            read(take(announced, NODES_PER_READ), () -> pass.announcedReads--);
        }
        if (phase == Phase.CATCHING_UP) {
            pumpBacklog();
        }
        if (phase == Phase.CURRENT && !movedFolders.isEmpty() && !pass.foldersDue) {
            // Off the path of a change, and once for a whole burst of them.
            pass.foldersDue = true;
            later(FOLDER_DELAY, () -> {
                pass.foldersDue = false;
                announced.addAll(take(movedFolders, movedFolders.size()));
                pump();
            });
        }
    }

    /** The first load runs at full speed. Later ones are paced, since every reader may be at it at once. */
    private void pumpBacklog() {
        boolean paced = loaded.isDone();
        while (pass.backlogReads < (paced ? 1 : READS_IN_FLIGHT) && !(toList.isEmpty() && backlog.isEmpty())) {
            pass.backlogReads++;
            if (!toList.isEmpty()) {
                list(take(toList, 1));
            } else if (paced) {
                read(
                        take(backlog, NODES_PER_READ),
                        () -> later(PAUSE_BETWEEN_READS, () -> {
                            pass.backlogReads--;
                            pump();
                        }));
            } else {
                read(take(backlog, NODES_PER_READ), () -> pass.backlogReads--);
            }
        }
        if (pass.backlogReads == 0) {
            phase = Phase.CURRENT;
            refusals = 0;
            if (!paced) {
                table.restartLog();
            }
            table.caughtUp();
            loaded.complete(null);
        }
    }

    private void read(List<String> paths, Runnable onApplied) {
        Request.GetMany read = new Request.GetMany(paths);
        pass.unanswered.add(paths);
        send(read, result -> {
            if (!result.isOk()) {
                refused(read, result);
                return;
            }
            for (int i = 0; i < paths.size(); i++) {
                if (isFolder(paths.get(i))) {
                    sawFolder(paths.get(i), result.value().get(i));
                } else {
                    mirror.saw(paths.get(i), result.value().get(i));
                }
            }
            mirror.publish();
            pass.unanswered.remove(paths);
            onApplied.run();
            pump();
        });
    }

    private void sawFolder(String folder, Result<Request.Node> result) {
        Stat stat = result.isOk() ? result.value().stat() : null;
        if (phase == Phase.CURRENT) {
            // Every event up to this state came before this answer, so all that it covers is read or queued.
            mirror.mark(folder, stat);
        } else if (stat != null && mirror.isUnmoved(folder, stat)) {
            backlog.addAll(mirror.unvouched(folder));
        } else {
            toList.add(folder);
        }
    }

    private void list(List<String> one) {
        String folder = one.get(0);
        Request.GetChildren list = new Request.GetChildren(folder, false);
        pass.unanswered.add(one);
        send(list, result -> {
            if (result.is(Code.NOAUTH) && chosen == null) {
                mirror.skip(folder, "Its ACL denies reading it");
            } else if (!result.isOk() && !result.is(Code.NONODE)) {
                refused(list, result);
                return;
            }
            // What is there is read before what may be gone, so that the route does not pass through empty.
            backlog.addAll(children(folder, result));
            backlog.addAll(mirror.nodes(folder));
            mirror.mark(folder, result.isOk() ? result.value().stat() : null);
            pass.unanswered.remove(one);
            pass.backlogReads--;
            pump();
        });
    }

    private void refused(Request<?> request, Result<?> result) {
        BatonException error = core.error(request, result);
        if (!loaded.isDone()) {
            close(error);
            return;
        }
        if (++refusals == 1) {
            LOG.warn("{}; the route table keeps its routes and tries again", error.getMessage());
        }
        surveyAfter(Backoff.REPAIR.nanosAfter(refusals, core.random()));
    }

    private <T> void send(Request<T> request, Consumer<Result<T>> onResult) {
        Pass sentIn = pass;
        core.session().send(request, result -> {
            if (!pass.equals(sentIn) || result.is(Code.SESSIONEXPIRED)) {
                return;
            }
            if (result.is(Code.CONNECTIONLOSS)) {
                startOver();
            } else {
                onResult.accept(result);
            }
        });
    }

    private void later(long nanos, Runnable action) {
        Pass setIn = pass;
        core.loop().schedule(nanos, () -> {
            if (pass.equals(setIn)) {
                action.run();
            }
        });
    }

    private static List<String> children(String parent, Result<Request.Children> result) {
        return result.isOk()
                ? result.value().names().stream()
                        .map(name -> Paths.child(parent, name))
                        .toList()
                : List.of();
    }

    private static List<String> take(Set<String> queue, int most) {
        List<String> taken = new ArrayList<>();
        Iterator<String> paths = queue.iterator();
        while (paths.hasNext() && taken.size() < most) {
            taken.add(paths.next());
            paths.remove();
        }
        return taken;
    }
}
