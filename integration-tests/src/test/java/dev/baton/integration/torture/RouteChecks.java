package dev.baton.integration.torture;

import dev.baton.integration.torture.Event.Saw;
import dev.baton.integration.torture.Event.Showed;
import dev.baton.integration.torture.Event.Wanted;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The promises of route tables and of the replicas that their deltas feed. */
final class RouteChecks {
    private RouteChecks() {}

    /** Each view ended with just the instances that the living providers wanted, at their last revisions. */
    static List<String> converged(History history) {
        List<String> violations = new ArrayList<>();
        history.all(Showed.class).forEach(view -> {
            Map<String, Long> wanted = new TreeMap<>();
            history.all(Wanted.class).forEach(provider -> wanted.putAll(provider.instances()));
            wanted.keySet().removeIf(instance -> !instance.startsWith(view.scope()));
            if (!view.instances().equals(wanted)) {
                violations.add("Did not converge on " + wanted + ": " + view);
            }
        });
        return violations;
    }

    static List<String> neverBackwards(History history) {
        List<String> violations = new ArrayList<>();
        Map<List<String>, Saw> last = new HashMap<>();
        history.all(Saw.class).forEach(saw -> {
            Saw before = last.put(List.of(saw.view(), saw.instance()), saw);
            if (before != null && before.revision() > saw.revision()) {
                violations.add("Moved backwards from " + before + " to " + saw);
            }
        });
        return violations;
    }
}
