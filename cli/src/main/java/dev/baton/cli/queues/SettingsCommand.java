package dev.baton.cli.queues;

import dev.baton.cli.common.Failure;
import dev.baton.cli.common.Table;
import dev.baton.cli.common.Terminal;
import dev.baton.queues.QueueSettings;
import dev.baton.queues.SettingsUpdate;
import dev.baton.queues.WorkQueue;
import dev.baton.session.internal.runtime.Text;
import java.time.Duration;
import java.util.Objects;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "settings",
        description = "Show a queue's settings, or change some while it runs.",
        footer = {"%nExample:", "  baton queue settings /queues/mail --max-attempts 20"})
final class SettingsCommand extends ExistingQueueCommand {
    record Shown(
            @Nullable Integer partitions,
            int priorities,
            @Nullable Integer capacity,
            int maxAttempts,
            long firstBackoffMillis,
            long longestBackoffMillis,
            @Nullable Long deadLetterRetentionMillis,
            @Nullable Long deduplicationWindowMillis,
            int deduplicationLimit) {}

    @Option(names = "--max-attempts", paramLabel = "N", description = "Tries before an item is a dead letter.")
    @Nullable
    Integer maxAttempts;

    @Option(names = "--backoff", paramLabel = "TIME", description = "The first wait before a retry.")
    @Nullable
    Duration firstBackoff;

    @Option(names = "--longest-backoff", paramLabel = "TIME", description = "The longest wait before a retry.")
    @Nullable
    Duration longestBackoff;

    @Option(
            names = "--capacity",
            paramLabel = "N",
            description = "The most items. Only for a queue that has a capacity.")
    @Nullable
    Integer capacity;

    @Option(names = "--dead-letter-retention", paramLabel = "TIME", description = "How long dead letters are kept.")
    @Nullable
    Duration retention;

    @Option(names = "--keep-dead-letters", description = "Keep dead letters for ever.")
    boolean forEver;

    @Override
    void check() {
        if (forEver && retention != null) {
            throw Failure.usage("Give either --dead-letter-retention or --keep-dead-letters");
        }
    }

    @Override
    void run(WorkQueue<byte[]> queue, Duration timeout) throws InterruptedException {
        QueueSettings stored = queue.settings(timeout);
        SettingsUpdate update = updateOf(stored);
        print(update.equals(SettingsUpdate.NONE) ? stored : queue.control().updateSettings(update, timeout));
    }

    private SettingsUpdate updateOf(QueueSettings stored) {
        SettingsUpdate update = forEver ? SettingsUpdate.NONE.withoutDeadLetterRetention() : SettingsUpdate.NONE;
        if (retention != null) {
            update = update.withDeadLetterRetention(retention);
        }
        if (maxAttempts != null) {
            update = update.withMaxAttempts(maxAttempts);
        }
        if (capacity != null) {
            update = update.withCapacity(capacity);
        }
        if (firstBackoff != null || longestBackoff != null) {
            update = update.withBackoff(
                    Objects.requireNonNullElse(firstBackoff, stored.firstBackoff()),
                    Objects.requireNonNullElse(longestBackoff, stored.longestBackoff()));
        }
        return update;
    }

    private void print(QueueSettings settings) {
        Shown shown = new Shown(
                orNull(settings.partitions()),
                settings.priorities(),
                orNull(settings.capacity()),
                settings.maxAttempts(),
                settings.firstBackoff().toMillis(),
                settings.longestBackoff().toMillis(),
                settings.deadLetterRetention().map(Duration::toMillis).orElse(null),
                settings.deduplicationWindow().map(Duration::toMillis).orElse(null),
                settings.deduplicationLimit());
        Table table = new Table("Settings", "Setting", "Value");
        table.add("partitions", Objects.toString(shown.partitions(), "none"));
        table.add("priorities", settings.priorities());
        table.add("capacity", Objects.toString(shown.capacity(), "none"));
        table.add("max attempts", settings.maxAttempts());
        table.add("backoff", Text.of(settings.firstBackoff()) + " to " + Text.of(settings.longestBackoff()));
        table.add(
                "dead letter retention",
                settings.deadLetterRetention().map(Text::of).orElse("for ever"));
        table.add(
                "de-duplication",
                settings.deduplicationWindow()
                        .map(window ->
                                Text.of(window) + ", up to " + Terminal.count(settings.deduplicationLimit(), "id"))
                        .orElse("none"));
        format.print(shown, table::lines);
    }

    private static @Nullable Integer orNull(OptionalInt value) {
        return value.isPresent() ? value.getAsInt() : null;
    }
}
