package dev.baton.registry.internal.table;

import dev.baton.registry.InstanceChange;
import dev.baton.registry.internal.model.ApiAccess;
import dev.baton.registry.internal.model.Instance;
import dev.baton.registry.internal.model.RouteIndex.Step;
import dev.baton.session.internal.runtime.Deadline;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A table's recent changes, bounded in age and number, and the cursors into them. Not thread-safe. */
public final class ChangeLog {
    private record Logged(long at, Step step) {}

    private final ApiAccess api;
    private final long retentionNanos;
    private final int capacity;
    private final Deque<Logged> recent = new ArrayDeque<>();
    private @Nullable String prefix;
    private long revision;

    public ChangeLog(ApiAccess api, Duration retention, int capacity) {
        this.api = api;
        this.retentionNanos = Deadline.nanos(retention);
        this.capacity = capacity;
    }

    /** Starts the log, or voids every cursor given so far. */
    public void restart(String uniqueId) {
        prefix = uniqueId + ".";
        revision = 0;
        recent.clear();
    }

    public void add(Step step, long now) {
        if (prefix != null) {
            revision++;
            recent.add(new Logged(now, step));
            trim(now);
        }
    }

    public String cursor() {
        return prefix + revision;
    }

    /** The changes merged for each instance, or empty if the log does not reach back to the cursor. */
    public Optional<List<InstanceChange>> since(String cursor, long now) {
        trim(now);
        long behind = revision - revisionOf(cursor);
        if (behind < 0 || behind > recent.size()) {
            return Optional.empty();
        }
        Map<Instance.Key, Step> merged = new LinkedHashMap<>();
        Iterator<Logged> backwards = recent.descendingIterator();
        for (long i = 0; i < behind; i++) {
            Step step = backwards.next().step();
            merged.merge(step.key(), step, (later, earlier) -> new Step(step.key(), earlier.before(), later.after()));
        }
        List<InstanceChange> changes = new ArrayList<>();
        for (Step step : merged.values()) {
            Instance before = step.before();
            Instance after = step.after();
            if (after != null && !after.equals(before)) {
                changes.add(
                        api.change(before == null ? InstanceChange.Type.REGISTER : InstanceChange.Type.UPDATE, after));
            } else if (after == null && before != null) {
                changes.add(api.change(InstanceChange.Type.REMOVE, before));
            }
        }
        Collections.reverse(changes);
        return Optional.of(changes);
    }

    /** For a cursor that this log did not give, a revision that it never had. */
    private long revisionOf(String cursor) {
        try {
            return prefix != null && cursor.startsWith(prefix) ? Long.parseLong(cursor.substring(prefix.length())) : -1;
        } catch (NumberFormatException garbage) {
            return -1;
        }
    }

    private void trim(long now) {
        while (!recent.isEmpty()
                && (recent.size() > capacity || now - recent.getFirst().at() > retentionNanos)) {
            recent.removeFirst();
        }
    }
}
