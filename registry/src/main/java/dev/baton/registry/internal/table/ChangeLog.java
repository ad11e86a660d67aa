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

/** A table's recent changes, bounded in age, number and memory, and the cursors into them. Not thread-safe. */
public final class ChangeLog {
    /** The log's memory for each change of its capacity, so that large records shorten it. */
    private static final long BYTES_PER_CHANGE = 2_000;

    private static final long LEAST_BYTES = 20_000_000;

    /** The bytes are those of the instance that the step replaced, which only the log keeps. */
    private record Logged(long at, Step step, long bytes) {}

    private final ApiAccess api;
    private final long retentionNanos;
    private final int capacity;
    private final Deque<Logged> recent = new ArrayDeque<>();
    private @Nullable String prefix;
    private long revision;
    private long bytes;

    public ChangeLog(ApiAccess api, Duration retention, int capacity) {
        this.api = api;
        this.retentionNanos = Deadline.nanos(retention);
        this.capacity = capacity;
    }

    /** Starts the log, or voids every cursor given so far. */
    public void restart(String uniqueId) {
        prefix = uniqueId + ".";
        revision = 0;
        bytes = 0;
        recent.clear();
    }

    public void add(Step step, long now) {
        if (prefix != null) {
            revision++;
            Instance replaced = step.before();
            recent.add(new Logged(now, step, replaced == null ? 0 : replaced.dataBytes()));
            bytes += recent.getLast().bytes();
            trim(now);
        }
    }

    public String cursor() {
        return prefix + revision;
    }

    /** The steps after the cursor, latest first, or empty if the log does not reach back to it. */
    public Optional<List<Step>> since(String cursor, long now) {
        trim(now);
        long behind = revision - revisionOf(cursor);
        if (behind < 0 || behind > recent.size()) {
            return Optional.empty();
        }
        List<Step> steps = new ArrayList<>((int) behind);
        Iterator<Logged> backwards = recent.descendingIterator();
        while (steps.size() < behind) {
            steps.add(backwards.next().step());
        }
        return Optional.of(steps);
    }

    /** One change for each instance that the steps leave different. Unlike the other methods, it needs no lock. */
    public List<InstanceChange> merge(List<Step> latestFirst) {
        Map<Instance.Key, Step> merged = new LinkedHashMap<>();
        for (Step step : latestFirst) {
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
        return changes;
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
        long mostBytes = Math.max(LEAST_BYTES, capacity * BYTES_PER_CHANGE);
        while (!recent.isEmpty()
                && (recent.size() > capacity
                        || bytes > mostBytes
                        || now - recent.getFirst().at() > retentionNanos)) {
            bytes -= recent.removeFirst().bytes();
        }
    }
}
