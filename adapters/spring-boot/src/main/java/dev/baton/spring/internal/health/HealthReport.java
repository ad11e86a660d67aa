package dev.baton.spring.internal.health;

import dev.baton.session.SessionManager;
import dev.baton.session.SessionState;
import dev.baton.session.internal.runtime.Text;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Baton's health at one moment, in terms that suit either Boot. Not thread-safe. */
public final class HealthReport {
    private final Map<String, Object> details = new LinkedHashMap<>();
    private final Map<String, Map<String, Object>> groups = new HashMap<>();
    private boolean up = true;

    private HealthReport() {}

    public static HealthReport of(SessionManager session, List<HealthPart> parts) {
        HealthReport report = new HealthReport();
        SessionState state = session.state();
        // A suspended session has lost nothing yet. If it stays so, it expires and counts as down.
        report.add("session", Text.tag(state), state == SessionState.CONNECTED || state == SessionState.SUSPENDED);
        parts.forEach(part -> part.addTo(report));
        return report;
    }

    public void add(String name, String state, boolean isUp) {
        details.put(name, state);
        up &= isUp;
    }

    /** For one of several, such as one of the "elections". */
    public void add(String group, String name, String state, boolean isUp) {
        Map<String, Object> members = groups.computeIfAbsent(group, unused -> new TreeMap<>());
        members.put(name, state);
        details.put(group, members);
        up &= isUp;
    }

    public String status() {
        return up ? "UP" : "DOWN";
    }

    public Map<String, Object> details() {
        return details;
    }

    @Override
    public String toString() {
        return status() + " " + details;
    }
}
