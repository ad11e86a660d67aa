package dev.baton.queues.internal.zk.consume;

import dev.baton.queues.internal.ClaimedItem;
import dev.baton.queues.internal.Item;
import dev.baton.queues.internal.ItemSink;
import dev.baton.queues.internal.PoisonPolicy;
import dev.baton.queues.internal.Settings;
import dev.baton.queues.internal.zk.store.ItemRange;
import dev.baton.queues.internal.zk.store.Layout;
import dev.baton.queues.internal.zk.store.QueueNodes;
import dev.baton.queues.internal.zk.store.Records;
import dev.baton.session.internal.recipe.LeasedGrant;
import dev.baton.session.internal.wire.Op;
import dev.baton.session.internal.wire.Request;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * A consumer's hold on one range of items, from reading them until each is settled or given back. It offers them to
 * the sink, and turns their outcomes into {@link PendingWrites}. Its fields run ahead of the store: they describe the claim as
 * it will be once those writes apply.
 *
 * <p>The claim's node covers every item that is neither settled nor returned, and is deleted with the last of them. Items
 * start in order, so those given back are always the last ones. In an ordered queue an item starts only when the outcome
 * of the one before is stored. On the loop.
 */
final class Claim {
    /** The consumer that holds it. */
    record Holder(
            QueueNodes queue,
            FollowedState state,
            ItemSink sink,
            PendingWrites pending,
            LeasedGrant grant,
            String id,
            Listener listener) {
        Settings settings() {
            return state.current().settings();
        }
    }

    interface Listener {
        /** There is a new pending write. */
        void writeAdded();

        /** The write that ends the claim is pending. */
        void closed();

        /** That write is stored. */
        void removed(ItemRange range);
    }

    private final Holder holder;
    private final Layout layout;
    private final boolean ordered;
    private final List<Entry> entries = new ArrayList<>();
    private ItemRange range;
    private int offered;
    private int unsettled;

    /** Throws if an item is of a newer format. */
    Claim(Holder holder, ItemRange range, List<String> paths, List<Optional<Request.Node>> nodes) {
        this.holder = holder;
        this.layout = holder.queue().layout();
        this.ordered = holder.settings().isOrdered();
        this.range = range;
        for (int i = 0; i < paths.size(); i++) {
            if (nodes.get(i).isPresent()) {
                entries.add(
                        new Entry(range.from() + i, paths.get(i), nodes.get(i).get()));
            }
        }
        unsettled = entries.size();
    }

    /** Gives back a range that was claimed but cannot be read. */
    static void giveBackUnread(Holder holder, ItemRange range) {
        Layout layout = holder.queue().layout();
        List<Op> ops = List.of(
                Op.delete(layout.claim(range, holder.id())),
                QueueNodes.create(layout.returned(range), Op.NO_DATA),
                layout.signalReady());
        holder.pending().add(new ArrayList<>(ops), stored -> {});
    }

    /** Offers its items to the sink, or gives them all back if they are not wanted after all. */
    void start(boolean wanted) {
        int deletedByHand = range.size() - entries.size();
        List<Op> ops = new ArrayList<>(holder.state().current().countFinished(deletedByHand));
        if (!wanted || entries.isEmpty()) {
            giveBack(range.from(), ops, range.crashes(), 0, stored -> {});
            return;
        }
        if (!ops.isEmpty()) {
            holder.pending().add(ops, stored -> {});
        }
        offerNext();
    }

    private void offerNext() {
        List<ClaimedItem> items = new ArrayList<>();
        int end = ordered ? Math.min(offered + 1, entries.size()) : entries.size();
        while (offered < end) {
            Entry entry = entries.get(offered++);
            if (ordered && (!entry.isValid() || holder.state().current().paused())) {
                entry.release();
            } else if (!entry.readable) {
                holder.sink().deadLetter(entry, Records.NOT_AN_ITEM);
            } else if (PoisonPolicy.isPoison(range.crashes(), entry.item.attempts(), holder.settings())) {
                entry.started = false;
                holder.sink().deadLetter(entry, "Its consumer died, or lost its session, while handling it");
            } else {
                items.add(entry);
            }
        }
        if (!items.isEmpty() && range.isSuspect()) {
            holder.sink().offerFirst(items.get(0));
        } else if (!items.isEmpty()) {
            holder.sink().offer(items);
        }
    }

    /** Gives back each of these items, with those behind it in its claim. */
    static void release(List<ClaimedItem> items) {
        for (ClaimedItem claimed : items) {
            ((Entry) claimed).release();
        }
    }

