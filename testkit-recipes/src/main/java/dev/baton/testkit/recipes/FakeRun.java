package dev.baton.testkit.recipes;

import static java.util.Objects.requireNonNull;

import dev.baton.schedules.Run;
import java.time.Instant;

/** A schedule's run with no server behind it. Each {@code with} method makes a new one that stands. Thread-safe. */
public final class FakeRun extends FakeGrant implements Run {
    private final Instant slot;
    private final int attempt;

    private FakeRun(Instant slot, int attempt, long token) {
        super(token);
        this.slot = slot;
        this.attempt = attempt;
    }

    /** The first attempt at a slot, with token 1. */
    public static FakeRun at(Instant slot) {
        return new FakeRun(requireNonNull(slot, "slot"), 1, 1);
    }

    public FakeRun withAttempt(int attempt) {
        return new FakeRun(slot, FakeDelivery.checkedAttempt(attempt), token());
    }

    public FakeRun withToken(long token) {
        return new FakeRun(slot, attempt, token);
    }

    @Override
    public Instant slot() {
        return slot;
    }

    @Override
    public int attempt() {
        return attempt;
    }
}
