package dev.baton.integration.torture;

import static java.util.Comparator.comparingLong;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toCollection;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.baton.integration.torture.Event.Cancel;
import dev.baton.integration.torture.Event.Dead;
import dev.baton.integration.torture.Event.Delivered;
import dev.baton.integration.torture.Event.Outcome;
import dev.baton.integration.torture.Event.Put;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** The promises of work queues, for a history that ends with them drained. Items are unique across queues. */
final class QueueChecks {
    private QueueChecks() {}

    /** Every accepted item was handled, became a dead letter after all its attempts, or may have been cancelled. */
    static List<String> nothingLost(History history) {
        Set<String> done = Stream.concat(
                        history.all(Delivered.class).filter(Delivered::handled).map(Delivered::item),
                        history.all(Dead.class)
                                .filter(dead -> dead.attempts() >= QueueWork.MAX_ATTEMPTS)
                                .map(Dead::item))
                .collect(toSet());
        Set<String> cancelled = cancels(history, Outcome.STARTED);
        cancelled.removeAll(cancels(history, Outcome.REFUSED));
        return puts(history, Outcome.APPLIED)
                .filter(put -> !done.contains(put.item()) && !cancelled.contains(put.item()))
                .map(put -> "Neither handled nor dead-lettered: " + put)
                .toList();
    }

    static List<String> cancelledNeverRan(History history) {
        Set<String> cancelled = cancels(history, Outcome.APPLIED);
        return history.all(Delivered.class)
                .filter(run -> cancelled.contains(run.item()))
                .map(run -> "Ran though it was cancelled: " + run)
                .toList();
    }

    private static Set<String> cancels(History history, Outcome outcome) {
        return history.all(Cancel.class)
                .filter(cancel -> cancel.outcome() == outcome)
                .map(Cancel::item)
                .collect(toCollection(HashSet::new));
    }

    /** A second copy shows as a second id, a repeated attempt or a second letter. A refused item has no copy at all. */
    static List<String> storedOnce(History history) {
        List<String> violations = new ArrayList<>();
        Map<String, String> ids = puts(history, Outcome.APPLIED).collect(toMap(Put::item, Put::id));
        Set<String> unrefused = puts(history, Outcome.STARTED).map(Put::item).collect(toCollection(HashSet::new));
        puts(history, Outcome.REFUSED).forEach(put -> unrefused.remove(put.item()));
        Set<String> seen = new HashSet<>();
        for (Event event : history.events()) {
            Sighting sighting = Sighting.in(event);
            if (sighting == null) {
                continue;
            }
            if (!unrefused.contains(sighting.item())) {
                violations.add("Stored though refused or never put: " + event);
            } else if (!ids.computeIfAbsent(sighting.item(), item -> sighting.id())
                            .equals(sighting.id())
                    || (sighting.stage() != null && !seen.add(sighting.item() + " " + sighting.stage()))) {
                violations.add("Stored twice: " + event);
            }
        }
        return violations;
    }

    /**
     * A key's items ran one at a time, and each accepted one ran after the earlier ones were done with and never
     * after a later one. An item whose put had an unknown outcome has no promised place.
     */
    static List<String> keysInOrder(History history) {
        List<String> violations = new ArrayList<>();
        Set<String> accepted = puts(history, Outcome.APPLIED).map(Put::item).collect(toSet());
        Set<String> dead = history.all(Dead.class).map(Dead::item).collect(toSet());
        Map<String, TreeSet<Long>> unhandled = accepted.stream()
                .filter(item -> !dead.contains(item))
                .collect(groupingBy(QueueChecks::key, mapping(QueueChecks::number, toCollection(TreeSet::new))));
        Map<String, Delivered> previous = new HashMap<>();
        history.all(Delivered.class)
                .filter(run -> run.queue().equals(QueueWork.ORDERED))
                .sorted(comparingLong(Delivered::from))
                .forEach(run -> {
                    TreeSet<Long> waiting = unhandled.getOrDefault(key(run.item()), new TreeSet<>());
                    if (run.valid()) {
                        Delivered before = previous.put(key(run.item()), run);
                        if (before != null && before.until() > run.from()) {
                            violations.add("One key ran twice at once: " + before + " and " + run);
                        }
                        if (before != null
                                && number(before.item()) > number(run.item())
                                && accepted.contains(run.item())) {
                            violations.add("Ran after a later item of its key: " + run);
                        }
                        if (waiting.lower(number(run.item())) != null) {
                            violations.add("Ran ahead of number " + waiting.first() + " of its key: " + run);
                        }
                    }
                    if (run.handled()) {
                        waiting.remove(number(run.item()));
                    }
                });
        return violations;
    }

    static long number(String item) {
        return Long.parseLong(item.substring(item.indexOf(':') + 1));
    }

    private static String key(String item) {
        return item.substring(0, item.indexOf(':'));
    }

    private static Stream<Put> puts(History history, Outcome outcome) {
        return history.all(Put.class).filter(put -> put.outcome() == outcome);
    }

    /** Proof that an item was stored, with the stage of its life if one copy can pass that stage only once. */
    private record Sighting(String item, String id, String stage) {
        static Sighting in(Event event) {
            if (event instanceof Delivered run) {
                return new Sighting(run.item(), run.id(), run.valid() ? "attempt " + run.attempt() : null);
            }
            return event instanceof Dead dead ? new Sighting(dead.item(), dead.id(), "dead") : null;
        }
    }
}
