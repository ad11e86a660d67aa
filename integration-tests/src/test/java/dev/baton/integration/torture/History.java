package dev.baton.integration.torture;

import static java.util.Comparator.comparingLong;
import static java.util.stream.Collectors.groupingBy;

import dev.baton.integration.torture.Event.Held;
import dev.baton.integration.torture.Event.Problem;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/** The events of one round. Those of one process are in the order in which it recorded them. */
record History(List<Event> events) {
    static History read(Path directory) throws IOException {
        List<Event> events = new ArrayList<>();
        try (DirectoryStream<Path> journals = Files.newDirectoryStream(directory, "*" + Journal.ENDING)) {
            for (Path journal : journals) {
                String text = Files.readString(journal);
                // A kill can cut the last line short.
                text.substring(0, text.lastIndexOf('\n') + 1)
                        .lines()
                        .map(Journal::parse)
                        .forEach(events::add);
            }
        }
        return new History(events);
    }

    <T extends Event> Stream<T> all(Class<T> type) {
        return events.stream().filter(type::isInstance).map(type::cast);
    }

    /** For each recipe, the last record of each grant, in the order in which the grants began. */
    Map<String, List<Held>> grants() {
        Map<List<Object>, Held> last = new HashMap<>();
        all(Held.class)
                .forEach(held -> last.put(List.of(held.process(), held.recipe(), held.token(), held.from()), held));
        return last.values().stream().sorted(comparingLong(Held::from)).collect(groupingBy(Held::recipe));
    }

    List<String> violations() {
        return Stream.<Function<History, List<String>>>of(
                        GrantChecks::withinLimit,
                        GrantChecks::tokensRise,
                        GrantChecks::inArrivalOrder,
                        CounterCheck::noUpdateLost,
                        QueueChecks::nothingLost,
                        QueueChecks::storedOnce,
                        QueueChecks::keysInOrder,
                        ScheduleChecks::noneRepeated,
                        ScheduleChecks::noneDropped,
                        QueueChecks::cancelledNeverRan,
                        RouteChecks::converged,
                        RouteChecks::neverBackwards,
                        ShardChecks::noCheckpointLost,
                        ShardChecks::balanced,
                        LeakChecks::noNodes,
                        LeakChecks::noWatches,
                        LeakChecks::noThreads,
                        history -> history.all(Problem.class)
                                .map(problem -> problem.process() + ": " + problem.what())
                                .toList(),
                        Coverage::gaps)
                .flatMap(check -> check.apply(this).stream())
                .toList();
    }
}
