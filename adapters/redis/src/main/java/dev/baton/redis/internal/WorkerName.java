package dev.baton.redis.internal;

import dev.baton.queues.internal.StoredConsumer;
import java.time.Instant;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * How Redis knows a worker: {@code <store>-<number> <consumer> <since> <owner>}. Since the name says whose it is, nothing else
 * has to be stored or cleaned up. A worker of Baton 0.1 has only the first word.
 */
final class WorkerName {
    private static final Pattern FORM = Pattern.compile("\\S+ (\\S+) (\\d{1,18}) (.*)", Pattern.DOTALL);

    private WorkerName() {}

    /** What follows the first word in the names of one consumer's workers. */
    static String suffix(String consumer, long sinceMillis, String owner) {
        return " " + consumer + " " + sinceMillis + " " + owner;
    }

    static StoredConsumer consumerOf(String name) {
        Matcher parts = FORM.matcher(name);
        return parts.matches()
                ? new StoredConsumer(
                        parts.group(1),
                        Optional.of(parts.group(3)),
                        Optional.of(Instant.ofEpochMilli(Long.parseLong(parts.group(2)))))
                : new StoredConsumer(name, Optional.empty(), Optional.empty());
    }
}
