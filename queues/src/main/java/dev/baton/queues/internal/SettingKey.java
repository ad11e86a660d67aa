package dev.baton.queues.internal;

import dev.baton.session.InvalidInputException;
import java.time.Duration;

/** Each number that is stored with a queue. A default of zero means "none". */
public enum SettingKey {
    PARTITIONS("partitions", 0, 1, 128),
    CAPACITY("capacity", 0, 1, 1_000_000_000),
    MAX_ATTEMPTS("maxAttempts", 10, 1, Integer.MAX_VALUE),
    FIRST_BACKOFF("firstBackoffMillis", 1_000, 0, Duration.ofDays(366).toMillis()),
    LONGEST_BACKOFF("longestBackoffMillis", 60_000, 0, Duration.ofDays(366).toMillis()),
    RETENTION("deadLetterRetentionMillis", 0, 1, Duration.ofDays(3660).toMillis());

    final String label;
    final long fallback;
    private final long least;
    private final long most;

    SettingKey(String label, long fallback, long least, long most) {
        this.label = label;
        this.fallback = fallback;
        this.least = least;
        this.most = most;
    }

    boolean allows(long value) {
        return value >= least && value <= most;
    }

    long checked(long value) {
        if (!allows(value)) {
            throw new InvalidInputException(label + " must be from " + least + " to " + most + ", not " + value);
        }
        return value;
    }
}