    /** Returns the items from this offset on, and shortens the claim's node to those before it. */
    private void giveBack(int from, List<Op> ops, int crashes, long waitMillis, ClaimedItem.Done done) {
        List<Integer> offsets = new ArrayList<>();
        while (!entries.isEmpty() && entries.get(entries.size() - 1).offset >= from) {
            Entry last = entries.remove(entries.size() - 1);
            if (!last.settled) {
                unsettled--;
                offsets.add(0, last.offset);
            }
        }
        long notBefore = waitMillis == 0 ? 0 : now() + waitMillis;
        for (ItemRange part : range.part(from, range.to(), crashes, notBefore).holding(offsets)) {
            ops.add(QueueNodes.create(layout.returned(part), Backoffs.record(waitMillis, holder.settings())));
        }
        ops.add(layout.signalReady());
        if (unsettled > 0) {
            ops.add(Op.delete(layout.claim(range, holder.id())));
            range = range.part(range.from(), from);
            ops.add(QueueNodes.create(layout.claim(range, holder.id()), Op.NO_DATA));
        }
        record(ops, done);
    }

    private void record(List<Op> ops, ClaimedItem.Done done) {
        boolean last = unsettled == 0;
        if (last) {
            ops.add(Op.delete(layout.claim(range, holder.id())));
            if (ordered) {
                ops.add(layout.signalReady());
            }
            holder.listener().closed();
        }
        ClaimedItem.Done thenContinue = error -> {
            done.accept(error);
            if (error == null && last) {
                holder.listener().removed(range);
            } else if (error == null && unsettled > 0) {
                offerNext();
            }
        };
        holder.pending().add(ops, last || ordered ? thenContinue : done);
        holder.listener().writeAdded();
    }

    private void countFinished(List<Op> ops) {
        ops.addAll(holder.state().current().countFinished(1));
    }

    private long now() {
        return holder.queue().core().loop().wallMillis();
    }

    private final class Entry implements ClaimedItem {
        private final int offset;
        private final String path;
        private final Item item;
        private final boolean readable;
        private boolean started = true;
        private boolean settled;

        Entry(int offset, String path, Request.Node node) {
            Item stored = Records.item(path, node.data());
            this.offset = offset;
            this.path = path;
            this.readable = stored != null;
            this.item = stored == null
                    ? Records.foreign(path, node)
                    : stored.withAttempts(stored.attempts() + range.crashes());
        }

        @Override
        public Item item() {
            return item;
        }

        @Override
        public Settings settings() {
            return holder.settings();
        }

        @Override
        public boolean isValid() {
            return holder.grant().isValid();
        }

        void release() {
            if (unsettled > 0 && offset < range.to()) {
                giveBack(offset, new ArrayList<>(), range.crashes(), 0, stored -> {});
            }
        }

        @Override
        public void ack(Done done) {
            if (maySettle(done)) {
                List<Op> ops = new ArrayList<>(3);
                countFinished(ops);
                remove(ops, done);
            }
        }

        @Override
        public void retry(Item next, long delayMillis, Done done) {
            if (!maySettle(done)) {
                return;
            }
            byte[] record = Records.item(next);
            List<Op> ops = new ArrayList<>();
            if (ordered) {
                ops.add(Op.setData(path, record, Op.ANY_VERSION));
                giveBack(offset, ops, 0, delayMillis, done);
            } else {
                ops.add(holder.pending().delayed.file(holder.queue(), now() + delayMillis, item.id(), record, -1));
                ops.add(Layout.touch(layout.delayed()));
                remove(ops, done);
            }
        }

        @Override
        public void deadLetter(String error, Done done) {
            if (maySettle(done)) {
                byte[] record = Records.letter(item.withAttempts(item.attempts() + (started ? 1 : 0)), error);
                long ttl =
                        settings().deadLetterRetention().map(Duration::toMillis).orElse(-1L);
                List<Op> ops = new ArrayList<>();
                ops.add(holder.pending().dead.file(holder.queue(), now(), item.id(), record, ttl));
                countFinished(ops);
                remove(ops, done);
            }
        }

        private boolean maySettle(Done done) {
            boolean valid = isValid();
            if (!valid) {
                done.accept(holder.grant().lost());
            }
            return valid;
        }

        private void remove(List<Op> ops, Done done) {
            ops.add(Op.delete(path));
            settled = true;
            unsettled--;
            record(ops, done);
        }
    }
}
