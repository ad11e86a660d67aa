package dev.baton.cli;

import dev.baton.queues.WorkQueue;
import java.time.Duration;
import java.util.List;
import picocli.CommandLine.Command;

@Command(
        name = "queue",
        description = "Fill, work off and inspect a durable work queue.",
        subcommands = {QueuePutCommand.class, QueueWorkCommand.class, QueueCommand.Stats.class, DeadLettersCommand.class
        },
        footer = {
            "%nExamples:",
            "  ls *.png | baton queue put /queues/thumbs",
            "  baton queue work /queues/thumbs --until-empty -- sh -c './thumb \"$(cat)\"'"
        })
final class QueueCommand {
    @Command(
            name = "stats",
            description = "Count a queue's items.",
            footer = {"%nExample:", "  baton queue stats /queues/mail --json"})
    static final class Stats extends ExistingQueueCommand {
        @Override
        void run(WorkQueue<byte[]> queue, Duration timeout) throws InterruptedException {
            Status.Depth depth = Status.Depth.of(path, queue.stats(timeout));
            format.print(depth, () -> StatusTables.queues(List.of(depth)).lines());
        }
    }
}
