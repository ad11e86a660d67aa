package dev.baton.cli.queues;

import dev.baton.cli.common.Durations;
import dev.baton.cli.common.StatusSection;
import dev.baton.cli.common.Table;
import dev.baton.cli.common.VisitedNode;
import dev.baton.queues.Codec;
import dev.baton.queues.QueueStats;
import dev.baton.queues.WorkQueue;
import dev.baton.queues.internal.Settings;

/** The work queues in a status. */
public final class QueueSection extends StatusSection<QueueSection.Counts> {
    record Counts(String path, long ready, long inFlight, long delayed, long dead, long oldestAgeMillis) {}

    public QueueSection() {
        super("queues");
    }

    @Override
    public boolean isMarkedBy(byte[] data) {
        return Settings.FORMAT.matches(data);
    }

    @Override
    public boolean visit(VisitedNode node) throws InterruptedException {
        if (!isMarkedBy(node.content().data())) {
            return false;
        }
        WorkQueue.Builder<byte[]> builder = WorkQueue.builder(node.session(), node.path(), Codec.bytes());
        try (WorkQueue<byte[]> queue = builder.mustExist().build()) {
            addQueue(node.path(), queue.stats(node.timeLeft()));
        }
        return true;
    }

    void addQueue(String path, QueueStats stats) {
        long oldest = stats.oldestAge().toMillis();
        add(new Counts(path, stats.ready(), stats.inFlight(), stats.delayed(), stats.dead(), oldest), Counts::path);
    }

    @Override
    public Table table() {
        Table table = new Table("Work queues", "Path", "Ready", "In flight", "Delayed", "Dead", "Oldest");
        for (Counts queue : entries) {
            String oldest = queue.ready() == 0 ? "-" : Durations.age(queue.oldestAgeMillis());
            table.add(queue.path(), queue.ready(), queue.inFlight(), queue.delayed(), queue.dead(), oldest);
        }
        return table;
    }
}
