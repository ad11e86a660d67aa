package dev.baton.schedules.internal;

import static java.util.Objects.requireNonNull;

import dev.baton.schedules.Attempt.Outcome;
import dev.baton.session.internal.runtime.Meters;
import dev.baton.session.internal.runtime.Text;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** One member's counters and timers. Each event is counted by one member, so they add up across a fleet. */
final class ScheduleMeters {
    private final Timer lateness;
    private final Timer duration;
    private final Counter missed;
    private final Counter givenUp;
    private final Map<Outcome, Counter> attempts = new EnumMap<>(Outcome.class);

    ScheduleMeters(Meters meters, Tags tags) {
        lateness = meters.timer("baton.schedule.lateness", "Time from a slot to the start of its first attempt", tags);
        duration = meters.timer("baton.schedule.duration", "Time that attempts took", tags);
        missed = meters.counter("baton.schedule.slots.missed", "Slots that were passed over", tags);
        givenUp = meters.counter("baton.schedule.slots.failed", "Slots whose last attempt did not succeed", tags);
        for (Outcome outcome : EnumSet.complementOf(EnumSet.of(Outcome.RUNNING))) {
            Tags tagged = tags.and("outcome", Text.tag(outcome));
            attempts.put(outcome, meters.counter("baton.schedule.attempts", "Attempts that ended", tagged));
        }
    }

    void began(AttemptRecord attempt, long time, int passedOver) {
        if (attempt.number() == 1 && !attempt.isTriggered()) {
            lateness.record(Math.max(0, time - attempt.slotTime()), TimeUnit.MILLISECONDS);
        }
        missed(passedOver);
    }

    void missed(int slots) {
        missed.increment(slots);
    }

    void ended(AttemptRecord attempt) {
        duration.record(attempt.duration());
        count(attempt);
    }

    /** For another member's attempt, whose duration is not known. */
    void lost(AttemptRecord attempt) {
        count(attempt);
    }

    private void count(AttemptRecord attempt) {
        requireNonNull(attempts.get(attempt.outcome())).increment();
        if (attempt.finishedSlot() && attempt.outcome() != Outcome.SUCCEEDED) {
            givenUp.increment();
        }
    }
}
