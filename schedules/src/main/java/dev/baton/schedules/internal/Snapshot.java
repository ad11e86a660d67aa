package dev.baton.schedules.internal;

import dev.baton.schedules.Attempt;
import dev.baton.schedules.Attempt.Outcome;
import dev.baton.schedules.ScheduleStatus;
import dev.baton.session.internal.runtime.Text;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * A schedule as one read found it.
 *
 * @param runnerAlive whether the {@code running} node existed
 */
record Snapshot(Orders orders, Progress progress, boolean runnerAlive, List<ScheduleStatus.Member> members)
        implements ScheduleStatus {

    /** An attempt whose member has gone shows as lost, even if no member is left to record that. */
    List<Attempt> history() {
        return progress.history().stream()
                .<Attempt>map(attempt -> attempt.outcome() == Outcome.RUNNING && !runnerAlive
                        ? attempt.ended(attempt.start(), Outcome.LOST, AttemptRecord.RUNNER_GONE)
                        : attempt)
                .toList();
    }

    @Override
    public String timetable() {
        return orders.timetable();
    }

    @Override
    public Instant since() {
        return Instant.ofEpochMilli(orders.since());
    }

    @Override
    public boolean isPaused() {
        return orders.paused();
    }

    @Override
    public Optional<Instant> nextSlot() {
        return Slots.instant(progress.nextSlot(orders));
    }

    @Override
    public Optional<Instant> nextRetry() {
        return Slots.instant(progress.retryAt());
    }

    @Override
    public Optional<Instant> triggered() {
        return Slots.instant(progress.awaitsTrigger(orders) ? orders.trigger() : Slots.NEVER);
    }

    @Override
    public Optional<Attempt> current() {
        return history().stream()
                .filter(attempt -> attempt.outcome() == Outcome.RUNNING)
                .findFirst();
    }

    @Override
    public Optional<Attempt> last() {
        return history().stream()
                .filter(attempt -> attempt.outcome() != Outcome.RUNNING)
                .findFirst();
    }

    @Override
    public Optional<Instant> lastSuccess() {
        return Slots.instant(progress.lastSuccess());
    }

    @Override
    public long missedSlots() {
        return progress.position().missed();
    }

    @Override
    public String toString() {
        return "ScheduleStatus[" + Text.quote(timetable()) + (isPaused() ? ", paused" : "") + ", next slot "
                + nextSlot().map(Instant::toString).orElse("none") + ", " + members.size() + " member(s), "
                + missedSlots() + " missed"
                + current().or(this::last).map(attempt -> ". " + attempt).orElse("") + "]";
    }
}
