package dev.baton.integration.simulation;

import dev.baton.registry.Endpoint;
import dev.baton.registry.ServiceRoute;
import dev.baton.session.internal.wire.Paths;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Checks providers and tables against what was committed. Every endpoint that a user ever asks for carries a number of
 * its own, its edition. An instance is named by its node's path.
 */
final class RouteChecker {
    static final String EDITION = "edition";

    private static final Pattern STORED_EDITION = Pattern.compile("\"" + EDITION + "\":\"(\\d+)\"");
    private static final int ABSENT = -1;

    /** One registration. */
    static final class Author {
        final String instance;
        int wanted = ABSENT;
        int stored = ABSENT;
        long session;
        boolean leaving;
        boolean removed;

        Author(String instance) {
            this.instance = instance;
        }
    }

    private final World world;
    private final String base;
    private final boolean onlyBlips;
    private final List<Author> authors = new ArrayList<>();
    private final Map<String, List<Integer>> histories = new TreeMap<>();

    RouteChecker(World world, String base, boolean onlyBlips) {
        this.world = world;
        this.base = base;
        this.onlyBlips = onlyBlips;
    }

    int nextEdition(Author author) {
        author.wanted = authors.size();
        authors.add(author);
        return author.wanted;
    }

    void committed(Txn txn) {
        Map<String, Txn.Change> outcome = new TreeMap<>();
        for (Txn.Change change : txn.changes) {
            if (Paths.parent(Paths.parent(change.path())).equals(base)) {
                outcome.put(change.path(), change);
            }
        }
        outcome.values().forEach(change -> changed(change, txn));
    }

    private void changed(Txn.Change change, Txn txn) {
        String instance = change.path();
        Matcher record = STORED_EDITION.matcher(change.node().text());
        int edition = !change.deleted() && record.find() ? Integer.parseInt(record.group(1)) : ABSENT;
        int before = stored(instance);
        if (edition == before && (edition == ABSENT || txn.author == Txn.OUTSIDER)) {
            return; // Made and deleted in one transaction so that its folder can be reaped, or saved unchanged.
        }
        world.count("registry changes");
        history(instance).add(edition);
        if (edition != ABSENT) {
            Author author = authors.get(edition);
            // A ghost session's late write may put an ephemeral instance back, which then goes with that session.
            boolean ghost = txn.author < author.session
                    && change.created()
                    && change.node().owner() == txn.author;
            if (edition < author.stored && !ghost) {
                world.violation("registration", instance + " went back to edition " + edition + " in " + txn);
            }
            if (author.removed && change.node().owner() == 0) {
                world.violation("outcome", instance + " outlasts its confirmed removal through " + txn);
            }
            author.stored = Math.max(author.stored, edition);
            author.session = Math.max(author.session, txn.author);
        } else if (!authors.get(before).leaving && txn.author > 0 && txn.closedSession == 0) {
            world.violation("registration", instance + " was removed against its provider's will in " + txn);
        }
        if (onlyBlips && txn.closedSession != 0) {
            world.violation("blip", instance + " went with its session");
        }
    }

    /** The caller has been told that this edition, or a later one, is stored. */
    void confirmed(Author author, int edition) {
        if (author.stored < edition) {
            world.violation(
                    "outcome", "Edition " + edition + " of " + author.instance + " was confirmed, but not committed");
        }
    }

    void removalConfirmed(Author author) {
        author.removed = true;
        int edition = stored(author.instance);
        if (edition != ABSENT && authors.get(edition).equals(author)) {
            world.violation("outcome", "The removal of " + author.instance + " was confirmed, but it is still there");
        }
    }

    void superseded(Author author) {
        if (authors.stream().noneMatch(other -> !other.equals(author) && other.instance.equals(author.instance))) {
            world.violation("registration", author.instance + " was superseded, but has no other provider");
        }
    }

    int stored(String instance) {
        List<Integer> history = history(instance);
        return history.get(history.size() - 1);
    }

    private List<Integer> history(String instance) {
        return histories.computeIfAbsent(instance, key -> new ArrayList<>(List.of(ABSENT)));
    }

    /** The editions that are stored now, of the services that pass the filter. */
    Map<String, Integer> storedEditions(Predicate<String> services) {
        Map<String, Integer> editions = new TreeMap<>();
        for (String instance : histories.keySet()) {
            if (stored(instance) != ABSENT && services.test(Paths.name(Paths.parent(instance)))) {
                editions.put(instance, stored(instance));
            }
        }
        return editions;
    }

    Map<String, Integer> editions(Collection<ServiceRoute> routes) {
        Map<String, Integer> editions = new TreeMap<>();
        for (ServiceRoute route : routes) {
            for (Endpoint endpoint : route.endpoints()) {
                String instance = base + "/" + route.descriptor().id() + "/" + endpoint.id();
                editions.put(instance, Integer.valueOf(endpoint.metadata().get(EDITION)));
            }
        }
        return editions;
    }

    /** A replica has just been given its table's changes. */
    void replicated(boolean accepted, List<ServiceRoute> replica, List<ServiceRoute> table) {
        world.count("deltas");
        if (!accepted || !replica.equals(table)) {
            world.violation(
                    "replica",
                    "A delta was " + (accepted ? "applied" : "refused") + ", leaving " + editions(replica) + " for "
                            + editions(table));
        }
    }

    /** Follows one table's events. One that keeps vanished instances brings them back, so it may move backwards. */
    final class View {
        private final boolean keepsVanished;
        private final Map<String, ServiceRoute> routes = new TreeMap<>();
        private final Map<String, Integer> positions = new HashMap<>();

        View(boolean keepsVanished) {
            this.keepsVanished = keepsVanished;
        }

        Collection<ServiceRoute> routes() {
            return routes.values();
        }

        void changed(String service, Optional<ServiceRoute> from, Optional<ServiceRoute> to) {
            world.count("route events");
            if (from.equals(to) || !from.equals(Optional.ofNullable(routes.get(service)))) {
                world.violation(
                        "events", "An event leads from " + from + " to " + to + " after " + routes.get(service));
            }
            routes.compute(service, (same, old) -> to.orElse(null));
            Map<String, Integer> shown = editions(to.stream().toList());
            editions(from.stream().toList()).keySet().forEach(gone -> shown.putIfAbsent(gone, ABSENT));
            shown.forEach(this::shows);
        }

        private void shows(String instance, int edition) {
            List<Integer> history = history(instance);
            int from = keepsVanished ? 0 : positions.getOrDefault(instance, 0);
            int ahead = history.subList(from, history.size()).indexOf(edition);
            if (ahead < 0) {
                world.violation(
                        "table",
                        "A table shows edition " + edition + " of " + instance + " after step " + from + " of "
                                + history);
            }
            positions.put(instance, from + Math.max(0, ahead));
        }
    }
}
