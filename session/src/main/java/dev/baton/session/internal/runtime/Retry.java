package dev.baton.session.internal.runtime;

import dev.baton.session.Subscription;
import java.util.random.RandomGenerator;

/** Tries one step again after each failure, a little later each time. At most one try is waiting. On the loop. */
public final class Retry implements Subscription {
    private final Loop loop;
    private final RandomGenerator random;
    private final Backoff backoff;
    private Subscription waiting = () -> {};
    private int failures;

    public Retry(Loop loop, RandomGenerator random, Backoff backoff) {
        this.loop = loop;
        this.random = random;
        this.backoff = backoff;
    }

    /** Counts a failure, and runs the step once its delay has passed, in place of any try that is waiting. */
    public void later(Runnable step) {
        waiting.close();
        waiting = loop.schedule(nextDelay(), step);
    }

    /** Counts a failure and gives its delay in nanoseconds, for a caller that does the waiting itself. */
    public long nextDelay() {
        return backoff.nanosAfter(++failures, random);
    }

    /** How often the step has failed in a row. */
    public int failures() {
        return failures;
    }

    /** Starts the delays again from the shortest. */
    public void succeeded() {
        failures = 0;
    }

    /** Drops the try that is waiting. The count stays, and {@link #later} may be called again. */
    @Override
    public void close() {
        waiting.close();
    }
}
