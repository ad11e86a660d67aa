package dev.baton.cli.queues;

import dev.baton.cli.common.Durations;
import dev.baton.cli.common.Table;
import dev.baton.queues.ConsumerInfo;
import dev.baton.queues.WorkQueue;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;

/** The commands that show a queue's consumers, and hold them. */
final class ControlCommands {
    private ControlCommands() {}

    record Consumer(
            String id, @Nullable String label, @Nullable String joinedAt) {
        static Consumer of(ConsumerInfo consumer) {
            return new Consumer(
                    consumer.id(),
                    consumer.clientName().orElse(null),
                    consumer.joinedAt().map(Instant::toString).orElse(null));
        }
    }

    static String age(Instant since) {
        return Durations.age(Durations.millisSince(since));
    }

    @Command(
            name = "consumers",
            description = "Show who consumes a queue.",
            footer = {"%nExample:", "  baton queue consumers /queues/mail"})
    static final class Consumers extends ExistingQueueCommand {
        @Override
        void run(WorkQueue<byte[]> queue, Duration timeout) throws InterruptedException {
            List<ConsumerInfo> consumers = queue.control().consumers(timeout);
            Table table = new Table("Consumers", "Id", "Client", "Age");
            for (ConsumerInfo consumer : consumers) {
                table.add(
                        consumer.id(),
                        Table.brief(consumer.clientName().orElse("(Baton 0.1)")),
                        consumer.joinedAt().map(ControlCommands::age).orElse("-"));
            }
            format.print(
                    consumers.stream().map(Consumer::of).toList(),
                    () -> consumers.isEmpty() ? List.of("No consumers of " + path) : table.lines());
        }
    }

    @Command(
            name = "pause",
            description = "Have every consumer take no more items. Puts go on.",
            footer = {"%nExample:", "  baton queue pause /queues/mail"})
    static final class Pause extends ExistingQueueCommand {
        @Override
        void run(WorkQueue<byte[]> queue, Duration timeout) throws InterruptedException {
            queue.control().pause(timeout);
            format.print(
                    Map.of("paused", true), () -> List.of("Paused " + path + ". Items in flight may still finish"));
        }
    }

    @Command(
            name = "resume",
            description = "End a pause.",
            footer = {"%nExample:", "  baton queue resume /queues/mail"})
    static final class Resume extends ExistingQueueCommand {
        @Override
        void run(WorkQueue<byte[]> queue, Duration timeout) throws InterruptedException {
            queue.control().resume(timeout);
            format.print(Map.of("paused", false), () -> List.of("Resumed " + path));
        }
    }
}
