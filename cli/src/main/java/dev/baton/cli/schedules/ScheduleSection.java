package dev.baton.cli.schedules;

import static java.util.Objects.requireNonNullElse;

import dev.baton.cli.common.StatusSection;
import dev.baton.cli.common.Table;
import dev.baton.cli.common.VisitedNode;
import dev.baton.schedules.Schedule;
import dev.baton.schedules.ScheduleStatus;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The schedules in a status. */
public final class ScheduleSection extends StatusSection<ScheduleSection.Entry> {
    record MemberEntry(String label, String timetable) {}

    record Entry(
            String path,
            String timetable,
            String since,
            boolean paused,
            @Nullable String nextSlot,
            @Nullable String nextRetry,
            @Nullable String triggered,
            @Nullable AttemptEntry current,
            @Nullable AttemptEntry last,
            @Nullable String lastSuccess,
            long missedSlots,
            List<MemberEntry> members) {
        static Entry of(String path, ScheduleStatus status) {
            return new Entry(
                    path,
                    status.timetable(),
                    status.since().toString(),
                    status.isPaused(),
                    status.nextSlot().map(Instant::toString).orElse(null),
                    status.nextRetry().map(Instant::toString).orElse(null),
                    status.triggered().map(Instant::toString).orElse(null),
                    status.current().map(AttemptEntry::of).orElse(null),
                    status.last().map(AttemptEntry::of).orElse(null),
                    status.lastSuccess().map(Instant::toString).orElse(null),
                    status.missedSlots(),
                    status.members().stream()
                            .map(member -> new MemberEntry(member.clientName(), member.timetable()))
                            .toList());
        }

        String state() {
            if (current != null) {
                return "running";
            } else if (paused) {
                return "paused";
            } else if (members.isEmpty()) {
                return "no members";
            }
            return nextRetry == null ? "waiting" : "retrying";
        }

        /** All of it, one fact on each line. */
        List<String> lines() {
            List<String> lines = new ArrayList<>();
            addLine(lines, "Timetable", timetable + ", since " + since);
            addLine(lines, "State", state() + (paused && current != null ? ", and paused" : ""));
            addLine(lines, "Current", current == null ? null : current.describe());
            addLine(lines, "Next retry", nextRetry);
            addLine(lines, "Triggered", triggered);
            addLine(lines, "Next slot", requireNonNullElse(nextSlot, "none"));
            addLine(lines, "Last", last == null ? null : last.describe());
            addLine(lines, "Last success", requireNonNullElse(lastSuccess, "never"));
            addLine(lines, "Missed slots", Long.toString(missedSlots));
            for (MemberEntry member : members) {
                addLine(
                        lines,
                        "Member",
                        member.label()
                                + (member.timetable().equals(timetable)
                                        ? ""
                                        : ", standing by with " + member.timetable()));
            }
            return lines;
        }

        private static void addLine(List<String> lines, String name, @Nullable String value) {
            if (value != null) {
                lines.add("%-14s%s".formatted(name, value));
            }
        }
    }

    public ScheduleSection() {
        super("schedules");
    }

    @Override
    public boolean visit(VisitedNode node) throws InterruptedException {
        boolean likely = node.isParentBelowRoot() && node.children().contains("orders");
        if (!likely || !Schedule.existsAt(node.session(), node.path(), node.timeLeft())) {
            return false;
        }
        add(Entry.of(node.path(), Schedule.control(node.session(), node.path()).status(node.timeLeft())), Entry::path);
        return true;
    }

    @Override
    public Table table() {
        Table table = new Table("Schedules", "Path", "State", "Timetable", "Next", "Who", "Last", "Members");
        for (Entry schedule : entries) {
            AttemptEntry last = schedule.last();
            AttemptEntry newest = schedule.current() == null ? last : schedule.current();
            table.add(
                    schedule.path(),
                    schedule.state(),
                    Table.brief(schedule.timetable()),
                    requireNonNullElse(schedule.nextRetry(), requireNonNullElse(schedule.nextSlot(), "none")),
                    newest == null ? "" : Table.brief(newest.label()),
                    last == null ? "" : last.outcome(),
                    schedule.members().size());
        }
        return table;
    }
}
