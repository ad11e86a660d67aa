package dev.baton.cli.queues;

import dev.baton.queues.WorkQueue;
import java.time.Duration;
import picocli.CommandLine.Command;

@Command(
        name = "queue",
        description = "Fill, work off, inspect and control a durable work queue.",
        subcommands = {
            QueuePutCommand.class,
            QueueWorkCommand.class,
            QueueCommand.Stats.class,
            PeekCommand.class,
            ControlCommands.Consumers.class,
            ControlCommands.Pause.class,
            ControlCommands.Resume.class,
            SettingsCommand.class,
            RemovalCommands.Cancel.class,
            RemovalCommands.Remove.class,
            RemovalCommands.Purge.class,
            RemovalCommands.Delete.class,
            DeadLettersCommand.class
        },
        footer = {
            "%nExamples:",
            "  ls *.png | baton queue put /queues/thumbs",
            "  baton queue work /queues/thumbs --until-empty -- sh -c './thumb \"$(cat)\"'"
        })
public final class QueueCommand {
    @Command(
            name = "stats",
            description = "Count a queue's items.",
            footer = {"%nExample:", "  baton queue stats /queues/mail --json"})
    static final class Stats extends ExistingQueueCommand {
        @Override
        void run(WorkQueue<byte[]> queue, Duration timeout) throws InterruptedException {
            QueueSection section = new QueueSection();
            section.addQueue(path, queue.stats(timeout));
            format.print(section.entries.get(0), () -> section.table().lines());
        }
    }
}
