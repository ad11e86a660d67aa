package dev.baton.schedules.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.schedules.Attempt;
import dev.baton.schedules.Timetable;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.LongRange;

class SlotsTest {
    @Property(tries = 300, seed = "16")
    void bisectionFindsTheLatestSlotInAFewSteps(
            @ForAll @LongRange(min = 1, max = 100_000) long interval,
            @ForAll @LongRange(max = 40_000_000_000L) long now) {
        AtomicInteger calls = new AtomicInteger();
        Timetable every = Timetable.every(Duration.ofMillis(interval));
        Slots slots = new Slots(new Timetable() {
            @Override
            public Optional<Instant> next(Instant after) {
                calls.incrementAndGet();
                return every.next(after);
            }

            @Override
            public String id() {
                return "counted";
            }
        });

        assertThat(slots.latest(0, now)).isEqualTo(now - now % interval);
        assertThat(calls).hasValueLessThan(40);
    }

    @Property(tries = 300, seed = "16")
    void anyTextSurvivesInTheHistoryAsOneShortLine(@ForAll String text) {
        AttemptRecord attempt =
                new AttemptRecord(1, false, 1, 3, AttemptRecord.storable(text), 2, 2, Attempt.Outcome.RUNNING, "");
        Orders orders = new Orders("every 1 s", 0, 1, 1, false, 0);
        Progress progress = Progress.startingAt(0, 1, orders)
                .began(attempt, "node")
                .ended(attempt.ended(3, Attempt.Outcome.FAILED, text.repeat(5)), 10);

        assertThat(Progress.parse("/p", progress.toBytes())).isEqualTo(progress);
        assertThat(progress.toBytes()).hasSizeLessThan(1_600);
    }
}
