package dev.baton.session.internal.line;

import dev.baton.session.internal.client.Call;
import dev.baton.session.internal.client.Session;
import dev.baton.session.internal.wire.Request;
import dev.baton.session.internal.wire.Result;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.zookeeper.KeeperException.Code;
import org.jspecify.annotations.Nullable;

/** One session's contenders at one path. They find each other here, and share their listings. */
final class Line {
    private static final class All {
        final Map<String, Line> byPath = new HashMap<>();
    }

    private final Session session;
    private final String path;
    private final LineParent parent;
    private final Set<Contender> members = new HashSet<>();
    private final Map<String, Contender> placed = new HashMap<>();
    private final Set<Contender> awaitingParent = new LinkedHashSet<>();
    private final Set<Contender> awaitingListing = new LinkedHashSet<>();
    private @Nullable Contender lastPlaced;
    private @Nullable Call<?> listing;
    private long listings;
    private boolean parentSeen;
    private boolean metOthers;
    private int staying;

    private Line(Session session, String path) {
        this.session = session;
        this.path = path;
        this.parent = new LineParent(session, path);
    }

    /** The lines in which the session has contenders, by path. */
    static Map<String, Line> allOf(Session session) {
        return session.shared(All.class, All::new).byPath;
    }

    static Line at(Session session, String path) {
        return allOf(session).computeIfAbsent(path, key -> new Line(session, key));
    }

    Session session() {
        return session;
    }

    /** How many members hold or wait, rather than leave. */
    int staying() {
        return staying;
    }

    LineParent parent() {
        return parent;
    }

    /** Whether a member has waited for another session, which is then likely to be waiting in turn. */
    boolean hasMetOthers() {
        return metOthers;
    }

    void meetOthers() {
        metOthers = true;
    }

    void add(Contender contender) {
        members.add(contender);
        staying++;
        // One create at a time until the parent is known to exist, or a later one could overtake those that must retry.
        if (parentSeen) {
            contender.createBehind(lastPlaced);
        } else if (awaitingParent.add(contender) && awaitingParent.size() == 1) {
            contender.createFirst();
        }
    }

    /** Records a member's place, and returns the member that was placed just before it, if that is still here. */
    @Nullable
    Contender place(Contender contender, String name) {
        Contender previous = lastPlaced;
        placed.put(name, contender);
        lastPlaced = contender;
        parentSeen = true;
        awaitingParent.remove(contender);
        awaitingParent.forEach(next -> next.createBehind(contender));
        awaitingParent.clear();
        return previous != null && members.contains(previous) ? previous : null;
    }

    /** Whether the member that made the parent, and is about to delete its node, should delete both. */
    boolean takesParentAlong() {
        if (members.size() > 1 || !parent.leaveToItsMaker()) {
            return false;
        }
        parentSeen = false;
        return true;
    }

    @Nullable
    Contender member(String name) {
        return placed.get(name);
    }

    void leaving(Contender contender) {
        staying--;
        awaitingListing.remove(contender);
    }

    void remove(Contender contender, String name) {
        members.remove(contender);
        placed.remove(name);
        if (awaitingParent.remove(contender) && !awaitingParent.isEmpty()) {
            awaitingParent.iterator().next().createFirst();
        }
        if (members.isEmpty()) {
            parent.lineEmptied();
            allOf(session).remove(path, this);
            if (listing != null) {
                listing.cancel();
            }
        }
    }

    /** Shows the contender the next listing to arrive. Replies keep their order, so that one is later than its create. */
    void show(Contender contender) {
        awaitingListing.add(contender);
        if (listing == null) {
            list();
        }
    }

    /** Sends a listing, in place of any that is under way. */
    void list() {
        if (listing != null) {
            listing.cancel();
        }
        long number = ++listings;
        Request.GetChildren request = new Request.GetChildren(path, false);
        listing = session.retrying(request, result -> {
            if (number == listings) {
                listed(request, result);
            }
        });
    }

    private void listed(Request<?> request, Result<Request.Children> result) {
        listing = null;
        List<Contender> waiting = new ArrayList<>(awaitingListing);
        awaitingListing.clear();
        if (result.isOk() || result.is(Code.NONODE)) {
            List<ContenderName> names =
                    result.isOk() ? ContenderName.parseAll(result.value().names()) : List.of();
            waiting.sort(Comparator.comparingInt(contender -> contender.name().sequence()));
            List<Standing> standings =
                    Standing.ofEach(waiting.stream().map(Contender::name).toList(), names);
            for (int i = 0; i < waiting.size(); i++) {
                waiting.get(i).listed(standings.get(i));
            }
        } else if (!session.hasEnded()) {
            waiting.forEach(contender -> contender.fail(session.core().error(request, result)));
        }
    }
}
