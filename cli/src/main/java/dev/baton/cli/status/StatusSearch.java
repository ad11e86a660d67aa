package dev.baton.cli.status;

import dev.baton.cli.common.StatusSection;
import dev.baton.cli.common.Terminal;
import dev.baton.cli.common.VisitedNode;
import dev.baton.cli.election.ElectionSection;
import dev.baton.cli.locks.LockSection;
import dev.baton.cli.queues.QueueSection;
import dev.baton.cli.registry.RouteSection;
import dev.baton.cli.schedules.ScheduleSection;
import dev.baton.cli.shards.ShardSection;
import dev.baton.cli.turns.TurnSection;
import dev.baton.session.AccessDeniedException;
import dev.baton.session.DeadlineExceededException;
import dev.baton.session.IncompatibleException;
import dev.baton.session.InvalidInputException;
import dev.baton.session.SessionManager;
import dev.baton.session.SessionState;
import dev.baton.session.internal.client.BlockingClient;
import dev.baton.session.internal.client.Core;
import dev.baton.session.internal.line.ContenderName;
import dev.baton.session.internal.runtime.Deadline;
import dev.baton.session.internal.wire.Paths;
import dev.baton.session.internal.wire.Request;
import dev.baton.session.internal.wire.Result;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.stream.Stream;
import org.apache.zookeeper.KeeperException;

/**
 * Walks a subtree breadth first, and shows each node to every recipe's {@link StatusSection}. It only reads. What it
 * cannot read becomes a problem in the result, and the walk goes on.
 */
public final class StatusSearch {
    private static final int MOST_NODES = 100_000;

    /** Even nodes of the largest size then fit into one reply. */
    private static final int NODES_PER_READ = 60;

    private final SessionManager session;
    private final Deadline deadline;
    private final BlockingClient client;
    private final List<StatusSection<?>> sections;
    private final List<String> problems = new ArrayList<>();
    private final Deque<String> toVisit = new ArrayDeque<>();

    private StatusSearch(SessionManager session, String root, Duration timeout) {
        this.session = session;
        this.deadline = Deadline.after(timeout);
        this.client = new BlockingClient(Core.of(session), deadline);
        // A recipe that is listed here appears in the command, its JSON and the page, in this order.
        this.sections = List.of(
                new LockSection(),
                new TurnSection(),
                new ElectionSection(),
                new ScheduleSection(),
                new ShardSection(),
                new QueueSection(),
                new RouteSection(root));
    }

    public static Status run(SessionManager session, String root, Duration timeout) throws InterruptedException {
        String takenAt = Instant.now().truncatedTo(ChronoUnit.SECONDS).toString();
        StatusSearch search = new StatusSearch(session, root, timeout);
        search.walk(root);
        return new Status(root, takenAt, search.sections, search.problems);
    }

    private void walk(String root) throws InterruptedException {
        // Not being able to read the root is an error, unlike any node below it.
        client.synced().read(new Request.GetData(root, false));
        toVisit.add(root);
        try {
            int seen = 0;
            while (!toVisit.isEmpty() && seen < MOST_NODES) {
                seen += visitSome();
            }
            if (!toVisit.isEmpty()) {
                stoppedAfter(Terminal.count(MOST_NODES, "node"), "Name a narrower path");
            }
        } catch (DeadlineExceededException e) {
            if (session.state() != SessionState.CONNECTED) {
                throw e;
            }
            stoppedAfter(deadline.toString(), "Name a narrower path, or raise --request-timeout");
        }
    }

    private void stoppedAfter(String limit, String advice) {
        problems.add("Stopped after " + limit + ", so this is incomplete. " + advice);
    }

    private int visitSome() throws InterruptedException {
        List<String> paths = Stream.generate(toVisit::remove)
                .limit(Math.min(NODES_PER_READ, toVisit.size()))
                .toList();
        List<Result<Request.Node>> nodes =
                client.read(new Request.GetMany(paths)).orElseThrow();
        for (int i = 0; i < paths.size(); i++) {
            try {
                if (nodes.get(i).isOk()) {
                    visit(paths.get(i), nodes.get(i).value());
                } else if (!nodes.get(i).is(KeeperException.Code.NONODE)) {
                    problems.add(paths.get(i) + ": access denied");
                }
            } catch (AccessDeniedException | IncompatibleException | InvalidInputException e) {
                problems.add(paths.get(i) + ": " + e.getMessage());
            }
        }
        return paths.size();
    }

    private void visit(String path, Request.Node content) throws InterruptedException {
        List<StatusSection<?>> marked = sections.stream()
                .filter(each -> each.isMarkedBy(content.data()))
                .toList();
        boolean listChildren = marked.isEmpty() && content.stat().getNumChildren() > 0;
        List<String> children = listChildren ? client.children(path) : List.of();
        VisitedNode node = new VisitedNode(session, deadline, path, content, children);
        for (StatusSection<?> section : marked.isEmpty() ? sections : marked) {
            if (section.visit(node)) {
                return;
            }
        }
        children.stream()
                .filter(name -> ContenderName.parse(name) == null && !(path.equals("/") && name.equals("zookeeper")))
                .sorted()
                .forEach(name -> toVisit.add(Paths.child(path, name)));
    }
}
