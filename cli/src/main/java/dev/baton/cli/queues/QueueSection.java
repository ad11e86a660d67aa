package dev.baton.cli.queues;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.baton.cli.common.Durations;
import dev.baton.cli.common.StatusSection;
import dev.baton.cli.common.Table;
import dev.baton.cli.common.VisitedNode;
import dev.baton.queues.Codec;
import dev.baton.queues.QueueStats;
import dev.baton.queues.WorkQueue;
import dev.baton.queues.internal.Settings;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The work queues in a status. */
public final class QueueSection extends StatusSection<QueueSection.Counts> {
    record Counts(
            String path,
            long ready,
            long inFlight,
            long delayed,
            long dead,
            long oldestAgeMillis,
            boolean paused,
            @JsonUnwrapped @Nullable QueueActivity activity) {}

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
            QueueStats stats = queue.stats(node.timeLeft());
            addQueue(node.path(), stats, QueueActivity.of(queue, stats, node.deadline()));
        }
        return true;
    }

    void addQueue(String path, QueueStats stats) {
        addQueue(path, stats, null);
    }

    private void addQueue(String path, QueueStats stats, @Nullable QueueActivity activity) {
        long oldest = stats.oldestAge().toMillis();
        add(
                new Counts(
                        path,
                        stats.ready(),
                        stats.inFlight(),
                        stats.delayed(),
                        stats.dead(),
                        oldest,
                        stats.isPaused(),
                        activity),
                Counts::path);
    }

    @Override
    public List<Table> tables() {
        Table consumers = QueueActivity.newTable();
        for (Counts queue : entries) {
            if (queue.paused()) {
                consumers.add(queue.path(), "paused", "", "", "", "", "");
            }
            Optional.ofNullable(queue.activity()).ifPresent(activity -> activity.addTo(consumers, queue.path()));
        }
        return List.of(table(), consumers);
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
