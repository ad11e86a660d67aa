package dev.baton.integration.torture;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

import dev.baton.integration.torture.Event.Increment;
import dev.baton.integration.torture.Event.Outcome;
import dev.baton.integration.torture.Event.Total;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Holders read a counter and write one more with no version, so that nothing but the fence protects it. */
final class CounterCheck {
    private CounterCheck() {}

    static List<String> noUpdateLost(History history) {
        List<String> violations = new ArrayList<>();
        history.all(Total.class).forEach(total -> {
            Map<Outcome, List<Long>> values = history.all(Increment.class)
                    .filter(increment -> increment.counter().equals(total.counter()))
                    .collect(groupingBy(Increment::outcome, mapping(Increment::value, toList())));
            List<Long> applied = values.getOrDefault(Outcome.APPLIED, List.of());
            int atMost = values.getOrDefault(Outcome.STARTED, List.of()).size()
                    - values.getOrDefault(Outcome.REFUSED, List.of()).size();
            if (total.value() != total.version() || Set.copyOf(applied).size() < applied.size()) {
                violations.add("An update overwrote another: " + total);
            }
            if (total.version() < applied.size() || total.version() > atMost) {
                violations.add("From " + applied.size() + " to " + atMost + " writes were applied, but: " + total);
            }
        });
        return violations;
    }
}
