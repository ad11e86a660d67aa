package dev.baton.schedules.internal;

import static java.util.Objects.requireNonNull;

import dev.baton.schedules.Attempt.Outcome;
import dev.baton.session.internal.runtime.Meters;
import dev.baton.session.internal.runtime.RateLimitedLog;
import dev.baton.session.internal.runtime.Text;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** Counts and logs what one member does. Each event is reported by one member, so they add up across a fleet. */
final class RunReport {
    private final String path;
    private final RateLimitedLog log;
    private final Timer lateness;
    private final Timer duration;
    private final Counter missed;
    private final Counter givenUp;
    private final Map<Outcome, Counter> attempts = new EnumMap<>(Outcome.class);

    RunReport(Job job, Tags tags) {
        Meters meters = job.core().meters();
        path = job.nodes().path();
        log = job.core().log(RunReport.class);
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
        if (slots > 0) {
            missed.increment(slots);
            log.warn("The schedule at {} has passed over missed slots: {}", path, slots);
        }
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
        if (attempt.isFinal() && attempt.outcome() != Outcome.SUCCEEDED) {
            givenUp.increment();
            log.warn("The schedule at {} gives a slot up. {}: {}", path, attempt, attempt.problem());
        } else if (attempt.outcome() == Outcome.TIMED_OUT || attempt.outcome() == Outcome.LOST) {
            // A task that threw has been logged, with its stack.
            log.warn("The schedule at {} will retry a slot. {}: {}", path, attempt, attempt.problem());
        }
    }
}
