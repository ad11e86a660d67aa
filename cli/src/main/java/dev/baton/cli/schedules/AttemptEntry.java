package dev.baton.cli.schedules;

import dev.baton.cli.common.Durations;
import dev.baton.cli.common.Table;
import dev.baton.schedules.Attempt;
import dev.baton.session.internal.runtime.Text;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An attempt as commands print it. Scripts read its fields, so they are only ever added to. */
record AttemptEntry(
        String slot,
        int attempt,
        boolean triggered,
        String label,
        String startedAt,
        long durationMillis,
        String outcome,
        boolean finishedSlot,
        @Nullable String error) {
    static AttemptEntry of(Attempt attempt) {
        boolean running = attempt.outcome() == Attempt.Outcome.RUNNING;
        return new AttemptEntry(
                attempt.slot().toString(),
                attempt.number(),
                attempt.isTriggered(),
                attempt.member(),
                attempt.startedAt().toString(),
                running
                        ? Durations.millisSince(attempt.startedAt())
                        : attempt.duration().toMillis(),
                Text.tag(attempt.outcome()),
                attempt.isFinal(),
                attempt.error().orElse(null));
    }

    static Table table(List<AttemptEntry> attempts) {
        Table table = new Table("Attempts", "Slot", "Attempt", "Who", "Started", "Took", "Outcome", "Error");
        for (AttemptEntry each : attempts) {
            String slot = each.slot() + (each.triggered() ? " (triggered)" : "");
            table.add(
                    slot,
                    each.attempt(),
                    Table.brief(each.label()),
                    each.startedAt(),
                    each.took(),
                    each.outcome(),
                    each.error() == null ? "" : each.error());
        }
        return table;
    }

    String took() {
        return durationMillis < 1_000 ? durationMillis + "ms" : Durations.age(durationMillis);
    }

    String describe() {
        return slot + ", attempt " + attempt + " by " + Table.brief(label) + ": " + outcome + ", " + took()
                + (error == null ? "" : " (" + error + ")");
    }
}
