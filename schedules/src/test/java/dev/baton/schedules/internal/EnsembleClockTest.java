package dev.baton.schedules.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.session.Subscription;
import dev.baton.session.internal.runtime.Loop;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class EnsembleClockTest {
    private long millis = -7;
    private int jumps;
    private final EnsembleClock clock = new EnsembleClock(new Loop() {
        @Override
        public long now() {
            return nanos();
        }

        @Override
        public long wallMillis() {
            throw new AssertionError("The member's own clock must play no part");
        }

        @Override
        public void execute(Runnable event) {
            event.run();
        }

        @Override
        public Subscription schedule(long delayNanos, Runnable event) {
            throw new AssertionError("The clock has no timer of its own");
        }
    });

    private long nanos() {
        return millis * 1_000_000;
    }

    private void reply(long mtime, long roundTrip) {
        long sentAt = nanos();
        millis += roundTrip;
        clock.learn(mtime, sentAt);
    }

    @BeforeEach
    void firstReading() {
        clock.onJump(() -> jumps++);
        assertThat(clock.isFresh(1_000)).isFalse();
        reply(50_000, 2);
    }

    @Test
    void goesOnFromAReadingUntilThatIsOldOrForgotten() {
        millis += 900;

        assertThat(clock.now()).isEqualTo(50_900);
        assertThat(clock.isFresh(1_000)).isTrue();
        assertThat(clock.isFresh(800)).isFalse();
        clock.forget();
        assertThat(clock.isFresh(1_000)).isFalse();
    }

    @Test
    void slowReplyDoesNotSetItBack() {
        reply(50_001, 800);

        assertThat(clock.now()).isBetween(50_795L, 50_800L);
        assertThat(jumps).isZero();
    }

    @ParameterizedTest
    @ValueSource(longs = {49_000, 51_000})
    void followsTheEnsembleEitherWayAndTellsOfIt(long mtime) {
        reply(mtime, 2);

        assertThat(clock.now()).isEqualTo(mtime);
        assertThat(jumps).isEqualTo(1);
    }
}
