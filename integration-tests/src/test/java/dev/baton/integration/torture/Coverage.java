package dev.baton.integration.torture;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import dev.baton.integration.torture.Event.Dead;
import dev.baton.integration.torture.Event.Delivered;
import dev.baton.integration.torture.Event.Fault;
import dev.baton.integration.torture.Event.Increment;
import dev.baton.integration.torture.Event.NodesLeft;
import dev.baton.integration.torture.Event.Outcome;
import dev.baton.integration.torture.Event.Put;
import dev.baton.integration.torture.Event.Saw;
import dev.baton.integration.torture.Event.Showed;
import dev.baton.integration.torture.Event.ThreadsLeft;
import dev.baton.integration.torture.Event.Total;
import dev.baton.integration.torture.Event.Wanted;
import dev.baton.integration.torture.Event.WatchesLeft;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Counts what a round did, and fails one that did too little for the other checks to mean anything. */
final class Coverage {
    static final int FEWEST_OPERATIONS = 10;
    static final List<String> OPERATIONS = List.of(
            "mutex grants",
            "read-write grants",
            "keyed grants",
            "semaphore grants",
            "turn grants",
            "election grants",
            "schedule grants",
            "counter increments",
            "election increments",
            "checkpoints",
            "plain puts",
            "plain deliveries",
            "ordered puts",
            "ordered deliveries",
            "grants to the released member",
            "controlled puts",
            "controlled deliveries",
            "table changes",
            "replica changes");

    private static final Map<Class<? extends Event>, Integer> CLOSING_READINGS = Map.of(
            Total.class,
            2,
            Wanted.class,
            Round.CLIENTS,
            Showed.class,
            Round.CLIENTS * RouteWork.VIEWS,
            Event.Owned.class,
            Round.CLIENTS,
            NodesLeft.class,
            Inspector.RECIPES.size(),
            WatchesLeft.class,
            Ensemble.SIZE,
            ThreadsLeft.class,
            Round.CLIENTS);

    private Coverage() {}

    static Map<String, Long> operations(History history) {
        return count(Stream.of(
                        history.grants().values().stream()
                                .flatMap(List::stream)
                                .map(held -> held.recipe().replaceFirst("/.*", "") + " grants"),
                        history.grants().values().stream()
                                .flatMap(List::stream)
                                .filter(held -> held.process().equals(ReleasedMember.NAME))
                                .map(held -> "grants to the released member"),
                        history.all(Increment.class)
                                .filter(increment -> increment.outcome() == Outcome.APPLIED)
                                .map(increment -> increment.counter() + " increments"),
                        history.all(Put.class)
                                .filter(put -> put.outcome() == Outcome.APPLIED)
                                .map(put -> put.queue() + " puts"),
                        history.all(Delivered.class).filter(Delivered::valid).map(run -> run.queue() + " deliveries"),
                        history.all(Event.Checkpoint.class)
                                .filter(Event.Checkpoint::saved)
                                .map(saved -> "checkpoints"),
                        history.all(Event.Cancel.class)
                                .filter(cancel -> cancel.outcome() == Outcome.APPLIED)
                                .map(cancel -> "cancels"),
                        history.all(Dead.class).map(dead -> "dead letters"),
                        history.all(Saw.class)
                                .map(saw -> saw.view().contains("replica") ? "replica changes" : "table changes"))
                .flatMap(names -> names));
    }

    static Map<String, Long> faults(History history) {
        return count(history.all(Fault.class).map(Fault::kind));
    }

    static List<String> gaps(History history) {
        List<String> gaps = new ArrayList<>();
        Map<String, Long> operations = operations(history);
        OPERATIONS.stream()
                .filter(name -> operations.getOrDefault(name, 0L) < FEWEST_OPERATIONS)
                .forEach(name -> gaps.add("Too few " + name + " to judge: " + operations.getOrDefault(name, 0L)));
        Map<String, Long> faults = faults(history);
        Stream.concat(ClientFaults.KINDS.stream(), ServerFaults.KINDS.stream())
                .filter(kind -> !faults.containsKey(kind))
                .forEach(kind -> gaps.add("No fault of this kind: " + kind));
        CLOSING_READINGS.forEach((type, due) -> {
            if (history.all(type).count() < due) {
                gaps.add("Missing closing readings of this kind: " + type.getSimpleName());
            }
        });
        return gaps;
    }

    private static Map<String, Long> count(Stream<String> names) {
        return names.collect(groupingBy(name -> name, TreeMap::new, counting()));
    }
}
