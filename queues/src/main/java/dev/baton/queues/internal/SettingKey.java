package dev.baton.queues.internal;

import dev.baton.queues.WorkQueue;
import dev.baton.session.InvalidInputException;
import java.time.Duration;

/** Each number that is stored with a queue. A default of zero means "none". */
public enum SettingKey {
    PARTITIONS("partitions", 0, 1, 128),
    CAPACITY("capacity", 0, 1, 1_000_000_000),
    MAX_ATTEMPTS("maxAttempts", 10, 1, Integer.MAX_VALUE),
    FIRST_BACKOFF("firstBackoffMillis", 1_000, 0, Duration.ofDays(366).toMillis()),
    LONGEST_BACKOFF("longestBackoffMillis", 60_000, 0, Duration.ofDays(366).toMillis()),
    RETENTION("deadLetterRetentionMillis", 0, 1, Duration.ofDays(3660).toMillis()),
    PRIORITIES("priorities", 1, 1, WorkQueue.MAX_PRIORITIES),
    DEDUPLICATION_WINDOW("deduplicationWindowMillis", 0, 1, Duration.ofDays(366).toMillis()),
    DEDUPLICATION_LIMIT("deduplicationLimit", 1_000_000, 1, 1_000_000_000);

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

    /** Baton 0.1 refuses a queue with a setting that it does not know, so later ones are stored only where they are used. */
    boolean isAlwaysStored() {
        return compareTo(RETENTION) <= 0;
    }

    /** Whether a running queue can go from one value to the other. */
    boolean canChange(long from, long to) {
        return switch (this) {
            case MAX_ATTEMPTS, FIRST_BACKOFF, LONGEST_BACKOFF, RETENTION -> true;
            case CAPACITY -> (from == 0) == (to == 0);
            case PARTITIONS, PRIORITIES, DEDUPLICATION_WINDOW, DEDUPLICATION_LIMIT -> from == to;
        };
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
