package dev.baton.cli;

import dev.baton.election.Election;
import dev.baton.election.ElectionObserver;
import dev.baton.election.Master;
import dev.baton.locks.FairSemaphore;
import dev.baton.queues.Codec;
import dev.baton.queues.WorkQueue;
import dev.baton.queues.internal.Settings;
import dev.baton.registry.RouteRegistry;
import dev.baton.registry.ServiceRoute;
import dev.baton.session.AccessDeniedException;
import dev.baton.session.DeadlineExceededException;
import dev.baton.session.IncompatibleException;
import dev.baton.session.InvalidInputException;
import dev.baton.session.Participant;
import dev.baton.session.SessionManager;
import dev.baton.session.SessionState;
import dev.baton.session.internal.client.BlockingClient;
import dev.baton.session.internal.client.Core;
import dev.baton.session.internal.line.ContenderName;
import dev.baton.session.internal.line.LineListing;
import dev.baton.session.internal.line.Role;
import dev.baton.session.internal.runtime.Deadline;
import dev.baton.session.internal.wire.Paths;
import dev.baton.session.internal.wire.Request;
import dev.baton.session.internal.wire.Result;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.zookeeper.KeeperException;
import org.jspecify.annotations.Nullable;

/**
 * Walks a subtree, tells from its shape which recipe may live at a node, and has that recipe read it. It only reads.
 * What it cannot read becomes a problem in the result, and the walk goes on.
 */
final class StatusSearch {
    private static final int MOST_NODES = 100_000;
    private static final int MOST_LISTED = 100;
    /** Even nodes of the largest size then fit into one reply. */
    private static final int NODES_PER_READ = 60;

    private final SessionManager session;
    private final Deadline deadline;
    private final BlockingClient client;
    private final Status found;
    private final Deque<String> toVisit = new ArrayDeque<>();
    private final Set<String> triedAsRegistry = new HashSet<>();

    private StatusSearch(SessionManager session, String root, Duration timeout) {
        this.session = session;
        this.deadline = Deadline.after(timeout);
        this.client = new BlockingClient(Core.of(session), deadline);
        this.found = Status.start(root);
    }

    static Status run(SessionManager session, String root, Duration timeout) throws InterruptedException {
        return new StatusSearch(session, root, timeout).search();
    }

