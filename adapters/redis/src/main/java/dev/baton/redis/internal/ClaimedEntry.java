package dev.baton.redis.internal;

import dev.baton.queues.internal.ClaimedItem;
import dev.baton.queues.internal.Item;
import dev.baton.queues.internal.Settings;
import java.util.List;

/** One stream entry that a {@link PartitionWorker} holds. */
final class ClaimedEntry implements ClaimedItem {
    /** What is to become of an entry. The details are the arguments of {@code settle} in visit.lua, or none for an acknowledgement. */
    record Outcome(ClaimedEntry entry, List<Object> details, int bytes, Done done) {}

    final WorkerLease lease;
    final byte[] entryId;
    /** Whether a worker died holding it. */
    final boolean orphan;

    private final PartitionWorker worker;
    private final Item item;
    private volatile boolean settled;

    ClaimedEntry(PartitionWorker worker, WorkerLease lease, byte[] entryId, Item item, boolean orphan) {
        this.worker = worker;
        this.lease = lease;
        this.entryId = entryId;
        this.item = item;
        this.orphan = orphan;
    }

    @Override
    public Item item() {
        return item;
    }

    @Override
    public Settings settings() {
        return worker.settings();
    }

    @Override
    public boolean isValid() {
        return !settled && lease.isValid();
    }

    @Override
    public void ack(Done done) {
        settle(List.of(), 0, done);
    }

    @Override
    public void retry(Item next, long delayMillis, Done done) {
        if (settings().isOrdered()) {
            settle(List.of("retry", entryId, delayMillis, next.lastError(), next.attempts()), 0, done);
        } else {
            move("delay", delayMillis, next, done);
        }
    }

    @Override
    public void deadLetter(String error, Done done) {
        move("bury", item.id(), item.withAttempts(item.attempts() + 1).withLastError(error), done);
    }

    void release() {
        settle(List.of("release", entryId, orphan ? 1 : 0, "", 0), 0, error -> {});
    }

    private void move(String kind, Object detail, Item next, Done done) {
        byte[] record = RedisRecords.write(next);
        settle(List.of(kind, entryId, detail, record, 0), record.length, done);
    }

    private void settle(List<Object> details, int bytes, Done done) {
        settled = true;
        worker.addOutcome(new Outcome(this, details, bytes, done));
    }
}
