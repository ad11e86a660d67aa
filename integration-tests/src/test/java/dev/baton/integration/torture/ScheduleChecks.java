package dev.baton.integration.torture;

import dev.baton.integration.torture.Event.Finished;
import dev.baton.integration.torture.Event.Ran;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/** The promises of a schedule that owes a run for every second. Tokens give the order of the runs. */
final class ScheduleChecks {
    private ScheduleChecks() {}

    /** Slots went in order, each attempt was made once, and none followed the one that finished its slot. */
    static List<String> noneRepeated(History history) {
        List<String> violations = new ArrayList<>();
        Map<Long, Integer> finishedBy = new HashMap<>();
        history.all(Finished.class)
                .forEach(finished -> finishedBy.merge(finished.slot(), finished.attempt(), Math::min));
        Comparator<Ran> progress = Comparator.comparingLong(Ran::slot).thenComparingInt(Ran::attempt);
        Ran last = null;
        for (Ran run : history.all(Ran.class)
                .filter(ran -> !ran.returned())
                .sorted(Comparator.comparingLong(Ran::token))
                .toList()) {
            if (run.attempt() > finishedBy.getOrDefault(run.slot(), Integer.MAX_VALUE)) {
                violations.add("Ran after its slot was recorded as finished: " + run);
            } else if (last != null && progress.compare(last, run) >= 0) {
                violations.add("Ran again: " + run + " after " + last);
            }
            last = run;
        }
        return violations;
    }

    /** Some task got to its end for each slot before the last that began. */
    static List<String> noneDropped(History history) {
        LongSummaryStatistics slots =
                history.all(Ran.class).mapToLong(Ran::slot).summaryStatistics();
        Set<Long> done =
                history.all(Ran.class).filter(Ran::returned).map(Ran::slot).collect(Collectors.toSet());
        return LongStream.range(slots.getMin(), slots.getMax())
                .filter(slot -> !done.contains(slot))
                .mapToObj(slot -> "No task finished slot " + slot)
                .toList();
    }
}