    private Status search() throws InterruptedException {
        // Not being able to read the root is an error, unlike any node below it.
        client.synced().read(new Request.GetData(found.path(), false));
        toVisit.add(found.path());
        try {
            int seen = 0;
            while (!toVisit.isEmpty() && seen < MOST_NODES) {
                seen += visitSome();
            }
            if (!toVisit.isEmpty()) {
                found.problems()
                        .add("Stopped after " + Terminal.count(MOST_NODES, "node")
                                + ", so this is incomplete. Name a narrower path");
            }
        } catch (DeadlineExceededException e) {
            if (session.state() != SessionState.CONNECTED) {
                throw e;
            }
            found.problems()
                    .add("Stopped after " + deadline
                            + ", so this is incomplete. Name a narrower path, or raise --request-timeout");
        }
        found.locks().sort(Comparator.comparing(Status.Line::path));
        found.turns().sort(Comparator.comparing(Status.Line::path));
        found.queues().sort(Comparator.comparing(Status.Depth::path));
        found.elections().sort(Comparator.comparing(Status.Office::path));
        return found;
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
                    found.problems().add(paths.get(i) + ": access denied");
                }
            } catch (AccessDeniedException | IncompatibleException | InvalidInputException e) {
                found.problems().add(paths.get(i) + ": " + e.getMessage());
            }
        }
        return paths.size();
    }

    private void visit(String path, Request.Node node) throws InterruptedException {
        if (Settings.FORMAT.matches(node.data())) {
            readQueue(path);
        } else if (node.stat().getNumChildren() > 0) {
            visitParent(path, node.data().length > 0);
        } else if (node.data().length > 0 && node.data()[0] == '{') {
            tryRegistryOf(path);
        }
    }

    private void visitParent(String path, boolean hasData) throws InterruptedException {
        List<String> children = client.children(path);
        boolean isRoot = path.equals("/");
        if (!isRoot && children.contains("epoch") && Election.existsAt(session, path, timeLeft())) {
            readElection(path);
            return;
        }
        List<ContenderName> line = ContenderName.parseAll(children);
        OptionalInt permits =
                hasData && !isRoot ? FairSemaphore.limitAt(session, path, timeLeft()) : OptionalInt.empty();
        if (permits.isPresent()) {
            List<Participant> all =
                    FairSemaphore.of(session, path, permits.getAsInt()).participants(timeLeft());
            addLine(found.locks(), path, "semaphore", permits.getAsInt(), all, all.size());
            return;
        } else if (!line.isEmpty()) {
            readLine(path, line);
        }
        children.stream()
                .filter(name -> ContenderName.parse(name) == null && !(isRoot && name.equals("zookeeper")))
                .sorted()
                .forEach(name -> toVisit.add(Paths.child(path, name)));
    }

    private void readLine(String path, List<ContenderName> line) throws InterruptedException {
        Set<Role> roles = line.stream().map(ContenderName::role).collect(Collectors.toSet());
        List<Participant> first = LineListing.list(client, path, MOST_LISTED);
        if (!first.isEmpty() && first.get(first.size() - 1).isHolder() && line.size() > MOST_LISTED) {
            // Readers that are not listed would be counted as waiting.
            first = LineListing.list(client, path, Integer.MAX_VALUE);
        }
        int total = first.size() < MOST_LISTED ? first.size() : Math.max(first.size(), line.size());
        if (roles.contains(Role.TURN)) {
            addLine(found.turns(), path, "turn", null, first, total);
        } else if (roles.contains(Role.READER) || roles.contains(Role.WRITER)) {
            addLine(found.locks(), path, "read-write", null, first, total);
        } else if (roles.contains(Role.MUTEX)) {
            addLine(found.locks(), path, "mutex", null, first, total);
        }
    }

    private static void addLine(
            List<Status.Line> lines,
            String path,
            String kind,
            @Nullable Integer permits,
            List<Participant> listed,
            int total) {
        List<Status.Member> holders = listed.stream()
                .filter(Participant::isHolder)
                .map(Status.Member::of)
                .toList();
        List<Status.Member> waiters = listed.stream()
                .filter(who -> !who.isHolder())
                .limit(MOST_LISTED)
                .map(Status.Member::of)
                .toList();
        if (!listed.isEmpty()) {
            lines.add(new Status.Line(path, kind, permits, holders, waiters, total - holders.size()));
        }
    }

    private void readQueue(String path) throws InterruptedException {
        try (WorkQueue<byte[]> queue =
                WorkQueue.builder(session, path, Codec.bytes()).mustExist().build()) {
            found.queues().add(Status.Depth.of(path, queue.stats(timeLeft())));
        }
    }

    private void readElection(String path) throws InterruptedException {
        try (ElectionObserver election = Election.observe(session, path)) {
            Optional<Master> master = election.awaitKnown(timeLeft()).master();
            List<Status.Standby> standbys = election.candidates(timeLeft()).stream()
                    .filter(candidate -> !candidate.isMaster())
                    .map(Status.Standby::of)
                    .toList();
            found.elections()
                    .add(new Status.Office(
                            path, master.map(Status.Incumbent::of).orElse(null), standbys));
        }
    }

    /** An instance record lies two levels below its registry, and only the registry can tell whether it is one. */
    private void tryRegistryOf(String leaf) throws InterruptedException {
        String base = Paths.parent(Paths.parent(leaf));
        if (base.equals("/") || !triedAsRegistry.add(base)) {
            return;
        }
        // A search that starts at a service, or at one of its instances, shows that service alone.
        boolean wholeRegistry = base.length() >= found.path().length();
        for (ServiceRoute route : RouteRegistry.of(session, base).list(timeLeft())) {
            if (wholeRegistry || route.descriptor().id().equals(Paths.name(Paths.parent(leaf)))) {
                found.routes().add(Status.Route.of(base, route));
            }
        }
    }

    private Duration timeLeft() {
        return Duration.ofNanos(deadline.nanosLeft());
    }
}
