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
import dev.baton.session.LimitExceededException;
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
import java.util.Comparator;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.zookeeper.KeeperException;

/**
 * Walks a subtree breadth first, and shows each node to every recipe's {@link StatusSection}. It only reads. What it
 * cannot read becomes a problem in the result, and the walk goes on.
 */
public final class StatusSearch {
    public static final int DEFAULT_LIMIT = 1_000;

    private static final int MOST_NODES = 500_000;

    /** Even nodes of the largest size then fit into one reply. */
    private static final int NODES_PER_READ = 60;

    private static final int READS_AT_ONCE = 16;

    /** Among many locks, the stuck one has waiters, or at least has not changed hands for long. */
    private static final Comparator<Found> LIKELIEST_STUCK = Comparator.<Found>comparingInt(
                    found -> -found.content().stat().getNumChildren())
            .thenComparingLong(found -> found.content().stat().getPzxid());

    private record Found(String path, Request.Node content) {}

    private interface Read<A, B> {
        B of(A input) throws InterruptedException;
    }

    private final SessionManager session;
    private final Deadline deadline;
    private final BlockingClient client;
    private final List<StatusSection<?>> sections;
    private final List<String> problems = new ArrayList<>();
    private final Deque<Found> toVisit = new ArrayDeque<>();
    private final Map<String, String> leftOut = new LinkedHashMap<>();
    private final ExecutorService readers = Executors.newFixedThreadPool(READS_AT_ONCE);
    private final int limit;
    private int nodesLeft = MOST_NODES;

    private StatusSearch(SessionManager session, String root, int limit, Duration timeout) {
        this.limit = limit;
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

    /** Looks into no more than {@code limit} of the paths below any one node. */
    public static Status run(SessionManager session, String root, int limit, Duration timeout)
            throws InterruptedException {
        String takenAt = Instant.now().truncatedTo(ChronoUnit.SECONDS).toString();
        StatusSearch search = new StatusSearch(session, root, limit, timeout);
        try {
            search.walk(root);
        } finally {
            search.readers.shutdownNow();
        }
        search.leftOut.forEach((parent, note) -> {
            if (search.sections.stream().noneMatch(section -> section.showsAllOf(parent))) {
                search.problems.add(parent + ": " + note);
            }
        });
        return new Status(root, takenAt, search.sections, search.problems);
    }

    private void walk(String root) throws InterruptedException {
        // Not being able to read the root is an error, unlike any node below it.
        client.synced().read(new Request.GetData(root, false)).ifPresent(node -> toVisit.add(new Found(root, node)));
        try {
            while (!toVisit.isEmpty()) {
                visitSome();
            }
        } catch (DeadlineExceededException e) {
            if (session.state() != SessionState.CONNECTED) {
                throw e;
            }
            problems.add("Stopped after " + deadline
                    + ", so this is incomplete. Name a narrower path, or raise --request-timeout");
        }
    }

    private void visitSome() throws InterruptedException {
        List<Found> some = Stream.generate(toVisit::remove)
                .limit(Math.min(READS_AT_ONCE, toVisit.size()))
                .toList();
        List<Future<List<String>>> listings = atOnce(some, this::childrenOf);
        for (int i = 0; i < some.size(); i++) {
            Future<List<String>> listing = listings.get(i);
            visit(some.get(i), found -> resultOf(listing));
        }
    }

    private List<String> childrenOf(Found found) throws InterruptedException {
        int count = found.content().stat().getNumChildren();
        if (count > MOST_NODES) {
            throw new LimitExceededException("left out its " + Terminal.count(count, "path") + ", too many to list");
        }
        return count == 0 || !marked(found).isEmpty() ? List.of() : client.children(found.path());
    }

    private List<StatusSection<?>> marked(Found found) {
        return sections.stream()
                .filter(each -> each.isMarkedBy(found.content().data()))
                .toList();
    }

    private void visit(Found found, Read<Found, List<String>> listing) throws InterruptedException {
        String path = found.path();
        try {
            List<String> children = listing.of(found);
            List<StatusSection<?>> marked = marked(found);
            VisitedNode node = new VisitedNode(session, deadline, path, found.content(), children);
            for (StatusSection<?> section : marked.isEmpty() ? sections : marked) {
                if (section.visit(node)) {
                    return;
                }
            }
            descend(
                    path,
                    children.stream()
                            .filter(name -> ContenderName.parse(name) == null
                                    && !(path.equals("/") && name.equals("zookeeper")))
                            .sorted()
                            .map(name -> Paths.child(path, name))
                            .toList());
        } catch (AccessDeniedException | IncompatibleException | InvalidInputException | LimitExceededException e) {
            problems.add(path + ": " + e.getMessage());
        }
    }

    /** Reads every child, which is cheap, and queues those with children of their own, up to the limit. */
    private void descend(String parent, List<String> children) throws InterruptedException {
        if (children.size() > nodesLeft) {
            leftOut.put(
                    parent,
                    "left out, since a search reads " + Terminal.count(MOST_NODES, "node")
                            + " at most. Name it as the path");
            return;
        }
        nodesLeft -= children.size();
        List<Found> parents = new ArrayList<>();
        for (List<String> round : inParts(children, NODES_PER_READ * READS_AT_ONCE)) {
            List<List<String>> parts = inParts(round, NODES_PER_READ);
            var reads =
                    atOnce(parts, part -> client.read(new Request.GetMany(part)).orElseThrow());
            for (int i = 0; i < parts.size(); i++) {
                sortOut(parts.get(i), resultOf(reads.get(i)), parents);
            }
        }
        if (parents.size() > limit) {
            parents.sort(LIKELIEST_STUCK);
            leftOut.put(
                    parent,
                    String.format(
                            Locale.ROOT,
                            "left out %,d of the %,d paths below it. Shown are those with the most waiters, and then those"
                                    + " unchanged for longest. Name one, or raise --limit",
                            parents.size() - limit,
                            parents.size()));
        }
        toVisit.addAll(parents.subList(0, Math.min(limit, parents.size())));
    }

    private void sortOut(List<String> paths, List<Result<Request.Node>> nodes, List<Found> parents)
            throws InterruptedException {
        for (int i = 0; i < paths.size(); i++) {
            Result<Request.Node> node = nodes.get(i);
            if (node.isOk() && node.value().stat().getNumChildren() > 0) {
                parents.add(new Found(paths.get(i), node.value()));
            } else if (node.isOk()) {
                visit(new Found(paths.get(i), node.value()), leaf -> List.of());
            } else if (!node.is(KeeperException.Code.NONODE)) {
                problems.add(paths.get(i) + ": access denied");
            }
        }
    }

    private <A, B> List<Future<B>> atOnce(List<A> inputs, Read<A, B> read) {
        return inputs.stream()
                .map(input -> readers.submit(() -> read.of(input)))
                .toList();
    }

    private static <B> B resultOf(Future<B> read) throws InterruptedException {
        try {
            return read.get();
        } catch (ExecutionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : new IllegalStateException(e);
        }
    }

    private static List<List<String>> inParts(List<String> all, int size) {
        return IntStream.iterate(0, from -> from < all.size(), from -> from + size)
                .mapToObj(from -> all.subList(from, Math.min(all.size(), from + size)))
                .toList();
    }
}
