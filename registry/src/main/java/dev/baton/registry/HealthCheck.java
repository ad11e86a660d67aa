package dev.baton.registry;

import static java.util.Objects.requireNonNull;

import dev.baton.session.InvalidInputException;
import dev.baton.session.internal.runtime.Text;
import java.time.Duration;
import java.util.concurrent.Callable;

/**
 * A test of the user's that a registration follows: while it fails, the endpoint is stored as draining, so callers pass it
 * over. A check fails by returning false, by throwing, or by not answering within its interval.
 *
 * <p>Immutable. The check runs on the callback executor, never twice at once for one registration, and is not interrupted.
 */
public final class HealthCheck {
    private static final Duration SHORTEST_INTERVAL = Duration.ofMillis(10);

    final Duration interval;
    final Callable<Boolean> check;
    final int maxFailures;

    private HealthCheck(Duration interval, Callable<Boolean> check, int maxFailures) {
        this.interval = interval;
        this.check = check;
        this.maxFailures = maxFailures;
    }

    /**
     * A check that begins once in each interval.
     *
     * @throws InvalidInputException if the interval is below 10 ms
     */
    public static HealthCheck every(Duration interval, Callable<Boolean> check) {
        if (interval.compareTo(SHORTEST_INTERVAL) < 0) {
            throw new InvalidInputException(
                    "A health check's interval must be at least 10 ms, not " + Text.of(interval));
        }
        return new HealthCheck(interval, requireNonNull(check, "check"), 1);
    }

    /** After how many failures in a row a healthy endpoint drains: 1 by default. One pass always brings it back. */
    public HealthCheck withMaxFailures(int failures) {
        if (failures < 1) {
            throw new InvalidInputException("maxFailures must be at least 1, not " + failures);
        }
        return new HealthCheck(interval, check, failures);
    }
}
