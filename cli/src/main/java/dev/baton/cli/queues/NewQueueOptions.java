package dev.baton.cli.queues;

import dev.baton.queues.WorkQueue;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The settings that a queue is created with. An existing queue must agree with those that are given. */
final class NewQueueOptions {
    private static final Duration LONGEST_BACKOFF = Duration.ofMinutes(1);

    @Option(
            names = "--partitions",
            paramLabel = "N",
            description = "New queue: keep each key's items in order, in N partitions.")
    @Nullable
    Integer partitions;

    @Option(names = "--priorities", paramLabel = "N", description = "New queue: have N levels of priority, up to 10.")
    @Nullable
    Integer priorities;

    @Option(
            names = "--deduplication-window",
            paramLabel = "TIME",
            description = "New queue: remember de-duplication ids for this long.")
    @Nullable
    Duration deduplicationWindow;

    @Option(names = "--capacity", paramLabel = "N", description = "New queue: hold at most N items.")
    @Nullable
    Integer capacity;

    @Option(
            names = "--max-attempts",
            paramLabel = "N",
            description = "New queue: tries before an item is a dead letter. Default: 10.")
    @Nullable
    Integer maxAttempts;

    @Option(
            names = "--backoff",
            paramLabel = "TIME",
            description = "New queue: the first wait before a retry, which doubles up to 1m. Default: 1s.")
    @Nullable
    Duration backoff;

    WorkQueue.Builder<byte[]> builder(QueueStore store, String path) {
        WorkQueue.Builder<byte[]> builder = store.builder(path);
        Optional.ofNullable(partitions).ifPresent(builder::partitions);
        Optional.ofNullable(priorities).ifPresent(builder::priorities);
        Optional.ofNullable(deduplicationWindow).ifPresent(builder::deduplicationWindow);
        Optional.ofNullable(capacity).ifPresent(builder::capacity);
        Optional.ofNullable(maxAttempts).ifPresent(builder::maxAttempts);
        if (backoff != null) {
            builder.backoff(backoff, Collections.max(List.of(backoff, LONGEST_BACKOFF)));
        }
        return builder;
    }
}
