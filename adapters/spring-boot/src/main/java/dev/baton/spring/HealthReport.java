package dev.baton.spring;

import dev.baton.election.CandidateState;
import dev.baton.registry.Registration;
import dev.baton.session.SessionManager;
import dev.baton.session.SessionState;
import dev.baton.session.internal.runtime.Text;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Baton's health in terms that suit either Boot. It is read from memory, and holds only election names and states, so
 * no secret can get in.
 */
record HealthReport(String status, Map<String, Object> details) {
    static HealthReport of(SessionManager session, Candidacies candidacies, @Nullable RouteLifecycle route) {
        Map<String, Object> details = new LinkedHashMap<>();
        SessionState state = session.state();
        details.put("session", Text.tag(state));
        // A suspended session has lost nothing yet. If it stays so, it expires and counts as down.
        boolean up = state == SessionState.CONNECTED || state == SessionState.SUSPENDED;

        Map<String, String> elections = new LinkedHashMap<>();
        candidacies.joined().forEach((name, election) -> elections.put(name, Text.tag(election.state())));
        if (!elections.isEmpty()) {
            details.put("elections", elections);
            up &= !elections.containsValue(Text.tag(CandidateState.FAILED));
        }

        if (route != null) {
            Optional<Registration.State> entry = route.state();
            details.put("route", entry.map(Text::tag).orElse("unregistered"));
            up &= entry.map(Registration.State.REGISTERED::equals).orElse(true);
        }
        return new HealthReport(up ? "UP" : "DOWN", details);
    }
}
