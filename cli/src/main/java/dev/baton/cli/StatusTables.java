package dev.baton.cli;

import static java.util.Objects.requireNonNullElse;

import java.util.List;
import java.util.stream.Stream;

/** A {@link Status} for people. The command and the page show these same tables. */
final class StatusTables {
    private static final int WAITERS_SHOWN = 10;

    private StatusTables() {}

    /** Those that have rows. */
    static List<Table> of(Status status) {
        return Stream.of(
                        lines("Locks", status.locks()),
                        lines("Turn queues", status.turns()),
                        elections(status.elections()),
                        queues(status.queues()),
                        routes(status.routes()))
                .filter(table -> !table.rows().isEmpty())
                .toList();
    }

    static String nothingUnder(String path) {
        return "No locks, turns, queues, elections or routes under " + path;
    }

    static Table queues(List<Status.Depth> queues) {
        Table table = new Table("Work queues", "Path", "Ready", "In flight", "Delayed", "Dead", "Oldest");
        for (Status.Depth queue : queues) {
            table.add(
                    queue.path(),
                    queue.ready(),
                    queue.inFlight(),
                    queue.delayed(),
                    queue.dead(),
                    queue.ready() == 0 ? "-" : Durations.age(queue.oldestAgeMillis()));
        }
        return table;
    }

    static Table routes(List<Status.Route> routes) {
        Table table =
                new Table("Routes", "Registry", "Service", "State", "Address", "Instance", "Weight", "Route path");
        for (Status.Route route : routes) {
            for (Status.Instance at : route.endpoints()) {
                table.add(
                        route.registry(),
                        route.service(),
                        at.draining() ? "draining" : "registered",
                        at.address() + (at.secure() ? " (TLS)" : ""),
                        at.id(),
                        at.weight(),
                        requireNonNullElse(route.routePath(), "-"));
            }
        }
        return table;
    }

    private static Table lines(String title, List<Status.Line> lines) {
        Table table = new Table(title, "Path", "Kind", "State", "Who", "Token", "Age");
        for (Status.Line line : lines) {
            line.holders().forEach(holder -> addMember(table, line, "holding", holder));
            line.waiters().stream().limit(WAITERS_SHOWN).forEach(waiter -> addMember(table, line, "waiting", waiter));
            int more = line.waiting() - Math.min(WAITERS_SHOWN, line.waiters().size());
            if (more > 0) {
                table.add(line.path(), "", "waiting", "and " + more + " more", "", "");
            }
        }
        return table;
    }

    private static void addMember(Table table, Status.Line line, String state, Status.Member who) {
        String kind = line.permits() != null
                ? "semaphore of " + line.permits()
                : line.kind().equals("turn") ? "turn" : who.shared() ? "shared" : "exclusive";
        table.add(line.path(), kind, state, Table.brief(who.label()), who.token(), Durations.age(who.ageMillis()));
    }

    private static Table elections(List<Status.Office> elections) {
        Table table = new Table("Elections", "Path", "State", "Who", "Data", "Token", "Age");
        for (Status.Office election : elections) {
            Status.Incumbent master = election.master();
            if (master == null) {
                table.add(election.path(), "no master", "", "", "", "");
            } else {
                table.add(
                        election.path(),
                        "master",
                        Table.brief(master.label()),
                        Table.brief(master.data()),
                        master.token(),
                        Durations.age(master.ageMillis()));
            }
            for (Status.Standby standby : election.standbys()) {
                table.add(
                        election.path(),
                        "standby",
                        Table.brief(standby.label()),
                        Table.brief(standby.data()),
                        "",
                        Durations.age(standby.ageMillis()));
            }
        }
        return table;
    }
}
